import type { AuditEvent } from "../core/events.js";
import { eventOf, eventsAfter, latestCursor, type StoredEvent } from "./events.js";
import type { EventRow } from "./rows.js";
import type { Store } from "./store.js";

const PAGE = 200;
/** Once the store has failed for this long, waiters are woken, and get the error from their own reads. */
const MAX_FAILING_MS = 30_000;
/** A jump of the wall clock by this much is taken to mean that the machine has slept. */
const SLEPT_MS = 5000;

interface FeedSubscription {
  /** Resolves once no later commit can be missed. */
  ready: Promise<void>;
  stop(): void;
}

/** Neither may throw. */
interface Listener {
  onEvent(stored: StoredEvent): void;
  onGap?(): void;
}

/** Parsed only if somebody asks, since a waiter needs no more than to be woken. */
class LazyEvent implements StoredEvent {
  readonly gate: string | null;
  readonly #row: EventRow;
  #event: AuditEvent | undefined;

  constructor(row: EventRow) {
    this.gate = row.gate;
    this.#row = row;
  }

  get event(): AuditEvent {
    this.#event ??= eventOf(this.#row);
    return this.#event;
  }
}

/** Reads new events once and hands them to every listener, so that waiters cost no polling of their own. */
export class Feed {
  readonly #store: Store;
  /** By round id; under undefined, those who want every event. */
  readonly #listeners = new Map<string | undefined, Set<Listener>>();
  /** Undefined while nobody listens. */
  #cursor: number | undefined;
  #timer: NodeJS.Timeout | undefined;
  #followsCommits = false;
  #failingSince: number | undefined;
  #clockGapMs = Date.now() - performance.now();
  #reading: Promise<void> = Promise.resolve();
  #nextRead: Promise<void> | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  /** `onEvent` may be given events from just before this. `onGap` is called when some may have been missed. */
  subscribe(round: string | undefined, onEvent: Listener["onEvent"], onGap?: Listener["onGap"]): FeedSubscription {
    const listener = { onEvent, onGap };
    const listeners = this.#listeners.get(round) ?? new Set();
    this.#listeners.set(round, listeners.add(listener));
    // Not before somebody listens, since hearing of commits can take a connection.
    if (!this.#followsCommits) this.#store.onCommit((events) => this.#committed(events));
    this.#followsCommits = true;
    this.#timer ??= setInterval(() => this.#tick(), this.#store.pollMs).unref();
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

  /** Resolves once every event committed before this call has been dispatched. */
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

  /** Our own events need not be read back, unless another process's came before them. */
  #committed(events: EventRow[] | undefined): void {
    if (events?.length === 0) return;
    if (events?.[0] && events[0].seq - 1 === this.#cursor) this.#dispatch(events);
    else this.#poll();
  }

  #tick(): void {
    // Timers stand still while the machine sleeps, and the store's clock does not: a deadline may have passed.
    const sleptMs = Date.now() - performance.now() - this.#clockGapMs;
    this.#clockGapMs += sleptMs;
    if (sleptMs > SLEPT_MS) this.#reportGap();
    this.#poll();
  }

  #poll(): void {
    if (this.#timer) this.catchUp().catch(() => this.#failed());
  }

  /** The read is tried again at the next tick. */
  #failed(): void {
    this.#failingSince ??= performance.now();
    if (performance.now() - this.#failingSince >= MAX_FAILING_MS) this.#reportGap();
  }

  #reportGap(): void {
    this.#failingSince = undefined;
    for (const listener of [...this.#listeners.values()].flatMap((listeners) => [...listeners])) listener.onGap?.();
  }

  async #read(): Promise<void> {
    while (this.#timer) {
      const session = this.#timer;
      const after = this.#cursor;
      const latest = Number(await latestCursor(this.#store));
      const page = after !== undefined && latest > after ? await eventsAfter(this.#store, after, PAGE) : [];
      this.#failingSince = undefined;
      if (session !== this.#timer) return;
      // The newest events were pruned, or a standby that lacks them has taken over and will use their numbers again.
      const wentBack = after !== undefined && latest < after;
      if (wentBack || after === undefined) this.#cursor = latest;
      if (wentBack) this.#reportGap();
      this.#dispatch(page);
      if (page.length < PAGE) return;
    }
  }

  #dispatch(rows: EventRow[]): void {
    for (const row of rows) {
      // A listener may have stopped the feed, and a commit may have overtaken a read.
      if (this.#cursor === undefined || row.seq <= this.#cursor) continue;
      this.#cursor = row.seq;
      const ofRound = row.round_id === null ? undefined : this.#listeners.get(row.round_id);
      const stored = new LazyEvent(row);
      for (const listener of [...(this.#listeners.get(undefined) ?? []), ...(ofRound ?? [])]) listener.onEvent(stored);
    }
  }
}
