import { newId } from "../core/ids.js";
import type { Destination } from "../core/notice.js";
import { linkedController, sleep, within } from "../runtime/signals.js";
import type { Listener } from "../store/outbox-destinations.js";
import type { LeasedNotice } from "../store/outbox-notices.js";
import { attempt, errorKind, type SendOptions } from "./attempt.js";
import { nextDueInMs, SEEN_EVERY_MS, syncLeases } from "./lease.js";
import type { Attempt } from "./record-result.js";

/** On each server, for each destination. */
const AT_ONCE = 8;
/** A commit wakes the worker sooner. Polling finds the notices that another server has put back. */
const POLL_EVERY_MS = 1000;
/** A send that is cut off may have arrived, and would then arrive twice. */
const GRACE_MS = 2000;

export interface OutboxWorkerSetup extends SendOptions {
  leaseMs: number;
  warn(fields: object, message: string): void;
}

/** Sends one destination's notices. Each has its own, so that none waits for another. */
export class OutboxWorker {
  readonly #setup: OutboxWorkerSetup;
  readonly #destination: Destination;
  readonly #running = new Map<LeasedNotice, { stop: AbortController; done: Promise<void> }>();
  /** Kept until the store has them, however long it is unreachable. */
  readonly #ended: Attempt[] = [];
  #wakeUp = new AbortController();
  #lastSyncAt = performance.now();
  #listener: Listener | undefined;
  #listenerStored: Listener | undefined;

  constructor(setup: OutboxWorkerSetup, destination: Destination) {
    this.#setup = setup;
    this.#destination = destination;
  }

  wake(): void {
    this.#wakeUp.abort();
  }

  /** Passes on to the store why answers cannot reach this server or, with no fault, that they can. */
  noteConnection(fault?: string): void {
    if (this.#listener && this.#listener.fault === fault) return;
    this.#listener = { id: this.#listener?.id ?? newId(), fault };
    this.wake();
  }

  /** Until the signal aborts. Never rejects. */
  async run(stopping: AbortSignal): Promise<void> {
    let failing = false;
    while (!stopping.aborted) {
      // Set before the poll, so that a commit during the poll cuts the next sleep short.
      this.#wakeUp = linkedController(stopping);
      try {
        const idleMs = await this.#step();
        failing = false;
        if (idleMs > 0) await sleep(Math.min(idleMs, POLL_EVERY_MS), this.#wakeUp.signal);
      } catch (error) {
        if (!failing) this.#warn({ cause: errorKind(error) }, "the outbox cannot be reached");
        failing = true;
        await sleep(POLL_EVERY_MS, stopping);
      }
      this.wake();
    }
    await this.#finish();
  }

  /** Gives how long there is nothing to do. */
  async #step(): Promise<number> {
    const { store, leaseMs } = this.#setup;
    const room = AT_ONCE - this.#running.size;
    const everyMs = this.#running.size > 0 ? leaseMs / 3 : SEEN_EVERY_MS;
    const hasNews = this.#ended.length > 0 || this.#listener !== this.#listenerStored;
    let idleMs = hasNews ? 0 : this.#lastSyncAt + everyMs - performance.now();
    if (idleMs > 0 && room > 0) idleMs = Math.min(idleMs, await nextDueInMs(store, this.#destination));
    if (idleMs <= 0) await this.#sync(room);
    return idleMs;
  }

  async #sync(room: number, last = false): Promise<void> {
    const { store, leaseMs } = this.#setup;
    const listener = this.#listener;
    const state = { ended: [...this.#ended], running: [...this.#running.keys()], room, leaseMs, listener, last };
    const { claimed, lost } = await syncLeases(store, this.#destination, state);
    this.#lastSyncAt = performance.now();
    this.#listenerStored = listener;
    this.#ended.splice(0, state.ended.length);
    for (const notice of lost) this.#running.get(notice)?.stop.abort();
    for (const notice of claimed) this.#send(notice);
  }

  #send(notice: LeasedNotice): void {
    const stop = new AbortController();
    const done = attempt(this.#setup, this.#destination, notice, stop.signal).then((result) => {
      this.#running.delete(notice);
      this.#ended.push({ notice, result });
      this.wake();
      if (!("cause" in result)) return;
      const fields = { notice: notice.id, attempt: notice.attempts + 1, cause: result.cause };
      this.#warn(fields, result.status === "gone" ? "the destination is disabled" : "a notice will be tried again");
    });
    this.#running.set(notice, { stop, done });
  }

  /** Gives back its leases, so that another server need not wait for them. */
  async #finish(): Promise<void> {
    const running = [...this.#running.values()];
    const allDone = Promise.all(running.map(({ done }) => done));
    await within(allDone, Math.min(GRACE_MS, this.#setup.leaseMs / 3));
    for (const { stop } of running) stop.abort();
    await allDone;
    // If the store is unreachable, the leases run out instead.
    if (this.#ended.length > 0 || this.#listener) await this.#sync(0, true).catch(() => {});
  }

  #warn(fields: object, message: string): void {
    this.#setup.warn({ destination: this.#destination.name, ...fields }, message);
  }
}
