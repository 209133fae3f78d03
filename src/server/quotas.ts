// Keeps one caller from crowding out the others. Only a few of its requests work at once, so that anybody else's find
// short queues at the store. The rest wait here with their bodies unread, and past a limit they are refused.
import type { Caller } from "../accounts/caller.js";
import { HoldpointError } from "../core/errors.js";
import type { ServerLimits } from "../core/limits.js";
import { Semaphores } from "../runtime/semaphores.js";
import type { Route } from "./route.js";

/** How many of a caller's requests work at once. With fewer, SQLite would have fewer writes to share each commit. */
export const PLACES = 32;
/** A body takes a place for each piece of this size, which bounds the memory and the parsing under way. */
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

export class Quotas {
  readonly #limits: ServerLimits;
  readonly #work = new Semaphores(PLACES);
  /** By quota and caller. */
  readonly #counts = new Map<string, number>();

  constructor(limits: ServerLimits) {
    this.#limits = limits;
  }

  /** Resolves when the request may start its work. */
  async admit(caller: Caller, route: Route, request: Request): Promise<Admission> {
    // A host app may give one name to the agents of many owners.
    const who = `${caller.kind}\0${caller.name}\0${caller.kind === "agent" ? caller.owner : ""}`;
    const pieces = piecesOf(request);
    // Large bodies queue apart, so that a slow upload does not hold up the same caller's claims.
    const [lane, places] =
      pieces > 1 ? ["large", pieces] : route.ownQueue ? [route.name, route.ownQueue.places] : ["", 1];
    const queue = `${who}\0${lane}`;
    this.#requireRoom("keyOperations", this.#work.users(queue));
    return new Admission(this, who, await this.#work.acquire(queue, places));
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
export class Admission {
  readonly #quotas: Quotas;
  readonly #who: string;
  #release: (() => void) | undefined;

  constructor(quotas: Quotas, who: string, release: () => void) {
    this.#quotas = quotas;
    this.#who = who;
    this.#release = release;
  }

  /** A request that goes on to wait gives up its place at work, and counts against this quota instead. */
  waitUnder(quota: "keyWaits" | "keyStreams"): void {
    this.end();
    this.#release = this.#quotas.count(quota, this.#who);
  }

  /** May be repeated. */
  end(): void {
    this.#release?.();
    this.#release = undefined;
  }
}
