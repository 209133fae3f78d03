// To whoever may not see a call, it does not exist. Nor does a request that holds none of theirs.

import { notFound } from "../../core/errors.js";
import type { ApprovalRequest } from "../../core/request.js";
import { isOpen } from "../../core/states.js";
import { isInAudience, type Viewer } from "../../store/audiences.js";
import type { CallRecord, RequestRecord, RoundRecord } from "../../store/records.js";
import type { Transaction } from "../../store/store.js";
import { audienceOf } from "../round/audience.js";
import { type Onlookers, requestViewWithMessages } from "../round/card.js";
import type { Member } from "../round/outstanding.js";
import { callOf, undecidedCalls } from "../round/progress.js";
import { type RosterReader, rosterReader } from "../round/roster.js";
import { lookUp, type Visitor } from "./actor.js";

export function sees(viewer: Viewer, round: RoundRecord, call: CallRecord): boolean {
  return isInAudience(viewer, audienceOf(call), round.run.owner);
}

export function requireSeen(viewer: Viewer, round: RoundRecord, request: RequestRecord): void {
  if (!request.calls.some((id) => sees(viewer, round, callOf(round, id)))) throw notFound("request", request.id);
}

/** A card is for whoever is signed in, else for the person that the host names, if any. */
export function onlookersOf(viewer: Viewer, roster: Member[], named?: Visitor): Onlookers {
  if (viewer.kind === "person") return { roster, reader: viewer };
  return { roster, reader: named && (lookUp(named, roster) ?? { name: "", groups: [], admin: false }) };
}

/**
 * The card with only the viewer's calls, which are those that their decision must answer. The reply to a `voter`
 * also has a call that their edit has just sent to other approvers.
 */
export async function requestSeenBy(
  tx: Transaction,
  viewer: Viewer,
  round: RoundRecord,
  request: RequestRecord,
  { voter, named, roster = rosterReader(tx) }: { voter?: string; named?: Visitor; roster?: RosterReader } = {},
): Promise<ApprovalRequest> {
  const onlookers = isOpen(request.status) ? onlookersOf(viewer, await roster(undecidedCalls(round)), named) : {};
  const whole = await requestViewWithMessages(tx, round, request, onlookers);
  const isShown = (call: CallRecord): boolean =>
    sees(viewer, round, call) || call.votes.some(({ actor }) => actor.name === voter);
  return { ...whole, calls: whole.calls.filter(({ id }) => isShown(callOf(round, id))) };
}
