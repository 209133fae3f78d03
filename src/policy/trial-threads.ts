// Threads' memories for a policy's tests and for a replay, which store nothing.
import { type Passage, stillKept } from "./passages.js";
import { ThreadMemory } from "./thread-memory.js";

/** Bounds a replay's memory. The least recently used threads keep only `thread.untrusted`, and so ask more. */
const MAX_THREADS = 500;

export class TrialThreads {
  readonly #passages = new Map<string, Passage[]>();
  readonly #marked = new Set<string>();

  memoryOf(run: { owner: string; thread: string }): ThreadMemory {
    return new ThreadMemory(this.#passagesOf(JSON.stringify([run.owner, run.thread])));
  }

  add(run: { owner: string; thread: string }, passages: Passage[]): void {
    const key = JSON.stringify([run.owner, run.thread]);
    const known = this.#passagesOf(key);
    const isNew = ({ kind, text, echo }: Passage): boolean =>
      kind === "written" || !known.some((each) => each.kind === kind && each.text === text && each.echo === echo);
    if (passages.some(({ kind }) => kind === "mark")) this.#marked.add(key);
    this.#passages.delete(key);
    this.#passages.set(key, stillKept([...known, ...passages.filter(isNew)]));
    const [oldest = key] = this.#passages.keys();
    if (this.#passages.size > MAX_THREADS) this.#passages.delete(oldest);
  }

  #passagesOf(key: string): Passage[] {
    return this.#passages.get(key) ?? (this.#marked.has(key) ? [{ kind: "mark", text: "" }] : []);
  }
}
