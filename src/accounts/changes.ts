import { randomUUID } from "node:crypto";
import { type AccessChange, rightsOf } from "../core/access.js";
import { HoldpointError } from "../core/errors.js";
import { osUser } from "../runtime/process.js";
import {
  type AccessChangeRecord,
  hasAccessChange,
  insertAccessChange,
  lastAccessChanges,
  lockAccess,
} from "../store/access-changes.js";
import { loadAccount } from "../store/accounts.js";
import { appendSystemEvent } from "../store/events.js";
import type { Store, Transaction } from "../store/store.js";
import { isoTime } from "../text/duration.js";

/** Who makes a change. Where none is given, it is this process's user, who holds the store. */
export interface Author {
  name: string;
  /** They may make it because their account is an admin's. */
  asAdmin?: boolean;
}

/** Records what a change did. Call it at most once. */
export type RecordChange = (change: Omit<AccessChangeRecord, "at" | "by">) => void;

/** Checked before and after a change, so that two admins who remove each other at once cannot leave none. */
async function requireStillAdmin(tx: Transaction, { name, asAdmin }: Author, refusal: string): Promise<void> {
  if (!asAdmin) return;
  const account = await loadAccount(tx, name);
  if (!account || account.disabled || !rightsOf(account).admin) throw new HoldpointError("forbidden", refusal);
}

/** Changes accounts or keys, and records it. A retry of a transaction that has committed finds that record. */
export function changeAccess<Result>(
  store: Store,
  given: Author | undefined,
  work: (tx: Transaction, recordChange: RecordChange) => Promise<Result>,
): Promise<Result> {
  const author = given ?? { name: `cli:${osUser()}` };
  const operation = randomUUID();
  let last: { result: Result } | undefined;
  return store.write(async (tx) => {
    await lockAccess(tx);
    if (last && (await hasAccessChange(tx, operation))) return last.result;
    await requireStillAdmin(tx, author, "You are no longer an admin.");
    let recorded: Parameters<RecordChange>[0] | undefined;
    const result = await work(tx, (change) => {
      recorded = change;
    });
    await requireStillAdmin(tx, author, "You cannot take away your own access as an admin. Another admin can.");
    if (recorded) {
      await insertAccessChange(tx, operation, { at: tx.now, by: author.name, ...recorded });
      await appendSystemEvent(tx, { type: "access.changed", by: author.name, ...recorded });
    }
    last = { result };
    return result;
  });
}

/** Newest first. */
export async function listAccessChanges(store: Store, count: number): Promise<AccessChange[]> {
  const changes = await store.read((tx) => lastAccessChanges(tx, count));
  return changes.map((change) => ({ ...change, at: isoTime(change.at) }));
}
