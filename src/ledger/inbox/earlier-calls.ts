// A model that has lost track makes its call again, and the second card looks just like the first.

import { type JsonObject, sameJson } from "../../core/json.js";
import type { ApprovalRequest, EarlierCall } from "../../core/request.js";
import { isOpen } from "../../core/states.js";
import type { Viewer } from "../../store/audiences.js";
import { roundsOfSameCalls } from "../../store/rounds.js";
import type { Store } from "../../store/store.js";
import { isoTime } from "../../text/duration.js";
import { argsOf, type CallState, callOf, type RoundState } from "../machine/state.js";
import { decode } from "../storage/encoding.js";
import { argsDigest } from "../storage/indexes.js";

const MAX_EARLIER_CALLS = 5;

async function earlierCalls(store: Store, viewer: Viewer, round: RoundState, call: CallState): Promise<EarlierCall[]> {
  const args = argsOf(call);
  const query = {
    digest: argsDigest(call.tool, args),
    round: round.id,
    position: round.calls.indexOf(call),
    limit: MAX_EARLIER_CALLS,
  };
  const { rows, now } = await roundsOfSameCalls(store, viewer, query);
  const found: EarlierCall[] = [];
  for (const row of rows) {
    const past = (await decode(store, row, now))?.state;
    if (!past) continue;
    const other = callOf(past, row.call_id);
    // The digest leaves secrets out.
    const isSame = (each: JsonObject): boolean => sameJson(each, args);
    if (![other.input.args, argsOf(other)].some(isSame)) continue;
    const edited = !isSame(argsOf(other));
    found.push({ id: other.id, status: other.phase.status, createdAt: isoTime(past.createdAt), edited });
  }
  return found;
}

/** Adds to an open request's cards the same calls that were made before, as far as the viewer sees them. */
export async function withEarlierCalls(
  store: Store,
  viewer: Viewer,
  round: RoundState,
  request: ApprovalRequest,
): Promise<ApprovalRequest> {
  for (const card of isOpen(request.status) ? request.calls : []) {
    const earlier = await earlierCalls(store, viewer, round, callOf(round, card.id));
    if (earlier.length > 0) card.earlier = earlier;
  }
  return request;
}
