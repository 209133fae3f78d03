// What follows from a round's record, without changing it.
import { notFound } from "../../core/errors.js";
import { hasResult, isOpen, isUnclaimed, type RoundStatus } from "../../core/states.js";
import type { CallRecord, RequestRecord, RoundRecord } from "../../store/records.js";

export function callOf(round: RoundRecord, id: string): CallRecord {
  const call = round.calls.find((each) => each.id === id);
  if (!call) throw notFound("call", id);
  return call;
}

export function requestOf(round: RoundRecord, id: string): RequestRecord {
  const request = round.requests.find((each) => each.id === id);
  if (!request) throw notFound("request", id);
  return request;
}

export function openRequestOf(round: RoundRecord): RequestRecord | undefined {
  return round.requests.find((request) => isOpen(request.status));
}

export function lastRequestFor(round: RoundRecord, call: CallRecord): RequestRecord | undefined {
  return round.requests.findLast((request) => request.calls.includes(call.id));
}

/** The calls that an open request still needs an answer for. */
export function undecidedCalls(round: RoundRecord): CallRecord[] {
  return round.calls.filter((call) => call.status === "waiting" || call.status === "reviewing");
}

export function isOver(call: CallRecord): boolean {
  return hasResult(call.status) && !call.verifyDue;
}

export function statusOf(round: RoundRecord): RoundStatus {
  if (!round.calls.every(isOver)) return "pending";
  return round.stopped ? "aborted" : "done";
}

/** Calls run in order, and none while a request is open. A round of reads alone may run at once. */
export function claimableCalls(round: RoundRecord): CallRecord[] {
  if (openRequestOf(round)) return [];
  const remaining = round.calls.filter((call) => !isOver(call));
  const onlyReads = round.calls.every((call) => call.tool.effect === "read");
  return (onlyReads ? remaining : remaining.slice(0, 1)).filter((call) => call.status === "ready");
}

/** When an attached round's unclaimed calls lose their waiter. */
export function abandonedAt(round: RoundRecord): number | undefined {
  return round.attached && round.calls.some((call) => isUnclaimed(call.status)) ? round.waiter?.until : undefined;
}

export function earliest(...times: (number | undefined)[]): number | undefined {
  let first: number | undefined;
  for (const time of times) if (time !== undefined && (first === undefined || time < first)) first = time;
  return first;
}

/** When time alone will next change the round. */
export function dueAt(round: RoundRecord): number | undefined {
  const request = openRequestOf(round);
  let due = earliest(request?.expiresAt, request?.reviewUntil, abandonedAt(round));
  for (const call of round.calls) due = earliest(due, call.leaseUntil, call.claimBy);
  return due;
}
