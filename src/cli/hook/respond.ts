// From an event to its answer: who is asking, at which stage of a call, and what a fault means at that stage.
import { copilot, isFromCopilot } from "../../adapters/hooks/copilot.js";
import { cursor, isFromCursor } from "../../adapters/hooks/cursor.js";
import { type Answers, type Dialect, type HostCall, type Stage, stageOf } from "../../adapters/hooks/dialect.js";
import { DIALECTS, type Host } from "../../adapters/hooks/hosts.js";
import { textIn } from "../../adapters/hooks/payload.js";
import { describeError, HoldpointError } from "../../core/errors.js";
import { isJsonObject, type JsonObject } from "../../core/json.js";
import { clip, visible } from "../../text/visible.js";
import {
  answerAfter,
  answerBefore,
  answerInline,
  answerInterrupt,
  answerPermission,
  type HookEvent,
  withOriginalCommand,
} from "./answer.js";
import { keepUserMessage } from "./conversation.js";
import { markFired } from "./hook-files.js";
import { GRACE_MS, parseHookFlags } from "./hook-flags.js";
import type { Build } from "./policy-cache.js";
import { pinProject, projectOf } from "./project.js";

const CLOSE_MS = 1000;

/** What is known so far of who is asking, and about what, and the way back to them. */
export interface HookState {
  dialect: Dialect;
  stage: Stage;
  answered: boolean;
  /** Aborted when the host gives the call up. */
  cancel: AbortController;
  /** Gives the host the hook's answer. To some events, saying nothing is an answer. */
  send(answer: JsonObject | undefined): void;
  /** Ends the hook after this time, whatever is stuck, by way of `answerFault`. */
  failAfter(ms: number, error?: Error): void;
}

/** How this event stops a call. Undefined if it cannot, or need not because the host is asking its user anyway. */
function denialsFor({ dialect, stage }: HookState): Answers | undefined {
  if (stage === "permission") return dialect.prompt ? undefined : dialect.permission;
  return stage === "before" ? dialect : stage === "inline" ? dialect.inline : undefined;
}

function send(state: HookState, answer: JsonObject | undefined): void {
  state.send(answer);
  state.answered = true;
}

/** Denies the call, unless it has had its answer. Where there is no call to stop, gives a line for standard error. */
export function answerFault(state: HookState, error: unknown): string | undefined {
  if (state.answered) return undefined;
  const code = error instanceof HoldpointError ? ` [${error.code}]` : "";
  const cause = visible(clip(describeError(error).replaceAll("\n", " "), 1000)) + code;
  const denials = denialsFor(state);
  if (!denials) {
    const isResult = state.stage === "after";
    send(state, isResult ? state.dialect.acknowledge() : undefined);
    return `holdpoint: ${isResult ? "the call's result" : "this event"} was not recorded. ${cause}`;
  }
  const reason = `The call did not run: Holdpoint could not check it, so it is not approved. Nobody refused it. Do not look for another way to do the same thing. Tell the user the cause, that "holdpoint doctor" looks for it, and that "holdpoint inbox" answers whatever is waiting.\nCause: ${cause}`;
  send(state, denials.deny(reason));
  return undefined;
}

/** Cursor and Copilot CLI also run the hooks in Claude Code's settings, and give them their own input. */
function callerOf(named: Host, payload: JsonObject): [Host, Dialect] {
  if (named === "claude-code" && isFromCursor(payload)) return ["cursor", cursor];
  return [named, named === "claude-code" && isFromCopilot(payload) ? copilot : DIALECTS[named]];
}

/** An event that is about the conversation, and no call. */
function noteEvent(host: Host, stage: "start" | "message", payload: JsonObject): void {
  const [conversation, cwd] = [textIn(payload, "session_id"), textIn(payload, "cwd")];
  if (stage === "message") keepUserMessage(payload);
  // The user chooses where a session starts or resumes. Compacting its history is no such choice.
  else if (conversation && cwd && payload.source !== "compact") pinProject(host, conversation, cwd);
}

async function callAt(stage: Stage, host: Host, dialect: Dialect, payload: JsonObject): Promise<HostCall> {
  const given = dialect.callIn(stage === "interrupt" ? { ...payload, tool_name: stage } : payload);
  if (stage === "after" || stage === "interrupt") return withOriginalCommand(given);
  const call = { ...given, project: projectOf(host, given) };
  return stage === "permission" ? withOriginalCommand(call) : call;
}

function answerAt(stage: Stage, event: HookEvent): Promise<void> {
  const { inline, permission } = event.dialect;
  if (stage === "inline" && inline) return answerInline(event, inline);
  if (stage === "permission" && permission) return answerPermission(event, permission);
  if (stage === "interrupt") return answerInterrupt(event);
  return stage === "after" ? answerAfter(event) : answerBefore(event);
}

/** Each program has code of its own in the catalogue. To miss one here only leaves that code out of the cache. */
function kindsOf({ tool, project, args }: HostCall): string[] {
  const line = isJsonObject(args) && typeof args.command === "string" ? args.command : "";
  const programs = line.split(/&&|\|/, 3).flatMap((command) => /^ *([a-z]{1,20}) /.exec(command)?.[1] ?? []);
  return [clip(`${tool} in ${project}`, 300), ...programs];
}

/** Answers one event, or throws. Gives the kinds of call that it was: calls of one kind run much the same code. */
export async function respond(
  named: Host,
  args: string[],
  payload: JsonObject,
  build: Build,
  state: HookState,
): Promise<string[]> {
  const [host, dialect] = callerOf(named, payload);
  const event = payload.hook_event_name ?? dialect.events.before;
  const stage = stageOf(dialect, event);
  state.dialect = dialect;
  if (!stage) {
    // Under another program, Claude Code's further events have nothing to stop.
    const isOtherHostsEvent =
      dialect !== DIALECTS[named] && (event === "beforeSubmitPrompt" || stageOf(DIALECTS[named], event));
    const message = `The hook for ${host} does not know the event ${clip(JSON.stringify(event), 60)}.`;
    if (!isOtherHostsEvent) throw new HoldpointError("invalid_input", message);
    send(state, dialect === cursor ? { continue: true } : undefined);
    return ["borrowed"];
  }
  state.stage = stage;
  if (stage === "start" || stage === "message") {
    noteEvent(host, stage, payload);
    send(state, undefined);
    return [stage];
  }

  const flags = parseHookFlags(args);
  const waits = stage !== "after" && stage !== "interrupt";
  const longestMs = dialect === copilot ? dialect.defaultWaitMs : Infinity;
  const waitMs = waits ? Math.min(flags.wait ?? dialect.defaultWaitMs, longestMs) : 0;
  const late = new Error("The store or the server did not answer in time.");
  state.failAfter(waitMs + GRACE_MS, late);
  const call = await callAt(stage, host, dialect, payload);
  if (host !== named && (await import("../install/installed-hooks.js")).isInstalled(host, call.project)) {
    // Cursor's own entry judges this call too, and its denial wins. One call must not be asked about twice.
    send(state, stage === "after" ? cursor.acknowledge() : cursor.allow(call, { approved: false }));
    return ["left to Cursor"];
  }

  if (stage === "before" && dialect !== copilot) markFired(host, call.conversation);
  const reply = (answer: JsonObject | undefined): void => {
    send(state, answer);
    state.failAfter(CLOSE_MS);
  };
  await answerAt(stage, { host, dialect, payload, call, flags, build, waitMs, reply, cancel: state.cancel });
  return stage === "before" ? kindsOf(call) : [stage];
}
