// What the hook does at each of a host's events. run-hook.ts sees to it that some answer is always given.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { contentKey } from "../../adapters/hooks/call-keys.js";
import type { Answers, Dialect, HostCall } from "../../adapters/hooks/dialect.js";
import { type HoldOptions, type HoldResult, type HookGate, holdCall } from "../../adapters/hooks/host-calls.js";
import { recordOutcome, withdrawWaiting } from "../../adapters/hooks/host-results.js";
import type { Host } from "../../adapters/hooks/hosts.js";
import { Notes } from "../../adapters/hooks/notes.js";
import { sizeOf, tailOf } from "../../adapters/hooks/transcript.js";
import { isJsonObject, type JsonObject } from "../../core/json.js";
import type { RunContext, RunLink } from "../../core/ledger.js";
import { localDisk } from "../../gate/disk.js";
import { childContext, rootContext } from "../../gate/run-context.js";
import { type GateOptions, wireGate } from "../../wiring/create-gate.js";
import { agentServer } from "../remote-server.js";
import { conversationFor } from "./conversation.js";
import { notesFolder } from "./hook-files.js";
import type { HookFlags } from "./hook-flags.js";
import type { Build } from "./policy-cache.js";
import { parseWithCache } from "./policy-cache.js";
import { guardSettings } from "./settings-guard.js";

/** One event about one call. */
export interface HookEvent {
  host: Host;
  dialect: Dialect;
  payload: JsonObject;
  call: HostCall;
  flags: HookFlags;
  build: Build;
  /** From the start of this process, as the host counts it. */
  waitMs: number;
  /** Aborted when the host gives the call up. */
  cancel: AbortController;
  /** Called before the gate closes, so that trouble in closing cannot cost the answer. */
  reply(answer: JsonObject | undefined): void;
}

const LOOK_AT_TRANSCRIPT_MS = 500;
const NEW_LINES_BYTES = 1024 * 1024;
const LEAVING_SANDBOX = "It asks to run outside the coding agent's own sandbox.";

function runOf({ host, call }: HookEvent, owner: string | undefined): RunContext {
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

function nearestExisting(folder: string): string {
  return existsSync(folder) || folder === dirname(folder) ? folder : nearestExisting(dirname(folder));
}

/** `policy` is the empty one where nothing is judged, so that a broken file does not get in the way. */
async function withGate(
  event: HookEvent,
  policy: GateOptions["policy"],
  answer: (gate: HookGate) => Promise<JsonObject | undefined>,
): Promise<void> {
  const { host, dialect, flags, call, build } = event;
  // A gate takes the policy that is nearest to its process.
  if (!policy) process.chdir(nearestExisting(call.project));
  const { gate, dependencies, owner } = await wireGate(
    { name: "holdpoint hook", server: agentServer(flags), store: flags.store, policy },
    (source) => parseWithCache(build, source),
  );
  const run = runOf(event, owner);
  event.reply(await answer({ host, dialect, dependencies, run, notes: new Notes(notesFolder(), run.thread) }));
  await gate.close();
}

/** The gate with one more rule, about this call's tool. */
function withRule(gate: HookGate, level: "ask" | "require", reason: string): HookGate {
  const link: RunLink = {
    id: gate.host,
    policy: { text: JSON.stringify({ mode: "open", [level]: [{ tool: "*", reason }] }) },
  };
  return { ...gate, run: { ...gate.run, lineage: gate.run.lineage.toSpliced(1, 0, link) } };
}

/** Some hosts leave a hook running when its call is cancelled, and only their transcript shows it. */
function watchTranscript({ dialect, call, cancel }: HookEvent, id: string | undefined): NodeJS.Timeout | undefined {
  if (!dialect.hasDropped) return undefined;
  const start = sizeOf(call.transcript);
  return setInterval(() => {
    if (dialect.hasDropped?.(id, tailOf(call.transcript, NEW_LINES_BYTES, start))) cancel.abort();
  }, LOOK_AT_TRANSCRIPT_MS);
}

async function hold(gate: HookGate, event: HookEvent, more: Partial<HoldOptions> = {}): Promise<HoldResult> {
  const { host, call, flags, payload, cancel } = event;
  const watch = watchTranscript(event, call.id ?? gate.notes.read(contentKey(call))?.hostId);
  const terms = await gate.dependencies.ledger.terms(gate.run.lineage);
  const confining = terms.mode === "sandbox" ? await import("./confinement.js") : undefined;
  const cautious = call.caution && terms.mode !== "open" ? withRule(gate, "ask", call.caution) : gate;
  return holdCall(cautious, call, {
    confinement: await confining?.confinementFor(gate, call, payload, terms),
    messages: await conversationFor(host, call, flags.policy),
    waitMs: Math.max(0, event.waitMs - process.uptime() * 1000),
    cancelled: cancel.signal,
    ...more,
  }).finally(() => clearInterval(watch));
}

function toHostAnswer(answers: Answers, { dialect, call }: HookEvent, result: HoldResult): JsonObject | undefined {
  if (result.kind === "release") return answers.allow(call, result.release);
  if (result.kind === "deny") return answers.deny(result.reason, result.stop);
  return dialect.prompt?.ask(result.reason, result.args);
}

/** The proxy judges the call, and asks about it. To do so here too would make two requests of one call. */
async function isLeftToProxy({ host, call, flags }: HookEvent): Promise<boolean> {
  if (!call.mcpServer) return false;
  return (await import("../mcp/host-servers.js")).isBehindProxy(host, call.project, call.tool, flags);
}

/** To load a skill runs its inline commands, so it is bookkeeping only where those come to the hook. */
async function withSkillsKnown(event: HookEvent): Promise<HookEvent> {
  const { host, call, dialect } = event;
  if (call.tool !== "Skill" || !dialect.events.inline) return event;
  const { isInstalled } = await import("../install/installed-hooks.js");
  return { ...event, call: { ...call, bookkeeping: isInstalled(host, call.project, dialect.events.inline) } };
}

export async function answerBefore(given: HookEvent): Promise<void> {
  const event = await withSkillsKnown(given);
  const { dialect, flags, payload, call } = event;
  const mayPrompt = (): boolean => flags.answer === "here" && dialect.prompt?.isAttended(payload) === true;
  return withGate(event, flags.policy, async (gate) => {
    // The proxy has a thread of its own, so the conversation's would never learn what its calls had read.
    if ((await isLeftToProxy(event)) && !(await gate.dependencies.ledger.terms(gate.run.lineage)).hasSources)
      return dialect.allow(call, { approved: false });
    return toHostAnswer(dialect, event, await hold(gate, event, { mayPrompt }));
  });
}

export function answerInline(event: HookEvent, answers: Answers): Promise<void> {
  return withGate(event, event.flags.policy, async (gate) => toHostAnswer(answers, event, await hold(gate, event)));
}

/** Waits on the request while the host's prompt shows the same call. With no answer from here, the prompt stays. */
function waitBesidePrompt(event: HookEvent, answers: Answers, round: string): Promise<void> {
  const { host, flags } = event;
  const cancelled = event.cancel.signal;
  return withGate(event, flags.policy, async (gate) => {
    const result = await hold(gate, event, { besidePrompt: true, gone: cancelled, cancelled: undefined });
    if (cancelled.aborted) await gate.dependencies.ledger.recordPrompt({ round, host, answer: "no" });
    return cancelled.aborted || (result.kind === "deny" && result.unanswered)
      ? undefined
      : toHostAnswer(answers, event, result);
  });
}

export async function answerPermission(event: HookEvent, answers: Answers): Promise<void> {
  const { dialect, flags, payload, call } = event;
  const notes = new Notes(notesFolder(), runOf(event, undefined).thread);
  const note = notes.read(contentKey(call));
  if (note?.state === "prompted") return waitBesidePrompt(event, answers, note.round);
  if (dialect.prompt) return event.reply(undefined);
  if (note?.answersHost || (await isLeftToProxy(event))) {
    notes.forget(contentKey(call));
    return event.reply(answers.allow(call, { approved: true }));
  }
  const isAskedHere = flags.answer === "here" && dialect.asksAPerson?.(payload);
  if (call.leavesSandbox === undefined || isAskedHere) return event.reply(undefined);
  return withGate(event, flags.policy, async (gate) =>
    toHostAnswer(answers, event, await hold(withRule(gate, "require", LEAVING_SANDBOX), event)),
  );
}

export function answerAfter(event: HookEvent): Promise<void> {
  const { dialect, payload, call } = event;
  return withGate(event, {}, async (gate) =>
    dialect.acknowledge(await recordOutcome(gate, call, dialect.outcomeIn(payload)), String(payload.hook_event_name)),
  );
}

export function answerInterrupt(event: HookEvent): Promise<void> {
  return withGate(event, {}, (gate) => withdrawWaiting(gate).then(() => undefined));
}

/** The call as the model made it, where the host shows the line that was rewritten for the sandbox. */
export async function withOriginalCommand(call: HostCall): Promise<HostCall> {
  const { args } = call;
  if (!isJsonObject(args) || typeof args.command !== "string" || !args.command.includes(".holdpoint-note")) return call;
  return { ...call, args: { ...args, command: (await import("./confinement.js")).unconfinedCommand(args.command) } };
}
