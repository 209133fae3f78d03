// Each event is a new process, which knows only what the host sends it. What a later one must know of it is kept
// in a note, under the call's id and under its content, since not every event has an id.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../core/fingerprint.js";
import type { Json } from "../../core/json.js";

/** A host that refuses a call itself never reports on it. */
const KEPT_MS = 2 * 86_400_000;
/** A built-in rule guards these files by their extension. */
const EXTENSION = ".holdpoint-note";

export interface Note {
  /** `waiting`: a hook is waiting on it now. `left`: its hook gave up. `prompted`: the host's own prompt has it. */
  state: "waiting" | "left" | "prompted" | "released";
  round: string;
  /** The id under which the ledger has the call. */
  callId: string;
  /** The host's id for its latest attempt. */
  hostId?: string;
  /** The model's first description of the call, which its request has. */
  description?: Json;
  /** A person approved it, and the card showed all that the host's own prompt would ask. */
  answersHost?: boolean;
  editMessage?: string;
  /** For the model, if the call fails. */
  hint?: string;
}

type Stored = Note & { keys: string[] };

/** Writes a file that is cleared away with the notes, and gives its path. A reader never sees half of it. */
export function writeNoteFile(folder: string, name: string, text: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const [draft, file] = [join(folder, `draft-${process.pid}${EXTENSION}`), join(folder, name + EXTENSION)];
  writeFileSync(draft, text, { mode: 0o600 });
  renameSync(draft, file);
  return file;
}

export function readNoteFile<Content>(folder: string, name: string): Content | undefined {
  try {
    return JSON.parse(readFileSync(join(folder, name + EXTENSION), "utf8"));
  } catch {
    return undefined;
  }
}

export function clearOldNotes(folder: string): void {
  for (const file of readdirSync(folder).map((name) => join(folder, name))) {
    const writtenAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - writtenAt > KEPT_MS) rmSync(file, { force: true });
  }
}

/** The notes of one conversation. A key is a digest of a call's id or content. */
export class Notes {
  readonly #folder: string;
  readonly #prefix: string;

  constructor(folder: string, thread: string) {
    this.#folder = folder;
    this.#prefix = `call-${digest(thread).slice(0, 16)}-`;
  }

  read(key: string): Note | undefined {
    return readNoteFile(this.#folder, this.#prefix + key);
  }

  leave(keys: string[], note: Note): void {
    for (const key of new Set(keys)) writeNoteFile(this.#folder, this.#prefix + key, JSON.stringify({ ...note, keys }));
    clearOldNotes(this.#folder);
  }

  /** Removes it under this key alone. */
  forget(key: string): void {
    rmSync(join(this.#folder, this.#prefix + key + EXTENSION), { force: true });
  }

  /** Removes the note under all of its keys, but for one that a later call of the same content has taken over. */
  take(key: string): Note | undefined {
    const note = this.read(key) as Stored | undefined;
    for (const each of note?.keys ?? []) {
      if (this.read(each)?.round === note?.round) this.forget(each);
    }
    return note;
  }

  takeAll(state: Note["state"]): Note[] {
    const names = statSync(this.#folder, { throwIfNoEntry: false }) ? readdirSync(this.#folder) : [];
    return names
      .filter((name) => name.startsWith(this.#prefix))
      .map((name) => name.slice(this.#prefix.length, -EXTENSION.length))
      .flatMap((key) => (this.read(key)?.state === state && this.take(key)) || []);
  }
}
