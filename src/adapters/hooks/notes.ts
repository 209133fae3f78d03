// The hook after a call is another process, which has only the host's word for the call. Where that is not
// enough to find it in the ledger, or the model has yet to hear of an edit, the hook before it leaves a note.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A host that refuses a call itself never reports on it. */
const KEPT_MS = 86_400_000;

interface Note {
  /** The id under which the ledger has the call. */
  callId: string;
  editMessage?: string;
  /** File names, one for each way in which the host may name the call. */
  names: string[];
}

export function leaveNote(folder: string, note: Note): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const file of readdirSync(folder).map((name) => join(folder, name))) {
    const writtenAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - writtenAt > KEPT_MS) rmSync(file, { force: true });
  }
  for (const name of note.names) writeFileSync(join(folder, name), JSON.stringify(note), { mode: 0o600 });
}

export function takeNote(folder: string, name: string): Note | undefined {
  if (!existsSync(join(folder, name))) return undefined;
  try {
    const note = JSON.parse(readFileSync(join(folder, name), "utf8")) as Note;
    for (const each of readdirSync(folder)) if (note.names.includes(each)) rmSync(join(folder, each), { force: true });
    return note;
  } catch {
    return undefined;
  }
}
