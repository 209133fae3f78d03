// Keeps one caller from crowding out the others. Only a few of its requests work at once, so that anybody else's find
// short queues at the store. The rest wait here with their bodies unread, and past a limit they are refused.
import type { Caller } from "../accounts/caller.js";
import { HoldpointError } from "../core/errors.js";
import type { ServerLimits } from "../core/limits.js";
import { Semaphores } from "../runtime/semaphores.js";

/** How many of a caller's requests work at once. With fewer, SQLite would have fewer writes to share each commit. */
export const SLOTS = 32;
/** A body takes a slot for each piece of this size, which bounds the memory and the parsing under way. */
const PLACE_BYTES = 128 * 1024;
/** A chunked body is usually small, but may be of any size. */
const CHUNKED_PIECES = 4;
const RETRY_AFTER_MS = 1000;

const COUNTED = {
  keyOperations: "operations under way",
  keyWaits: "waits on rounds",
  keyStreams: "event streams and waits for events",
};

type Quota = keyof typeof COUNTED;

function piecesOf({ headers }: Request): number {
  if (headers.has("transfer-encoding")) return CHUNKED_PIECES;
  return Math.ceil(Number(headers.get("content-length")) / PLACE_BYTES);
}

/** The part of a route that says where its requests queue. */
export interface Queueing {
  name: string;
  /** A caller's requests to it do not queue behind their others, and each takes this many of the `SLOTS`. */
  separateQueue?: { slots: number };
}

export class Quotas {
  readonly #limits: ServerLimits;
  readonly #work = new Semaphores(SLOTS);
  /** By quota and caller. */
  readonly #counts = new Map<string, number>();

  constructor(limits: ServerLimits) {
    this.#limits = limits;
  }

  /** Resolves when the request may start its work. */
  async acquire(caller: Caller, route: Queueing, request: Request): Promise<Permit> {
    // A host app may give one name to the agents of many owners.
    const who = `${caller.kind}\0${caller.name}\0${caller.kind === "agent" ? caller.owner : ""}`;
    const pieces = piecesOf(request);
    // Large bodies queue apart, so that a slow upload does not hold up the same caller's claims.
    const [lane, slots] =
      pieces > 1 ? ["large", pieces] : route.separateQueue ? [route.name, route.separateQueue.slots] : ["", 1];
    const queue = `${who}\0${lane}`;
    this.#requireRoom("keyOperations", this.#work.users(queue));
    return new Permit(this, who, await this.#work.acquire(queue, slots));
  }

  /** Counts one more against the quota, and gives the function that takes it off again. */
  count(quota: Quota, who: string): () => void {
    const name = `${quota}\0${who}`;
    const used = this.#counts.get(name) ?? 0;
    this.#requireRoom(quota, used);
    this.#counts.set(name, used + 1);
    return () => {
      const left = (this.#counts.get(name) as number) - 1;
      if (left > 0) this.#counts.set(name, left);
      else this.#counts.delete(name);
    };
  }

  #requireRoom(limit: Quota, used: number): void {
    const maximum = this.#limits[limit];
    if (used < maximum) return;
    const message = `You have ${maximum} ${COUNTED[limit]} on this server, which is the limit (limits.${limit}).`;
    const details = { limit, maximum, retryAfterMs: RETRY_AFTER_MS };
    throw new HoldpointError("too_many_requests", `${message} Try again shortly.`, { details });
  }
}

/** What one request holds of its caller's quotas. */
export class Permit {
  readonly #quotas: Quotas;
  readonly #who: string;
  #free: (() => void) | undefined;

  constructor(quotas: Quotas, who: string, release: () => void) {
    this.#quotas = quotas;
    this.#who = who;
    this.#free = release;
  }

  /** A request that goes on to wait gives up its slot, and counts against this quota instead. */
  countAs(quota: "keyWaits" | "keyStreams"): void {
    this.release();
    this.#free = this.#quotas.count(quota, this.#who);
  }

  /** Safe to call twice. */
  release(): void {
    this.#free?.();
    this.#free = undefined;
  }
}
