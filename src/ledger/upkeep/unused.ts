// After rounds are pruned: erases the runs, messages, threads, policies and tool definitions that no round needs.
// The search holds no lock. Before anything is erased its owner is locked, and the rounds that have changed since the
// search began are read again.
import type { Signal } from "../../core/halt.js";
import { deleteContent, hashesIn, lockContent, SHARED } from "../../store/contents.js";
import { latestCursor } from "../../store/events.js";
import { eraseOldRun, eraseThreadIfEmpty, oldRuns, threadIdsAfter } from "../../store/pruning.js";
import { type RoundRow, roundsChangedSince, roundsOfThread } from "../../store/rounds.js";
import type { Session, Store } from "../../store/store.js";
import { lockThreadWithId } from "../../store/threads.js";
import { messageHashes } from "../storage/attachments.js";
import { referencesOf } from "../storage/encoding.js";

const AT_ONCE = 200;

/** What has not yet been found in use. */
interface Candidates {
  hashes: Set<string>;
  runs: Set<string>;
}

async function strikeUsed(session: Session, rows: RoundRow[], own: Candidates, shared?: Set<string>): Promise<void> {
  for (const row of rows) {
    const { hashes, runIds, messages } = referencesOf(row);
    if (messages && own.hashes.size > 0) hashes.push(...(await messageHashes(session, row.thread_id, messages)));
    for (const hash of hashes) for (const set of [own.hashes, shared]) set?.delete(hash);
    for (const id of runIds) own.runs.delete(id);
  }
}

async function tidyThread(store: Store, threadId: string, time: number, shared: Set<string>): Promise<void> {
  const cursor = await latestCursor(store);
  const unused = {
    hashes: new Set(await hashesIn(store, threadId)),
    runs: new Set(await oldRuns(store, threadId, time)),
  };
  let hasRounds = false;
  for (let after: string | undefined = ""; after !== undefined; ) {
    const { rows }: { rows: RoundRow[] } = await roundsOfThread(store, threadId, after, AT_ONCE);
    await strikeUsed(store, rows, unused, shared);
    hasRounds ||= rows.length > 0;
    after = rows[AT_ONCE - 1]?.handle;
  }
  if (hasRounds && unused.hashes.size + unused.runs.size === 0) return;
  await store.write(async (tx) => {
    await lockThreadWithId(tx, threadId);
    const changed = (await roundsChangedSince(tx, cursor)).rows.filter((row) => row.thread_id === threadId);
    await strikeUsed(tx, changed, unused);
    for (const hash of unused.hashes) await deleteContent(tx, threadId, hash);
    for (const run of unused.runs) await eraseOldRun(tx, threadId, time, run);
    await eraseThreadIfEmpty(tx, threadId);
  });
}

/** Runs from `time` on are kept, since one may be between two rounds. */
export async function eraseUnused(store: Store, time: number, signal?: Signal): Promise<void> {
  const cursor = await latestCursor(store);
  const hashes = new Set(await hashesIn(store, SHARED));
  for (let after: string | undefined = ""; after !== undefined; ) {
    if (signal?.aborted) return;
    const threads: string[] = await threadIdsAfter(store, after, AT_ONCE);
    await Promise.all(threads.map((id) => tidyThread(store, id, time, hashes)));
    after = threads[AT_ONCE - 1];
  }
  if (hashes.size === 0) return;
  await store.write(async (tx) => {
    for (const hash of hashes) await lockContent(tx, SHARED, hash);
    await strikeUsed(tx, (await roundsChangedSince(tx, cursor)).rows, { hashes: new Set(), runs: new Set() }, hashes);
    for (const hash of hashes) await deleteContent(tx, SHARED, hash);
  });
}
