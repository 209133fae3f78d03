// What this process knows of the rounds that it is changing. The next step of a round usually follows within moments,
// and can then start from the last commit's state without reading it. If another process has changed the round
// meanwhile, that step's commit conflicts.
import type { Session } from "../../store/store.js";
import { openRequestOf, type RoundState } from "../machine/state.js";
import type { StoredRound } from "./encoding.js";

const MAX_CACHED = 1024;

class RecentRounds {
  /** By the id of the round, and of its open request. Weak, since a state can hold megabytes of content. */
  readonly #committed = new Map<string, WeakRef<StoredRound>>();
  /** By round, the newest change that is under way. */
  readonly #changing = new Map<string, Promise<RoundState | undefined>>();

  cache(stored: StoredRound): void {
    const { id, delivered } = stored.state;
    this.#committed.delete(id);
    if (delivered) return;
    const reference = new WeakRef(stored);
    for (const key of [id, openRequestOf(stored.state)?.id ?? id]) this.#committed.set(key, reference);
    // Cheaper than finding the oldest, and each round that is forgotten costs one read.
    if (this.#committed.size > MAX_CACHED) this.#committed.clear();
  }

  /** It may be out of date. */
  lastCommitted(roundOrRequest: string): StoredRound | undefined {
    return this.#committed.get(roundOrRequest)?.deref();
  }

  /** Resolves to the state that the change under way commits, or to undefined if it fails. */
  changing(id: string): Promise<RoundState | undefined> | undefined {
    return this.#changing.get(id);
  }

  /** Runs one round's changes one after another, so that they do not conflict with each other. */
  serialise(id: string, change: () => Promise<RoundState>): Promise<RoundState> {
    const result = this.#changing.get(id)?.then(change) ?? change();
    const done = (state?: RoundState): RoundState | undefined => {
      if (this.#changing.get(id) === queued) this.#changing.delete(id);
      return state;
    };
    const queued = result.then(done, () => done());
    this.#changing.set(id, queued);
    return result;
  }
}

const bySession = new WeakMap<Session, RecentRounds>();

export function recentRounds(session: Session): RecentRounds {
  const recent = bySession.get(session) ?? new RecentRounds();
  bySession.set(session, recent);
  return recent;
}
