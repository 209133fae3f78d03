// After rounds are pruned: erases the runs, messages, threads, policies and tool definitions that no round needs.
// The search holds no lock. Before anything is erased its owner is locked, and the rounds that have changed since the
// search began are read again.
import { deleteContent, hashesIn, lockContent, SHARED } from "../../store/contents.js";
import { latestCursor } from "../../store/events.js";
import { eraseOldRun, eraseThreadIfEmpty, oldRuns, threadIdsAfter } from "../../store/pruning.js";
import { roundsAfter, roundsChangedSince, roundsOfThread } from "../../store/rounds.js";
import type { RoundRow } from "../../store/rows.js";
import type { Session, Store } from "../../store/store.js";
import { lockThreadWithId } from "../../store/threads.js";
import { messageHashes } from "../storage/attachments.js";
import { referencesOf } from "../storage/encoding.js";

const PAGE_SIZE = 200;

/** What has not yet been found in use. */
interface Candidates {
  hashes: Set<string>;
  runs: Set<string>;
}

async function excludeUsed(session: Session, rows: RoundRow[], own: Candidates): Promise<void> {
  for (const row of rows) {
    const { hashes, runIds, messages } = referencesOf(row);
    if (messages && own.hashes.size > 0) hashes.push(...(await messageHashes(session, row.thread_id, messages)));
    for (const hash of hashes) own.hashes.delete(hash);
    for (const id of runIds) own.runs.delete(id);
  }
}

async function eraseUnusedInThread(store: Store, threadId: string, time: number): Promise<void> {
  const cursor = await latestCursor(store);
  const unused = {
    hashes: new Set(await hashesIn(store, threadId)),
    runs: new Set(await oldRuns(store, threadId, time)),
  };
  let hasRounds = false;
  for (let after: string | undefined = ""; after !== undefined; ) {
    const { rows }: { rows: RoundRow[] } = await roundsOfThread(store, threadId, after, PAGE_SIZE);
    await excludeUsed(store, rows, unused);
    hasRounds ||= rows.length > 0;
    after = rows[PAGE_SIZE - 1]?.handle;
  }
  if (hasRounds && unused.hashes.size + unused.runs.size === 0) return;
  await store.write(async (tx) => {
    await lockThreadWithId(tx, threadId);
    const changed = (await roundsChangedSince(tx, cursor)).rows.filter((row) => row.thread_id === threadId);
    await excludeUsed(tx, changed, unused);
    for (const hash of unused.hashes) await deleteContent(tx, threadId, hash);
    for (const run of unused.runs) await eraseOldRun(tx, threadId, time, run);
    await eraseThreadIfEmpty(tx, threadId);
  });
}

/** Erases the tool definitions and policies that no round refers to. They are shared by the whole store. */
export async function eraseUnusedShared(store: Store, signal?: AbortSignal): Promise<void> {
  const cursor = await latestCursor(store);
  const unused = new Set(await hashesIn(store, SHARED));
  const keepUsedBy = (rows: RoundRow[]): void => {
    for (const row of rows) for (const hash of referencesOf(row).hashes) unused.delete(hash);
  };
  for (let after: string | undefined = ""; after !== undefined && unused.size > 0; ) {
    if (signal?.aborted) return;
    const { rows }: { rows: RoundRow[] } = await roundsAfter(store, after, PAGE_SIZE);
    keepUsedBy(rows);
    after = rows[PAGE_SIZE - 1]?.id;
  }
  if (unused.size === 0) return;
  await store.write(async (tx) => {
    for (const hash of unused) await lockContent(tx, SHARED, hash);
    keepUsedBy((await roundsChangedSince(tx, cursor)).rows);
    for (const hash of unused) await deleteContent(tx, SHARED, hash);
  });
}

/** Runs from `time` on are kept, since one may be between two rounds. */
export async function eraseUnused(store: Store, time: number, signal?: AbortSignal): Promise<void> {
  for (let after: string | undefined = ""; after !== undefined; ) {
    if (signal?.aborted) return;
    const threads: string[] = await threadIdsAfter(store, after, PAGE_SIZE);
    await Promise.all(threads.map((id) => eraseUnusedInThread(store, id, time)));
    after = threads[PAGE_SIZE - 1];
  }
  await eraseUnusedShared(store, signal);
}
