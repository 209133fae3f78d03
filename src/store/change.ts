// One step of one round, as the rows that it writes and the facts that must still hold. Each database applies it in
// its own way: sqlite/commit.ts and postgres/commit.ts.

import type { ContentRow, EventRow, GrantRow, PassagesChange, RoundRow, TotalChange } from "./rows.js";
import { checkParameters } from "./sql.js";

export interface Change {
  now: number;
  /** It must exist under this id. If `isNew`, it is made, unless another writer has taken its name. */
  thread: { id: string; owner: string; name: string; isNew: boolean };
  /** Each is made if it is missing. One that exists must have this data. */
  runs: { id: string; data: string; isNew: boolean }[];
  /** The ids of grants that must still exist. Once a revocation is acknowledged, nothing starts on that grant. */
  grantsUsed: string[];
  /** The version of the accounts that the step read, if it read them. */
  accounts?: string;
  /** Sorted by id, which is the order in which they are locked. */
  totals?: TotalChange[];
  /** A call starts, so no pause may cover the thread's owner with any of these agents. */
  unpaused?: string[];
  /** The round has begun to wait for this pause, which must still exist, or its end would wake nobody. */
  awaitedPause?: { owner: string; agent: string };
  passages?: PassagesChange;
  round: RoundRow;
  /** The revision that the stored row must have. Without one the round is new, and its handle and key must be free. */
  replaces?: number;
  roundKey?: string;
  /** A new round is one of those that `recentTurns` lists. */
  isTurn: boolean;
  /** The row's `delivered` differs from the stored one. */
  deliveredChanged: boolean;
  contents: ContentRow[];
  /** The index that the history searches. Without `search` or `people`, the stored text stays. */
  calls: {
    id: string;
    position: number;
    status: string;
    released_as: string | null;
    search: string | null;
    people: string | null;
    /** Of the model's arguments, which is written only with a new round, and of an edit's. */
    args_digest: string | null;
    edit_digest: string | null;
  }[];
  requests: { id: string; status: string; agent_key: string | null; isNew: boolean }[];
  /** Each replaces the audience of its subject. */
  audiences: { subject: string; members: string[] }[];
  grantsMade: GrantRow[];
  grantsRevoked: string[];
  /** The JSON of each, in order. */
  events: string[];
  /** Each is queued for every destination that wants its type, and that a server has had since `destinationsSince`. */
  notices: { type: string; data: string }[];
  destinationsSince: number;
}

/** Refuses a name that no database could store, before anything is written. The rest of a change is JSON or ours. */
export function checkChange({ thread, runs, round, audiences }: Change): void {
  checkParameters([thread.owner, thread.name, round.gate, round.handle, ...runs.map(({ id }) => id)]);
  for (const { members } of audiences) checkParameters(members);
}

/** The rows of the change's events. Each gets its `seq` as it is stored. */
export function eventRowsOf({ now, thread, round, events }: Change): EventRow[] {
  const { owner, name } = thread;
  return events.map((data) => ({ seq: 0, at: now, owner, thread: name, gate: round.gate, round_id: round.id, data }));
}
