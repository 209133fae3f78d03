// A host's call on its way through the gate: judged, held, and then released, denied or left to the host's prompt.

import { describeError } from "../../core/errors.js";
import { isJsonObject, type Json, type JsonObject, sameJson } from "../../core/json.js";
import type { RoundView, RunContext } from "../../core/ledger.js";
import type { ApprovalRequest, CallCard, ChatMessage } from "../../core/request.js";
import type { CallResult, Round } from "../../core/round.js";
import type { GateDependencies } from "../../gate/dependencies.js";
import { type HostedTool, hostedTool } from "../../gate/hosted.js";
import { execute } from "../../gate/submit.js";
import type { Toolbox } from "../../gate/toolbox.js";
import { clip, visible } from "../../text/visible.js";
import { howToAnswer } from "../../wording/how-to-answer.js";
import { pausedMessage } from "../../wording/pauses.js";
import { contentKey, descriptionOf, idKey, idOf, plainArguments, withDescription } from "./call-keys.js";
import type { Dialect, HostCall, Release } from "./dialect.js";
import type { Note, Notes } from "./notes.js";

export interface HookGate {
  dependencies: GateDependencies;
  run: RunContext;
  notes: Notes;
  host: string;
  dialect: Dialect;
}

/** How a shell command comes to run confined. */
export interface Confinement {
  /** Arguments that say what the command asks for beyond the sandbox. The card has them, and the host does not. */
  asks: JsonObject;
  /** The command line that runs these arguments as they were judged. */
  rewrite(args: JsonObject): Promise<string>;
  /** Tells the model how to ask for more, where the host does not. */
  hint?: string;
}

export interface HoldOptions {
  waitMs: number;
  messages?: ChatMessage[];
  /** Aborting it withdraws the request. */
  cancelled?: AbortSignal;
  /** Aborting it ends the wait, and leaves the request open. */
  gone?: AbortSignal;
  confinement?: Confinement;
  /** Whether an ordinary ask goes to the host's own prompt. */
  mayPrompt?(): boolean;
  /** The host's prompt is showing the call, and the note of that must stay. */
  besidePrompt?: boolean;
}

export type HoldResult =
  | { kind: "release"; release: Release }
  | { kind: "prompt"; reason: string; args?: JsonObject }
  /** `unanswered`: nobody has refused it, and it may still be approved or have run. */
  | { kind: "deny"; reason: string; stop: boolean; unanswered: boolean };

/** One call, from its submission on. */
interface HeldCall {
  gate: HookGate;
  call: HostCall;
  options: HoldOptions;
  /** The arguments that Holdpoint has added. */
  added: JsonObject;
  /** Its request has waited for a person, so no automatic approver decided it. */
  sawPerson: boolean;
}

async function toolboxFor({ gate, call, options }: HeldCall, submitted: unknown): Promise<Toolbox> {
  const refuseEdits = (stored: unknown): true | string =>
    sameJson(stored as Json, plainArguments(submitted)) ||
    "This host cannot change the arguments of this tool. Call it again with the changed ones.";
  // No schema, which spares loading a validator. The command, path or URL can still be edited.
  const tool: HostedTool = {
    name: call.tool,
    ...(call.bookkeeping && { effect: "read" }),
    ...(call.uneditable && { precondition: refuseEdits }),
  };
  const ready = await hostedTool(tool);
  const definition = options.confinement ? { ...ready.definition, sandbox: "ready" as const } : ready.definition;
  const isHostFile = gate.dialect.ownsFile?.bind(undefined, call);
  return new Map([[call.tool, { ...ready, definition, isHostFile }]]);
}

/** `edited` are the arguments after an approver's edit, which a later event may show in place of the model's. */
function leaveNote({ gate, call, options }: HeldCall, note: Omit<Note, "hostId">, edited?: JsonObject): void {
  const hostId = call.id ?? (options.besidePrompt ? gate.notes.read(contentKey(call))?.hostId : undefined);
  const keys = [
    idKey({ ...call, id: hostId }),
    contentKey(call),
    ...(edited ? [contentKey({ ...call, args: edited })] : []),
  ];
  try {
    gate.notes.leave(keys, { ...note, hostId });
  } catch (error) {
    // An approval may be spent by now, so denying the call would lose it.
    process.emitWarning(`The call's result may not be recorded: ${describeError(error)}`, "HoldpointWarning");
  }
}

function isOrdinaryAsk(request: ApprovalRequest | undefined): boolean {
  return request?.status === "waiting" && request.calls.every(({ requirements }) => requirements.length === 0);
}

function promptReason({ reasons, commands = [] }: CallCard, alsoInInbox: boolean): string {
  const does = commands.flatMap(({ does }) => (does ? `It ${does}.` : []));
  const rules = reasons.map(({ rule, reason }) => (reason ? `${rule} (${reason})` : rule));
  const why = clip(`Holdpoint asks: ${[...new Set(rules)].join("; ")}. ${[...new Set(does)].join(" ")}`, 600);
  return visible(why.trim()) + (alsoInInbox ? "\nAnswer here, or in: holdpoint inbox" : "");
}

function stillWaiting({ tool }: HostCall, { request, paused }: Round): string {
  if (paused) return pausedMessage(tool, paused);
  const where = request ? howToAnswer(request.id) : "holdpoint inbox";
  return `The call to ${tool} did not run: it is not approved yet, and is still waiting. Nobody refused it. Tell the user that they can answer with: ${where}. Then call it again with exactly the same arguments, which takes up the same request. Do not look for another way to do the same thing.`;
}

function withoutAdded({ added }: HeldCall, stored: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(stored).filter(([name]) => !Object.hasOwn(added, name)));
}

/** What the host is to run, if that is not what the model asked for. */
async function argumentsToRun(held: HeldCall, stored: unknown, edited: boolean): Promise<JsonObject | undefined> {
  if (!isJsonObject(stored)) return undefined;
  const own = withoutAdded(held, stored);
  const command = await held.options.confinement?.rewrite(stored);
  if (command !== undefined && command !== stored.command) return { ...own, command };
  return edited ? own : undefined;
}

async function release(held: HeldCall, round: Round, result: CallResult): Promise<HoldResult> {
  const { gate, call, options, sawPerson } = held;
  const args = await argumentsToRun(held, result.args, result.edited);
  const editMessage = result.edited ? result.message : undefined;
  const approved = round.request !== undefined;
  const showedAll = call.tool !== gate.dialect.shellTool || call.leavesSandbox !== undefined;
  const answersHost = approved && sawPerson && showedAll && call.id !== undefined;
  const hint = options.confinement?.hint;
  // A retry that rejoined has a new id, and the ledger keeps the first.
  if (args || answersHost || hint || options.besidePrompt || call.leavesSandbox || result.callId !== idOf(call)) {
    const note = { round: round.id, callId: result.callId, answersHost, editMessage, hint };
    leaveNote(
      held,
      { state: "released", ...note },
      result.edited ? withoutAdded(held, result.args as JsonObject) : undefined,
    );
  }
  return { kind: "release", release: { approved, edit: args && { args, message: editMessage } } };
}

/** Submits the call, or joins its earlier request, and waits. */
export async function holdCall(gate: HookGate, call: HostCall, options: HoldOptions): Promise<HoldResult> {
  const { waitMs, messages, cancelled, confinement, besidePrompt } = options;
  const earlier = gate.notes.read(contentKey(call));
  const isRetry = earlier !== undefined && earlier.state !== "released";
  const added = {
    ...confinement?.asks,
    ...(call.leavesSandbox && { leave_sandbox: true, justification: call.leavesSandbox }),
  };
  const held: HeldCall = { gate, call, options, added, sawPerson: false };
  // Models reword a command's description when they retry it, which must not make it another call.
  const description = isRetry ? earlier.description : descriptionOf(call);
  const { args: given } = withDescription(call, description);
  const args = isJsonObject(given) ? { ...given, ...added } : given;

  let waitingNote: Omit<Note, "state"> | undefined;
  let toPrompt = false;
  const leaving = new AbortController();
  options.gone?.addEventListener("abort", () => leaving.abort());
  // If the prompt was answered just before this hook joined its request, the submission makes a new round.
  const isNewRound = (round: string): boolean => besidePrompt === true && round !== earlier?.round;
  const onView = ({ id, request, calls }: RoundView): void => {
    held.sawPerson ||= request?.status === "waiting" || (isRetry && earlier.round === id);
    if (request?.status !== "waiting" || waitingNote) return;
    waitingNote = { round: id, callId: calls[0]?.callId ?? "", description, hint: confinement?.hint };
    toPrompt = isOrdinaryAsk(request) && options.mayPrompt?.() === true;
    if (toPrompt || isNewRound(id)) leaving.abort();
    else if (!besidePrompt) leaveNote(held, { ...waitingNote, state: "waiting" });
  };
  const round = await execute(
    gate.dependencies,
    gate.run,
    [{ id: idOf(call), tool: call.tool, args }],
    { waitMs, messages, signal: cancelled },
    { tools: await toolboxFor(held, args), rejoin: true, gone: leaving.signal, onView },
  );

  const [result] = round.results;
  const card = round.request?.calls[0];
  if (!result && toPrompt && waitingNote && card) {
    const toRun = await argumentsToRun(held, args, false);
    const alsoInInbox = gate.dialect.permission !== undefined;
    const answer = alsoInInbox ? "shown" : "asked";
    const { paused } = await gate.dependencies.ledger.recordPrompt({ round: round.id, host: gate.host, answer });
    if (paused) {
      leaveNote(held, { ...waitingNote, state: "left" });
      return { kind: "deny", reason: pausedMessage(call.tool, paused), stop: false, unanswered: true };
    }
    leaveNote(held, { ...waitingNote, state: "prompted" });
    return { kind: "prompt", reason: promptReason(card, alsoInInbox), args: toRun };
  }
  if (!result) {
    if (isNewRound(round.id)) await gate.dependencies.ledger.cancelRound(round.id);
    if (waitingNote && !besidePrompt) leaveNote(held, { ...waitingNote, state: "left" });
    return { kind: "deny", reason: stillWaiting(call, round), stop: false, unanswered: true };
  }
  // Beside a prompt the user may have said yes already, and the note is how that comes to be recorded.
  if ((isRetry || waitingNote) && !besidePrompt) gate.notes.take(waitingNote ? idKey(call) : contentKey(call));
  // An earlier call's note would be taken for this one's.
  else if (earlier && !besidePrompt) gate.notes.forget(contentKey(call));
  if (result.status === "released") return release(held, round, result);
  const unanswered = ["succeeded", "failed", "unknown"].includes(result.status);
  return { kind: "deny", reason: result.message, stop: round.request?.status === "aborted", unanswered };
}
