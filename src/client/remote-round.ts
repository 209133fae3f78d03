// What a client knows of one round. Its callers share that, and one long poll, so that a turn whose calls each wait
// for themselves costs no more than one that is run as a whole.
import { hasCode } from "../core/errors.js";
import type { RoundView } from "../core/ledger.js";
import { sleep, within } from "../runtime/signals.js";
import { type Content, HAS_HEADER, withHeld } from "../schema/slim-replies.js";
import { type Connection, MAX_POLL_MS, pathOf, type RequestOptions } from "./connection.js";

/** A server that is stopping answers a long poll at once. */
const POLL_AGAIN_MS = 100;
/** Keeps the header under the 8 kB that proxies commonly allow. */
const MAX_TAGS = 256;

export type RoundReply = Record<string, unknown>;

interface Poll {
  ended: Promise<void>;
  waiters: number;
  stop: AbortController;
}

/** Each view keeps its RemoteRound alive, which is collected with the last of them. */
const roundsOfViews = new WeakMap<RoundView, RemoteRound>();

export class RemoteRound {
  /** The large values that have been sent or received. */
  readonly content: Content = new Map();
  readonly #connection: Connection;
  readonly #patienceMs: number;
  #latest: RoundView | undefined;
  #firstRead: Promise<unknown> | undefined;
  #poll: Poll | undefined;

  constructor(connection: Connection, patienceMs: number) {
    this.#connection = connection;
    this.#patienceMs = patienceMs;
  }

  /** Sends a request whose reply is the round, or has it under `round` as a claim's does. */
  async send(method: string, path: string, options: RequestOptions): Promise<{ view: RoundView; reply: RoundReply }> {
    const before = this.#latest;
    const headers = { [HAS_HEADER]: [...this.content.keys()].slice(-MAX_TAGS).join() };
    const reply = await this.#connection.send<RoundReply>(method, path, {
      patienceMs: this.#patienceMs,
      headers,
      ...options,
    });
    const view = this.viewOf((reply.round ?? reply) as RoundReply);
    // A reply that no other overtook is current, even with a lower version, as after a restore from a backup.
    if (this.#latest === before || view.version >= (this.#latest?.version ?? 0)) {
      // These fields are for one caller only.
      const { claimed: _, state: __, resultAgeMs: ___, ...shared } = view;
      this.#latest = shared;
      roundsOfViews.set(shared, this);
    }
    return { view, reply };
  }

  viewOf({ results: _, state, ...slim }: RoundReply): RoundView {
    const view = withHeld(slim, this.content) as unknown as RoundView;
    if (state !== undefined) view.state = JSON.stringify(state);
    roundsOfViews.set(view, this);
    return view;
  }

  /** If the time or the signal runs out while the server is away, gives the round as it was last seen. */
  async wait(id: string, version: number, waitMs: number, signal: AbortSignal | undefined): Promise<RoundView> {
    if (!this.#latest || waitMs <= 0) await this.#read(id);
    const deadline = performance.now() + waitMs;
    for (;;) {
      const [view, remainingMs] = [this.#latest as RoundView, deadline - performance.now()];
      if (view.version > version || signal?.aborted || remainingMs <= 0) return view;
      // A poll lasts as long as its first waiter's time allows. One who joins it needs a timer.
      const timerMs = this.#poll ? remainingMs : Infinity;
      this.#poll ??= this.#startPoll(id, version, remainingMs);
      const poll = this.#poll;
      poll.waiters++;
      try {
        await within(poll.ended, timerMs, signal);
      } finally {
        if (--poll.waiters === 0) this.#endPoll(poll);
      }
    }
  }

  /** Concurrent callers wait for the first read, which brings the content, and then get slim replies. */
  async #read(id: string): Promise<void> {
    if (this.#firstRead) await this.#firstRead;
    const reading = this.send("GET", pathOf("rounds", id), {});
    if (!this.#latest) this.#firstRead ??= reading.catch(() => {});
    await reading;
  }

  #startPoll(id: string, version: number, remainingMs: number): Poll {
    const [stop, deadline] = [new AbortController(), performance.now() + remainingMs];
    const query = { version, waitMs: Math.ceil(Math.min(remainingMs, MAX_POLL_MS)) };
    const ask = async (): Promise<void> => {
      try {
        const { view } = await this.send("GET", pathOf("rounds", id), {
          query,
          patienceMs: remainingMs,
          signal: stop.signal,
        });
        if (view.version <= version) await sleep(Math.min(POLL_AGAIN_MS, deadline - performance.now()), stop.signal);
      } catch (error) {
        if (!hasCode(error, "store_unavailable", "too_many_requests")) throw error;
      }
    };
    const poll: Poll = { stop, waiters: 0, ended: ask().finally(() => this.#endPoll(poll)) };
    return poll;
  }

  #endPoll(poll: Poll): void {
    if (this.#poll === poll) this.#poll = undefined;
    poll.stop.abort();
  }
}
