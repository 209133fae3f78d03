// To whoever may not see a call, it does not exist. Nor does a request that holds none of theirs.

import { notFound } from "../../core/errors.js";
import { roundIdIn } from "../../core/ids.js";
import { isName } from "../../core/names.js";
import type { ApprovalRequest } from "../../core/request.js";
import { isOpen } from "../../core/states.js";
import { isInAudience, type Viewer } from "../../store/audiences.js";
import { roundOfRequest } from "../../store/rounds.js";
import type { Store } from "../../store/store.js";
import { type CallState, callOf, type RequestState, type RoundState, undecidedCalls } from "../machine/state.js";
import type { Member } from "../machine/votes.js";
import type { StoredRound } from "../storage/encoding.js";
import { audienceOf } from "../storage/indexes.js";
import { type RosterReader, rosterReader } from "../storage/roster.js";
import { decodeFirst, findRound } from "../storage/rounds.js";
import { type CardOptions, requestViewWithMessages } from "../views/card.js";
import { lookUp, type NamedActor } from "./actors.js";
import { addBudgetUse } from "./budgets.js";

export function sees(viewer: Viewer, round: RoundState, call: CallState): boolean {
  return isInAudience(viewer, audienceOf(call), round.run.owner);
}

export function seesRequest(viewer: Viewer, round: RoundState, request: RequestState): boolean {
  return request.calls.some((id) => sees(viewer, round, callOf(round, id)));
}

export function requireSeen(viewer: Viewer, round: RoundState, request: RequestState): void {
  if (!seesRequest(viewer, round, request)) throw notFound("request", request.id);
}

export function seenCallOf(viewer: Viewer, round: RoundState, id: string): CallState {
  const call = callOf(round, id);
  if (!sees(viewer, round, call)) throw notFound("call", id);
  return call;
}

export async function requireRoundOfRequest(store: Store, id: string): Promise<StoredRound> {
  const stored = isName(id) ? await decodeFirst(store, await roundOfRequest(store, id)) : undefined;
  if (!stored) throw notFound("request", id);
  return stored;
}

export async function requireRoundOfCall(store: Store, id: string): Promise<StoredRound> {
  const stored = isName(id) ? await findRound(store, roundIdIn(id)) : undefined;
  if (!stored) throw notFound("call", id);
  return stored;
}

/** A card is for whoever is signed in, else for the person that the host names, if any. */
export function cardOptionsFor(viewer: Viewer, roster: Member[], named?: NamedActor): CardOptions {
  if (viewer.kind === "person") return { roster, reader: viewer };
  return { roster, reader: named && (lookUp(named, roster) ?? { name: "", groups: [], admin: false }) };
}

/**
 * The card with only the viewer's calls, which are those that their decision must answer. The reply to an `editor`
 * also has a call that their edit has just sent to other approvers.
 */
export async function requestSeenBy(
  store: Store,
  viewer: Viewer,
  round: RoundState,
  request: RequestState,
  { editor, named, roster = rosterReader(store) }: { editor?: string; named?: NamedActor; roster?: RosterReader } = {},
): Promise<ApprovalRequest> {
  const options = isOpen(request.status)
    ? cardOptionsFor(viewer, (await roster(undecidedCalls(round))).members, named)
    : {};
  const view = await requestViewWithMessages(store, round, request, options);
  const isShown = (call: CallState): boolean =>
    sees(viewer, round, call) || (editor !== undefined && call.edit?.by === editor);
  view.calls = view.calls.filter(({ id }) => isShown(callOf(round, id)));
  for (const card of isOpen(request.status) ? view.calls : [])
    await addBudgetUse(store, viewer, card, callOf(round, card.id));
  return view;
}
