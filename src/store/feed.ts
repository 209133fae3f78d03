import { findEvents, latestCursor, type StoredEvent } from "./events.js";
import type { Store } from "./store.js";

const PAGE = 200;

export interface FeedSubscription {
  /** Resolves once no later commit can be missed. */
  ready: Promise<void>;
  stop(): void;
}

type Listener = (stored: StoredEvent) => void;

/** Reads new events once and hands them to every listener, so that waiters cost no polling of their own. */
export class Feed {
  readonly #store: Store;
  /** By round id; under undefined, those who want every event. */
  readonly #listeners = new Map<string | undefined, Set<Listener>>();
  /** Undefined while nobody listens. */
  #cursor: string | undefined;
  #timer: NodeJS.Timeout | undefined;
  #hearsCommits = false;
  #reading: Promise<void> = Promise.resolve();
  #nextRead: Promise<void> | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  /** The listener must not throw. It may be given events from just before it subscribed. */
  subscribe(round: string | undefined, listener: Listener): FeedSubscription {
    const listeners = this.#listeners.get(round) ?? new Set();
    this.#listeners.set(round, listeners.add(listener));
    // Not before somebody listens, since hearing of commits can take a connection.
    if (!this.#hearsCommits) this.#store.onCommit(() => this.#poll());
    this.#hearsCommits = true;
    this.#timer ??= setInterval(() => this.#poll(), this.#store.pollMs).unref();
    const ready = this.#cursor === undefined ? this.catchUp() : Promise.resolve();
    // A subscriber that does not wait for it is served by the next poll.
    ready.catch(() => {});
    return {
      ready,
      stop: () => {
        if (listeners.delete(listener) && listeners.size === 0) this.#listeners.delete(round);
        if (this.#listeners.size === 0) this.stop();
      },
    };
  }

  /** Resolves once every event committed before this call has been handed on. */
  catchUp(): Promise<void> {
    this.#nextRead ??= this.#reading.then(() => {
      this.#nextRead = undefined;
      return this.#read();
    });
    this.#reading = this.#nextRead.catch(() => {});
    return this.#nextRead;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#cursor = undefined;
    this.#listeners.clear();
  }

  #poll(): void {
    // A failed read is tried again at the next tick. Waiters learn of a lasting fault from their own reads.
    if (this.#timer) this.catchUp().catch(() => {});
  }

  async #read(): Promise<void> {
    while (this.#timer) {
      const session = this.#timer;
      const after = this.#cursor;
      if (after === undefined) {
        const latest = await this.#store.read(latestCursor);
        if (session === this.#timer) this.#cursor = latest;
        return;
      }
      const page = await this.#store.read((tx) => findEvents(tx, { after, limit: PAGE }));
      for (const stored of page) {
        if (session !== this.#timer) return;
        this.#cursor = stored.event.cursor;
        this.#handOn(stored);
      }
      if (page.length < PAGE) return;
    }
  }

  #handOn(stored: StoredEvent): void {
    const ofRound = "round" in stored.event ? this.#listeners.get(stored.event.round) : undefined;
    for (const listener of [...(this.#listeners.get(undefined) ?? []), ...(ofRound ?? [])]) listener(stored);
  }
}
