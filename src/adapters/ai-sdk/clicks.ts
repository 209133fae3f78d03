// The SDK's own approval responses. The history says only which button was clicked, on which version of the request.
// The decision is the signed-in user's, and goes through their inbox.
import { hasCode } from "../../core/errors.js";
import type { Answer, PersonalInbox } from "../../core/inbox.js";
import type { RoundView } from "../../core/ledger.js";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import { hasCallId } from "../../core/round.js";
import { isUnclaimed } from "../../core/states.js";
import { isAsking } from "../../gate/round-handle.js";
import { clip } from "../../text/visible.js";
import type { CallSite } from "../shared/call-site.js";
import { findRound, withdraw } from "../shared/turn.js";
import type { Page, ShownCall } from "./generation.js";

/** The click came too late, was on an older card, or was not the user's to make. The turn goes on as the store has it. */
const REFUSED = [
  "not_found",
  "forbidden",
  "stale_fingerprint",
  "already_decided",
  "request_expired",
  "request_cancelled",
  "invalid_decision",
] as const;

function shownAs({ shown }: Page, { calls }: RoundView, id: string): ShownCall | undefined {
  const stored = calls.find((call) => call.id === id);
  return stored && [...shown.values()].find(({ part }) => hasCallId(stored, part.toolCallId));
}

async function decide(page: Page, inbox: PersonalInbox, round: RoundView, request: string): Promise<void> {
  const userCalls = (await inbox.get(request)).calls.map(({ id }) => ({ id, shown: shownAs(page, round, id) }));
  const fingerprints = new Set(userCalls.map(({ shown }) => shown?.part.providerOptions?.holdpoint?.fingerprint));
  const [fingerprint] = fingerprints;
  if (fingerprints.size !== 1 || typeof fingerprint !== "string") return;
  const answers = userCalls.flatMap(({ id: call, shown }): Answer[] => {
    if (!shown?.response) return [];
    const { approved, reason } = shown.response;
    if (approved === true) return [{ call, decision: "approve" }];
    const clipped = typeof reason === "string" ? clip(reason, DEFAULT_LIMITS.reasonCharacters) : undefined;
    return [{ call, decision: "deny", reason: clipped }];
  });
  if (answers.length === userCalls.length) await inbox.decide(request, { fingerprint, answers });
}

export async function applyClicks(site: CallSite, page: Page, id: string): Promise<void> {
  const [{ user }, responses] = [page, [...page.shown.values()].flatMap(({ response }) => response ?? [])];
  const before = responses.length > 0 ? await findRound(site, id) : undefined;
  if (!before) return;
  if (user && before.request && isAsking(before)) {
    await decide(page, user.inbox, before, before.request.id).catch((error: unknown) => {
      if (!hasCode(error, ...REFUSED)) throw error;
    });
  }
  // An owner who may not decide a call can still call it off. Nothing that they said no to may run.
  const isOwner = !user || user.name === site.context.owner;
  if (!isOwner || responses.every(({ approved }) => approved === true)) return;
  const after = (await findRound(site, id)) ?? before;
  const isDeclined = (call: string): boolean => shownAs(page, after, call)?.response?.approved === false;
  if (after.calls.some(({ id: call, status }) => isUnclaimed(status) && isDeclined(call))) await withdraw(site, id);
}
