import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { HostCall } from "../../adapters/hooks/dialect.js";
import { type HookGate, holdCall, recordOutcome } from "../../adapters/hooks/host-calls.js";
import { DIALECTS, type Host } from "../../adapters/hooks/hosts.js";
import type { JsonObject } from "../../core/json.js";
import type { RunContext } from "../../core/ledger.js";
import { localDisk } from "../../gate/disk.js";
import type { HostOutcome } from "../../gate/hosted.js";
import { childContext, rootContext } from "../../gate/run-context.js";
import { type GateOptions, wireGate } from "../../wiring/create-gate.js";
import { holdpointHome } from "../../wiring/home.js";
import { agentServer } from "../server-settings.js";
import { conversationFor } from "./conversation.js";
import type { HookFlags } from "./hook-flags.js";
import { parseRemembering } from "./remembered-policy.js";
import { guardSettings } from "./settings-guard.js";
import type { Build } from "./start-hook.js";

interface Visit {
  host: Host;
  call: HostCall;
  flags: HookFlags;
  build: Build;
  /** Called before the gate closes, so that trouble in closing cannot cost the answer. */
  reply(answer: JsonObject | undefined): void;
}

function runOf({ host, call }: Visit, owner: string | undefined): RunContext {
  const root = rootContext({ owner, cwd: call.cwd, thread: call.conversation });
  const policy = guardSettings(host, call.project);
  // Fixed ids, or the store would keep a run for every call.
  const run = {
    ...root,
    // Without a policy file the workspace is this link's folder, so it is the project and not the call's.
    lineage: [
      { id: host, agent: host, cwd: localDisk.realPath(call.project) },
      ...(policy ? [{ id: host, policy }] : []),
    ],
  };
  return call.subagent ? childContext(run, { id: `${host}/${call.subagent}`, agent: call.subagent }) : run;
}

async function withGate(
  visit: Visit,
  policy: GateOptions["policy"],
  answer: (gate: HookGate) => Promise<JsonObject | undefined>,
): Promise<void> {
  const server = agentServer(visit.flags);
  const notesFolder = join(holdpointHome(), "hook-notes");
  const { gate, dependencies, owner } = await wireGate(
    { name: "holdpoint hook", server, store: visit.flags.store, policy },
    (source) => parseRemembering(visit.build, source),
  );
  visit.reply(await answer({ dependencies, run: runOf(visit, owner), notesFolder }));
  await gate.close();
}

function nearestExisting(folder: string): string {
  return existsSync(folder) || folder === dirname(folder) ? folder : nearestExisting(dirname(folder));
}

export function answerBefore(visit: Visit, waitMs: number): Promise<void> {
  const { host, call, flags } = visit;
  // A gate takes the policy that is nearest to its process.
  if (!flags.policy) process.chdir(nearestExisting(call.project));
  return withGate(visit, flags.policy, async (gate) => {
    const messages = host === "claude-code" ? await conversationFor(call, flags.policy) : undefined;
    // The host's clock started with this process.
    const verdict = await holdCall(gate, call, { waitMs: Math.max(0, waitMs - process.uptime() * 1000), messages });
    return typeof verdict === "string" ? DIALECTS[host].deny(verdict) : DIALECTS[host].allow(call, verdict);
  });
}

export function answerAfter(visit: Visit, outcome: HostOutcome): Promise<void> {
  // Nothing is judged, so a broken policy must not get in the way.
  return withGate(visit, {}, async (gate) =>
    DIALECTS[visit.host].acknowledge(await recordOutcome(gate, visit.call, outcome)),
  );
}
