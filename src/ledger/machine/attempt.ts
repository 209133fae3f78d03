// What happens to a call after its claim: lease renewals, its result, interruptions, and delivery to the caller.
import type { Ending } from "../../core/ending.js";
import { HoldpointError } from "../../core/errors.js";
import type { HostReport, Settlement, Verification } from "../../core/ledger.js";
import { scrubReason } from "../secrets.js";
import { holdsClaim } from "./claim.js";
import type { Draft } from "./draft.js";
import { cancelUnclaimed } from "./requests.js";
import { type CallState, callOf, endingOf, isVerifyDue, type RoundState, statusOf } from "./state.js";

export type AttemptCommand =
  /** `holder` is a claim's token, or a waiter's id. */
  | { type: "renew"; holder: string; leaseMs: number }
  | { type: "settle"; settlement: Settlement }
  | { type: "report"; id: string; report: HostReport }
  | { type: "verify"; verification: Verification }
  | { type: "leave"; waiter: string; deliver: boolean };

type Only<Type> = Extract<AttemptCommand, { type: Type }>;

function claimedWith(round: RoundState, token: string): CallState | undefined {
  return round.calls.find(({ attempts }) => attempts.some((attempt) => attempt.token === token));
}

export function holdsLease(round: RoundState, holder: string): boolean {
  const call = claimedWith(round, holder);
  return call ? holdsClaim(call, { token: holder }) : round.waiter?.id === holder;
}

export function renew({ round, now }: Draft, { holder, leaseMs }: Only<"renew">): void {
  const [call, until] = [claimedWith(round, holder), now + leaseMs];
  if (call && holdsLease(round, holder)) call.phase = { status: "running", leaseUntil: until };
  if (call || !round.waiter) return;
  // Any waiter keeps an attached round alive. A round without ids has one caller at a time.
  if (!round.identity || round.waiter.id === holder || round.waiter.until <= now) round.waiter = { id: holder, until };
}

function scrubbed(ending: Ending, call: CallState): Ending {
  return ending.reason ? { ...ending, reason: scrubReason(ending.reason, call) } : ending;
}

/** Records how an attempt ended. One that reported an interruption may still report its real result later. */
export function settle(draft: Draft, { settlement }: Only<"settle">): void {
  const { token, stillRunning, deliver } = settlement;
  const call = callOf(draft.round, settlement.call);
  const index = call.attempts.findIndex((attempt) => attempt.token === token);
  if (index < 0) throw new HoldpointError("forbidden", "That token never held a claim on this call.");

  if (!call.attempts[index]?.settled) {
    const ending = scrubbed(settlement.ending, call);
    const interrupted = ending.cause === "interrupted";
    call.attempts = call.attempts.with(index, interrupted ? { token, stillRunning } : { token, settled: true });
    // The fence: only the newest claim, while it still stands, settles the call.
    const stands = holdsLease(draft.round, token);
    if (stands && interrupted) interrupt(draft, call, ending.reason);
    else if (stands) draft.end(call, ending.cause === "threw" ? (call.lateEnding ?? ending) : ending);
    else if (!interrupted) acceptLate(draft, call, index + 1, ending);
  }
  if (deliver) markDelivered(draft.round);
}

/** An attempt that was given up on has reported after all. */
function acceptLate(draft: Draft, call: CallState, attempt: number, ending: Ending): void {
  draft.record({ type: "call.late_result", ...draft.eventFields(call), attempt, cause: ending.cause });
  const { status } = call.phase;
  const succeeded = ending.cause === "returned";
  // One attempt's failure says nothing of another's, but any success means that the effect happened.
  const settlesUnknown = status === "unknown" && (succeeded || call.attempts.length === 1);
  if (settlesUnknown || (succeeded && status === "ready")) draft.end(call, ending);
  else if (succeeded && status !== "succeeded") call.lateEnding = ending;
}

/** Only a `read` or `idempotent` tool has more than one attempt. */
function mayRetry({ round }: Draft, call: CallState): boolean {
  return call.attempts.length < call.tool.attempts && !round.stopped;
}

/** Later calls may depend on this call's effect, which is not known to have happened. */
function cancelCallsAfter(draft: Draft, call: CallState): void {
  const { calls } = draft.round;
  cancelUnclaimed(draft, { cause: "sibling_unknown" }, calls.slice(calls.indexOf(call) + 1));
}

/** Ends or retries a running call whose effect may or may not have happened. */
export function interrupt(draft: Draft, call: CallState, reason: string | undefined): void {
  const attempt = call.attempts.length;
  if (call.lateEnding) draft.end(call, call.lateEnding);
  else if (call.tool.verifiable) draft.end(call, { cause: "interrupted", reason }, { verifyDue: true });
  else if (mayRetry(draft, call)) draft.move(call, { status: "ready" }, { cause: "interrupted", reason, attempt });
  else {
    draft.end(call, { cause: "interrupted", reason });
    cancelCallsAfter(draft, call);
  }
}

/** Applies the tool's own `verify` finding on whether an interrupted attempt took effect. */
export function verify(draft: Draft, { verification }: Only<"verify">): void {
  const { attempt, output, truncated } = verification;
  const call = callOf(draft.round, verification.call);
  if (!isVerifyDue(call) || call.attempts.length !== attempt) return;
  // While an attempt goes on, "absent" only means "not yet".
  const premature = verification.finding === "absent" && call.attempts.some((each) => each.stillRunning);
  const finding = premature ? "unsure" : verification.finding;
  call.phase = { status: "unknown", ending: endingOf(call) as Ending };
  draft.record({ type: "call.verified", ...draft.eventFields(call), finding });
  if (finding === "happened") draft.end(call, { cause: "confirmed", output, truncated });
  else if (mayRetry(draft, call)) draft.move(call, { status: "ready" }, { cause: "interrupted", attempt });
  else if (finding === "absent") draft.end(call, { cause: "absent" });
  else cancelCallsAfter(draft, call);
}

/** Records how a call that a host ran has ended. Only a released call can be ended so, and only once. */
export function report(draft: Draft, { id, report: { callId, ending } }: Only<"report">): void {
  const { calls } = draft.round;
  if (calls.some(({ resolution }) => resolution === id)) return;
  const call = calls.find((each) => each.phase.status === "released" && each.callId === callId);
  if (!call) return;
  call.resolution = id;
  // Only the newest attempt was the host's.
  call.attempts = call.attempts.map((each) => (each === call.attempts.at(-1) ? { ...each, settled: true } : each));
  draft.end(call, scrubbed(ending, call));
}

/** A caller has the round's results, if there are any yet. From now on, replays give the same ones. */
export function markDelivered(round: RoundState): void {
  if (statusOf(round) === "pending") return;
  round.delivered = true;
  for (const call of round.calls) {
    const { status } = call.phase;
    const awaitsReport = call.attempts.some(({ settled }) => !settled);
    const mayChange = status === "unknown" || (awaitsReport && status !== "succeeded" && status !== "released");
    if (mayChange) call.deliveredEnding ??= call.lateEnding ?? endingOf(call);
  }
}

export function leave({ round, now }: Draft, { waiter, deliver }: Only<"leave">): void {
  if (deliver) markDelivered(round);
  // A retry may take over at once. An attached round instead lives out its lease, so that polling keeps it.
  if (!round.attached && round.waiter?.id === waiter) round.waiter = { id: waiter, until: now };
}
