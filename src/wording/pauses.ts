import type { Pause, PauseScope } from "../core/agent-pause.js";

/** Such as `ana's agent support`. */
export function describeScope({ agent, owner }: PauseScope): string {
  if (agent === undefined) return owner === undefined ? "every agent" : `every agent of ${owner}`;
  return owner === undefined ? `the agent ${agent}` : `${owner}'s agent ${agent}`;
}

export function describePause(pause: Omit<Pause, "since">): string {
  return `${pause.by} has paused ${describeScope(pause)}${pause.reason ? `: ${pause.reason}` : "."}`;
}

/** For a model whose wait ran out, and which can take the call up by making it again. */
export function pausedMessage(tool: string, pause: Pause): string {
  return `The call to ${tool} has not run, because of a pause. Nobody refused it. Tell the user, and once the pause is over, call it again with exactly the same arguments. Do not look for another way to do the same thing.\n${describePause(pause)}`;
}
