// A host's calls on their way through the gate: held before they run, and recorded afterwards.
import { pausedMessage } from "../../core/agent-pause.js";
import { describeError } from "../../core/errors.js";
import { digest } from "../../core/fingerprint.js";
import { howToAnswer } from "../../core/ids.js";
import { type Json, type JsonObject, sameJson } from "../../core/json.js";
import type { RunContext } from "../../core/ledger.js";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import type { CallResult, Round } from "../../core/round.js";
import { clip } from "../../core/visible.js";
import { readRaw } from "../../gate/arguments.js";
import type { GateDependencies } from "../../gate/dependencies.js";
import { type HostedTool, type HostOutcome, hostedTool, reportOutcome } from "../../gate/hosted.js";
import { type ExecuteOptions, execute } from "../../gate/submit.js";
import type { HostCall, Release } from "./dialect.js";
import { leaveNote, takeNote } from "./notes.js";

/** Nothing replays a host's result, and every file that it reads would otherwise be kept whole. */
const RESULT_CHARACTERS = 4000;

export interface HookGate {
  dependencies: GateDependencies;
  run: RunContext;
  notesFolder: string;
}

/** A call without an id goes by its content. */
function idOf({ id, tool }: HostCall, args: unknown): string {
  return id ?? digest([tool, readRaw(args, DEFAULT_LIMITS).raw]).slice(0, 20);
}

function noteName({ run }: HookGate, callId: string): string {
  return digest([run.thread, callId.toWellFormed()]);
}

function toolOf({ tool, args, bookkeeping, uneditable }: HostCall): HostedTool {
  const refuseEdits = (stored: unknown): true | string =>
    sameJson(stored as Json, readRaw(args, DEFAULT_LIMITS).raw) ||
    "This host cannot change the arguments of this tool. Call it again with the changed ones.";
  // No schema, which spares loading a validator. The command, path or URL can still be edited.
  return { name: tool, ...(bookkeeping && { effect: "read" }), ...(uneditable && { precondition: refuseEdits }) };
}

function stillWaiting({ tool }: HostCall, { request, paused }: Round): string {
  if (paused) return pausedMessage(tool, paused);
  const where = request ? howToAnswer(request.id) : "holdpoint inbox";
  return `The call to ${tool} did not run: it is not approved yet, and is still waiting. Nobody refused it. Tell the user that they can answer with: ${where}. Then call it again with exactly the same arguments, which takes up the same request. Do not look for another way to do the same thing.`;
}

function noteRelease(gate: HookGate, call: HostCall, result: CallResult): void {
  const names = [...new Set([call.args, result.args].map((args) => noteName(gate, idOf(call, args))))];
  // One left by an earlier call of the same content would be taken for this one's.
  for (const name of names) takeNote(gate.notesFolder, name);
  // A retry that rejoined has a new id, and the ledger keeps the first.
  if (!result.edited && result.callId === idOf(call, call.args)) return;
  leaveNote(gate.notesFolder, { names, callId: result.callId, ...(result.edited && { editMessage: result.message }) });
}

/** Leave for the call to run; or else why it may not, worded for the model. */
export async function holdCall(
  gate: HookGate,
  call: HostCall,
  options: Pick<ExecuteOptions, "waitMs" | "messages">,
): Promise<Release | string> {
  const tools = new Map([[call.tool, await hostedTool(toolOf(call))]]);
  const calls = [{ id: idOf(call, call.args), tool: call.tool, args: call.args }];
  const round = await execute(gate.dependencies, gate.run, calls, options, { tools, rejoin: true });
  const [result] = round.results;
  if (!result) return stillWaiting(call, round);
  if (result.status !== "released") return result.message;
  try {
    noteRelease(gate, call, result);
  } catch (error) {
    // The approval is spent by now, so denying the call would lose it.
    process.emitWarning(`The call's result will not be recorded: ${describeError(error)}`, "HoldpointWarning");
  }
  const edit = result.edited ? { args: result.args as JsonObject, message: result.message } : undefined;
  return { approved: round.request !== undefined, edit };
}

function shortened(outcome: HostOutcome): HostOutcome {
  if (outcome.status === "failed") return { ...outcome, error: clip(describeError(outcome.error), RESULT_CHARACTERS) };
  const text = typeof outcome.output === "string" ? outcome.output : (JSON.stringify(outcome.output) ?? "");
  return text.length > RESULT_CHARACTERS ? { ...outcome, output: clip(text, RESULT_CHARACTERS) } : outcome;
}

/** Records how a call ended. Gives what to tell the model of an edit, if there was one. */
export async function recordOutcome(gate: HookGate, call: HostCall, outcome: HostOutcome): Promise<string | undefined> {
  const id = idOf(call, call.args);
  const note = takeNote(gate.notesFolder, noteName(gate, id));
  await reportOutcome(gate.dependencies, gate.run, note?.callId ?? id, shortened(outcome));
  return note?.editMessage;
}
