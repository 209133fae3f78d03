// What this process knows of the rounds that it is changing. The next step of a round usually follows within moments,
// and can then start from the last step's state without reading it. That state is only a guess, and is never shown to a
// caller: if it was not committed, or another process has changed the round since, the next step's commit conflicts.
import type { Session } from "../../store/store.js";
import { openRequestOf, type RoundState } from "../machine/state.js";
import type { StoredRound } from "./encoding.js";

const MAX_ROUNDS = 256;
/** A larger round is read again, and content-cache.ts bounds the memory that it takes. */
const MAX_CHARACTERS = 64 * 1024;

class RecentRounds {
  /** By id, oldest first. */
  readonly #written = new Map<string, StoredRound>();
  /** By round, the newest change that is under way. */
  readonly #changing = new Map<string, Promise<RoundState | undefined>>();

  cache(stored: StoredRound): void {
    const { id, delivered, agentKey } = stored.state;
    // Only a server's rounds have an `agentKey`. It may have thousands that wait for a person, which would swell its heap.
    const isIdle = delivered || (agentKey !== undefined && openRequestOf(stored.state)?.status === "waiting");
    this.#written.delete(id);
    if (!isIdle && stored.characters <= MAX_CHARACTERS) this.#written.set(id, stored);
    if (this.#written.size > MAX_ROUNDS) this.#written.delete(this.#written.keys().next().value as string);
  }

  /** It may be out of date, or its commit may have failed. A commit that starts from it then conflicts. */
  lastWritten(id: string): StoredRound | undefined {
    return this.#written.get(id);
  }

  /** The id of the round that has this open request, if it is a recent one. */
  roundOf(request: string): string | undefined {
    for (const { state } of this.#written.values()) if (openRequestOf(state)?.id === request) return state.id;
    return undefined;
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
