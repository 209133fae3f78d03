import type { PersonCaller } from "../accounts/caller.js";
import type { Approver } from "../core/approver.js";
import type { Inbox } from "../core/inbox.js";
import type { Ledger } from "../core/ledger.js";
import type { ReviewerSettings } from "../core/review.js";
import type { Policy } from "../policy/policy.js";
import { Feed } from "../store/feed.js";
import { agentLedger } from "./agent/agent-ledger.js";
import type { LedgerContext } from "./context.js";

interface LedgerOptions extends Pick<LedgerContext, "store" | "policy" | "limits"> {
  approvers: Approver[];
  leaseMs: number;
  /** Makes the reviewer that the policy names. */
  reviewerFrom?(settings: ReviewerSettings): Promise<Approver>;
}

export interface OpenLedger {
  ledger: Ledger;
  /** For a server, which acts for many callers. */
  context: LedgerContext;
  /** Loaded on demand: a call that the policy allows never needs it. */
  inbox(): Promise<Inbox>;
  inboxOf(person: Omit<PersonCaller, "kind">): Promise<Inbox>;
  /** Present where a person's approver is set. Asks it about a request until the signal aborts. */
  attend?(request: string, signal: AbortSignal): Promise<void>;
  /** Ends every wait, hands reviews under way to a person, and closes the store. */
  close(): Promise<void>;
}

export function openLedger({ store, policy, limits, approvers, leaseMs, reviewerFrom }: LedgerOptions): OpenLedger {
  const closing = new AbortController();
  const context: LedgerContext = { store, feed: new Feed(store), limits, policy, closing: closing.signal };
  const automatic = approvers.filter((approver) => !approver.person);
  const people = approvers.filter((approver) => approver.person);
  const reviews = new Set<Promise<unknown>>();

  const startReview = (round: string, request: string, { reviewer }: Policy): void => {
    const reviewing: Promise<unknown> = Promise.all([
      import("./approvers/review.js"),
      reviewer && reviewerFrom?.(reviewer),
    ])
      .then(([{ review }, named]) =>
        review(context, { round, request, approvers: automatic.concat(named ?? []), leaseMs }),
      )
      // Whatever went wrong, the review's lease runs out and the request goes to a person.
      .catch(() => {})
      .finally(() => reviews.delete(reviewing));
    reviews.add(reviewing);
  };
  context.reviews = { leaseMs, start: startReview, wanted: ({ reviewer }) => automatic.length > 0 || !!reviewer };

  let loadedInbox: Promise<Inbox> | undefined;
  const inbox = (): Promise<Inbox> => {
    loadedInbox ??= import("./inbox/inbox.js").then(({ embeddedInbox }) => embeddedInbox(context));
    return loadedInbox;
  };
  const attend: OpenLedger["attend"] = async (request, signal) =>
    (await import("./approvers/attend.js")).attend(await inbox(), people, request, signal);

  return {
    ledger: agentLedger(context),
    context,
    inbox,
    async inboxOf(person) {
      const { callerInbox, withCopies } = await import("./inbox/inbox.js");
      return withCopies(callerInbox(context, { kind: "person", ...person }));
    },
    attend: people.length > 0 ? attend : undefined,
    async close() {
      closing.abort();
      await Promise.all(reviews);
      context.feed.stop();
      await store.close();
    },
  };
}
