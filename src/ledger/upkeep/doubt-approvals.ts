import { isoTime } from "../../core/duration.js";
import { undeliveredRounds } from "../../store/find-rounds.js";
import type { Store } from "../../store/store.js";
import { beginChangeAsStored, changeRound } from "../round/change-round.js";
import { openRequestOf, undecidedCalls } from "../round/progress.js";
import { addRequest, announce, revise } from "../round/requests.js";
import type { RoundChange } from "../round/round-change.js";

function doubt(change: RoundChange): void {
  const { round } = change;
  const approved = round.calls.filter((call) => call.status === "ready" && call.votes.length > 0);
  const open = openRequestOf(round);
  if (!open && approved.length === 0) return;

  const note = `This is from a backup made at ${isoTime(change.now)}. Check that it has not run since.`;
  const request = open ?? addRequest(change, []);
  request.calls = [...new Set([...request.calls, ...approved.map((call) => call.id)])];
  Object.assign(request, { status: "waiting", reviewUntil: undefined, note });
  for (const call of [...approved, ...undecidedCalls(round)]) {
    call.votes = [];
    if (call.status !== "waiting") change.move(call, "waiting", { reason: note });
  }
  // A new fingerprint, so that a decision that is sent again does not count as one on this card.
  const unedited = request.openingFingerprint === request.fingerprint;
  revise(change, request, undecidedCalls(round));
  if (unedited) request.openingFingerprint = request.fingerprint;
  announce(change, request);
}

/**
 * For a backup's copy of the store. The original goes on and uses its approvals, so once the copy is restored, each
 * would run its call a second time. Here they wait for a person again, who is told why.
 */
export async function doubtApprovals(copy: Store): Promise<void> {
  const rounds = await copy.read((tx) => undeliveredRounds(tx, {}));
  await Promise.all(rounds.map((id) => changeRound(copy, id, doubt, beginChangeAsStored)));
}
