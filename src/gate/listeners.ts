import { describeError } from "../core/errors.js";
import type { AuditEvent, EventType } from "../core/events.js";
import type { Ledger, Subscription } from "../core/ledger.js";

interface Entry {
  type: EventType | "*";
  listener(event: AuditEvent): unknown;
}

/** A gate's event listeners, fed by one subscription that lasts while there are any. */
export class Listeners {
  readonly #subscribe: () => Subscription;
  readonly #entries = new Set<Entry>();
  #subscription: Subscription | undefined;
  /** The subscription that is known to have started. */
  #started: Subscription | undefined;

  constructor(ledger: Ledger, gate: string) {
    this.#subscribe = () => ledger.subscribe(gate, (event) => this.#dispatch(event));
  }

  add(entry: Entry): () => void {
    this.#entries.add(entry);
    this.#subscription ??= this.#subscribe();
    return () => {
      this.#entries.delete(entry);
      if (this.#entries.size === 0) this.stop();
    };
  }

  /** Resolves once no later event can be missed. */
  async ready(): Promise<void> {
    if (this.#started !== this.#subscription) await this.catchUp();
  }

  /** Never rejects: the events are on disk, and are passed on once the store answers again. */
  async catchUp(): Promise<void> {
    const subscription = this.#subscription;
    try {
      await subscription?.catchUp();
      this.#started = subscription;
    } catch {}
  }

  stop(): void {
    this.#subscription?.stop();
    this.#subscription = undefined;
  }

  #dispatch(event: AuditEvent): void {
    for (const { type, listener } of [...this.#entries]) {
      if (type !== "*" && type !== event.type) continue;
      // A listener's error is reported, and stops neither the round nor the other listeners.
      (async () => listener(structuredClone(event)))().catch((error: unknown) => {
        process.emitWarning(`A listener for ${event.type} threw: ${describeError(error)}`, "HoldpointWarning");
      });
    }
  }
}
