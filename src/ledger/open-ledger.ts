import { setMaxListeners } from "node:events";
import type { Approver } from "../core/approver.js";
import type { Inbox } from "../core/inbox.js";
import type { Ledger } from "../core/ledger.js";
import { Feed } from "../store/feed.js";
import { agentLedger } from "./agent/agent-ledger.js";
import type { LedgerContext } from "./context.js";

export interface LedgerOptions extends Pick<LedgerContext, "store" | "policy" | "limits"> {
  approvers: Approver[];
  leaseMs: number;
}

export interface OpenLedger {
  ledger: Ledger;
  /** For a server, which acts for many callers. */
  context: LedgerContext;
  /** Loaded on demand: a call that the policy allows never needs it. */
  inbox(): Promise<Inbox>;
  /** Present where a person's approver is set. Asks it about a request until the signal aborts. */
  attend?(request: string, signal: AbortSignal): Promise<void>;
  /** Ends every wait, hands reviews under way to a person, and closes the store. */
  close(): Promise<void>;
}

export function openLedger({ store, policy, limits, approvers, leaseMs }: LedgerOptions): OpenLedger {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const context: LedgerContext = { store, feed: new Feed(store), limits, policy, closing: closing.signal };
  const automatic = approvers.filter((approver) => !approver.person);
  const people = approvers.filter((approver) => approver.person);
  const reviews = new Set<Promise<unknown>>();

  const startReview = (round: string, request: string): void => {
    const reviewing: Promise<unknown> = import("./approvers/review.js")
      .then(({ review }) => review(context, { round, request, approvers: automatic, leaseMs }))
      // Whatever went wrong, the review's lease runs out and the request goes to a person.
      .catch(() => {})
      .finally(() => reviews.delete(reviewing));
    reviews.add(reviewing);
  };
  if (automatic.length > 0) context.reviews = { leaseMs, start: startReview };

  let loadedInbox: Promise<Inbox> | undefined;
  const inbox = (): Promise<Inbox> => {
    loadedInbox ??= import("./inbox/embedded-inbox.js").then(({ embeddedInbox }) => embeddedInbox(context));
    return loadedInbox;
  };
  const attend: OpenLedger["attend"] = async (request, signal) =>
    (await import("./approvers/attend.js")).attend(await inbox(), people, request, signal);

  return {
    ledger: agentLedger(context),
    context,
    inbox,
    attend: people.length > 0 ? attend : undefined,
    async close() {
      closing.abort();
      await Promise.all(reviews);
      context.feed.stop();
      await store.close();
    },
  };
}
