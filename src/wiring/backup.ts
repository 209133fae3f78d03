import { closeSync, existsSync, fsyncSync, mkdirSync, mkdtempSync, openSync, renameSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { describeError, HoldpointError, hasCode } from "../core/errors.js";
import { voidApprovals } from "../ledger/upkeep/backup.js";
import { copySqlite } from "../store/sqlite/copy.js";
import { openSqlite } from "../store/sqlite/open.js";
import { locateStore } from "./open-store.js";

function flush(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function requireFree(target: string): void {
  // SQLite would apply a log that an older file left there to the new one.
  const taken = [target, `${target}-wal`].find(existsSync);
  if (taken) throw new HoldpointError("invalid_input", `${taken} exists already. Name a new file.`);
}

async function writeBackup(source: string, target: string): Promise<void> {
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  // The file gets its name only when it is whole.
  const folder = mkdtempSync(join(dirname(target), ".holdpoint-backup-"));
  try {
    const draft = join(folder, "draft.db");
    await copySqlite(source, draft);
    const copy = await openSqlite(draft);
    await voidApprovals(copy)
      .then(() => copy.purge())
      .finally(() => copy.close());
    flush(draft);
    requireFree(target);
    renameSync(draft, target);
    if (process.platform !== "win32") flush(dirname(target));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Copies a SQLite store that may be in use to a new file, and gives that file's path. */
export async function backUp(store: string | undefined, file: string): Promise<string> {
  const source = locateStore(store);
  if (typeof source !== "string") {
    const message = `backup is for SQLite. For PostgreSQL, use: pg_dump --schema=${source.schema}`;
    throw new HoldpointError("invalid_input", message);
  }
  // Opening it would make it, and a mistyped path would be backed up empty for ever.
  if (!existsSync(source)) throw new HoldpointError("not_found", `There is no store at ${source}.`);
  const target = resolve(file);
  requireFree(target);
  await writeBackup(source, target).catch((cause: unknown) => {
    if (hasCode(cause, "invalid_input", "store_corrupt", "store_too_new")) throw cause;
    const message = `The backup ${target} was not written: ${describeError(cause)}`;
    throw new HoldpointError("store_unavailable", message, { cause });
  });
  return target;
}
