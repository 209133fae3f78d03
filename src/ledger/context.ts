import type { ServerLimits } from "../core/limits.js";
import type { Policy } from "../policy/policy.js";
import type { Feed } from "../store/feed.js";
import type { Store } from "../store/store.js";

/** What every operation works with. */
export interface LedgerContext {
  store: Store;
  feed: Feed;
  limits: ServerLimits;
  /** The policy as it is now. */
  policy(): Promise<Policy>;
  /** On a server, the key that is calling. Without an owner it acts for any. */
  agent?: { name: string; owner: string | undefined };
  /** Aborted when the ledger starts to close, which ends every wait. */
  closing: AbortSignal;
  reviews?: {
    leaseMs: number;
    /** Whether there are automatic approvers: in code, or the reviewer that this policy names. */
    wanted(policy: Policy): boolean;
    /** Asks them about a request that has been committed as `reviewing`. */
    start(round: string, request: string, policy: Policy): void;
  };
}
