import { describeError, HoldpointError } from "../../core/errors.js";

// Told apart by their text, since the Node 20 driver leaves the code off some errors.
const BUSY = /database is locked|database table is locked|locking protocol/;
const CORRUPT = /malformed|not a database|no such (table|column)/;

export function isBusy(error: unknown): boolean {
  return BUSY.test(describeError(error));
}

export function storeError(path: string, cause: unknown): HoldpointError {
  if (cause instanceof HoldpointError) return cause;
  const text = describeError(cause);
  if (CORRUPT.test(text)) {
    const hint = "Restore it from a backup, or move it aside to start afresh.";
    return new HoldpointError("store_corrupt", `The store ${path} is corrupt (${text}). ${hint}`, { cause });
  }
  const hint = isBusy(cause)
    ? "Another process has held its lock for too long."
    : "Check that it and its folder can be written, and that the disk has room.";
  return new HoldpointError("store_unavailable", `The store ${path} cannot be used (${text}). ${hint}`, { cause });
}
