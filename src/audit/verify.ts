// Checks the audit trail's chain (store/chain.ts) in one pass, holding a page of events at a time.
import type { Checkpoint } from "../core/events.js";
import {
  CHAIN_START,
  type ChainHead,
  type EventContent,
  eventDigest,
  MIGRATED_MARK,
  sealAfter,
} from "../store/chain.js";
import { SYSTEM } from "../store/events.js";
import type { TrailRow } from "../store/trail.js";

export interface Fault {
  /** The first event that is not as it should be. */
  cursor: string;
  kind: "changed" | "missing" | "added" | "erased" | "rewritten";
  message: string;
}

export interface Verification {
  /** With a fault, the counts are of the events before it. */
  fault?: Fault;
  events: number;
  /** Of those: pruned or erased; written by format 1; and not yet linked into the chain. */
  erased: number;
  migrated: number;
  unsealed: number;
  /** How many checkpoints were matched. */
  checkpoints: number;
  /**
   * The events after the newest checkpoint, and how many events they record as erased. Whoever can write the store can
   * hide an event that a checkpoint covers by appending such a record, so the reader must be told of them.
   */
  afterCheckpoint?: { events: number; from: string; erased?: number };
}

interface Expectation {
  checkpoints?: readonly Checkpoint[];
  /** The trail must end at the newest checkpoint. */
  complete?: boolean;
}

function fault(seq: number, kind: Fault["kind"], message: string): Fault {
  return { cursor: String(seq), kind, message };
}

/** PostgreSQL skips numbers, so in a range only the last is sure to have been an event. */
function missing(after: number, upTo: number, evidence: string): Fault {
  const which =
    upTo === after + 1 ? `Event ${upTo} is missing` : `Whatever had the numbers ${after + 1} to ${upTo} is missing`;
  return fault(after + 1, "missing", `${which}, ${evidence}.`);
}

class Verifier {
  readonly found: Verification = { events: 0, erased: 0, migrated: 0, unsealed: 0, checkpoints: 0 };
  /** The checkpoints not yet reached, newest first. */
  readonly #ahead: Checkpoint[];
  /** By erasure, how many more of its events have been seen than it has declared, and the first of them. */
  readonly #erasures = new Map<string, { excess: number; first: number }>();
  #head: ChainHead = CHAIN_START;
  #lastMatched = 0;

  constructor(checkpoints: readonly Checkpoint[]) {
    this.#ahead = checkpoints.toSorted((a, b) => Number(b.cursor) - Number(a.cursor));
  }

  add(row: TrailRow): Fault | undefined {
    return this.#passCheckpoints(row.seq - 1) ?? this.#checkPlace(row) ?? this.#checkContent(row);
  }

  finish(): Fault | undefined {
    const atCheckpoint = this.#passCheckpoints(Infinity);
    if (atCheckpoint) return atCheckpoint;
    for (const { excess, first } of this.#erasures.values()) {
      if (excess <= 0) continue;
      const message = `Event ${first}, or a later one that names the same erasure, was erased without a record of it.`;
      return fault(first, "erased", message);
    }
    return undefined;
  }

  /** Compares the checkpoints up to `seq` with the head, which is the last event at or before it. */
  #passCheckpoints(seq: number): Fault | undefined {
    for (let next = this.#ahead.at(-1); next && Number(next.cursor) <= seq; next = this.#ahead.at(-1)) {
      const [at, taken] = [Number(next.cursor), `the checkpoint of ${next.at}`];
      if (at > this.#head.seq) return missing(this.#head.seq, at, `as ${taken} shows`);
      if (at < this.#head.seq || next.link !== this.#head.link) {
        const from = this.#lastMatched + 1;
        const message = `The events from ${from} to ${at} are not those of ${taken}. Their chain was rebuilt, or it is another store's.`;
        return fault(from, "rewritten", message);
      }
      this.#ahead.pop();
      this.#lastMatched = at;
      this.found.checkpoints += 1;
    }
    return undefined;
  }

  #checkPlace({ seq, link, follows }: TrailRow): Fault | undefined {
    const [last, expected] = [this.#head.seq, follows ?? seq - 1];
    if (seq <= last) return fault(seq, "changed", `Event ${seq} is out of place: it comes after event ${last}.`);
    if (!link || expected === last) return undefined;
    if (expected > last && expected < seq) return missing(last, expected, `or else event ${seq} is out of place`);
    return fault(seq, "changed", `Event ${seq} is out of place: it was sealed after event ${expected}, not ${last}.`);
  }

  #checkContent(row: TrailRow): Fault | undefined {
    const { seq, salt, link } = row;
    const isErased = typeof row.data !== "string";
    if (!isErased && !salt) return fault(seq, "added", `Event ${seq} was not written by Holdpoint.`);
    const digest = isErased ? (row.digest ?? "") : eventDigest(salt as string, row as EventContent);
    // An unsealed event gets the link that sealing will give it, since it may be sealed before the next page is read.
    const head = sealAfter(this.#head, seq, digest);
    if (link ? link !== head.link : isErased || row.digest !== digest) {
      return fault(seq, "changed", `Event ${seq} was changed, or is out of place.`);
    }
    this.#head = head;
    this.#count(row, isErased);
    return undefined;
  }

  #count({ seq, salt, link, gate, data, erasure }: TrailRow, isErased: boolean): void {
    const { found } = this;
    found.events += 1;
    found.unsealed = link ? 0 : found.unsealed + 1;
    if (found.checkpoints > 0 && this.#ahead.length === 0) {
      found.afterCheckpoint ??= { events: 0, from: String(seq) };
      found.afterCheckpoint.events += 1;
    }
    if (isErased) {
      found.erased += 1;
      this.#account(erasure ?? "", 1, seq);
    } else if (salt?.startsWith(MIGRATED_MARK)) {
      found.migrated += 1;
    } else if (gate === SYSTEM) {
      const event = JSON.parse(data as string) as { type: string; erasure: string; events: number };
      if (event.type !== "events.erased") return;
      this.#account(event.erasure, -event.events, seq);
      if (found.afterCheckpoint) found.afterCheckpoint.erased = (found.afterCheckpoint.erased ?? 0) + event.events;
    }
  }

  /** Seeing fewer erased events than were declared is no fault: some may have been read before their erasure. */
  #account(erasure: string, events: number, seq: number): void {
    const { excess, first } = this.#erasures.get(erasure) ?? { excess: 0, first: seq };
    this.#erasures.set(erasure, { excess: excess + events, first });
  }
}

/** Stops at the first fault. */
export async function verifyTrail(
  pages: AsyncIterable<TrailRow[]>,
  { checkpoints = [], complete }: Expectation = {},
): Promise<Verification> {
  const verifier = new Verifier(checkpoints);
  const { found } = verifier;
  for await (const page of pages) {
    for (const row of page) {
      found.fault = verifier.add(row);
      if (found.fault) return found;
    }
  }
  found.fault = verifier.finish();
  const from = found.afterCheckpoint?.from;
  if (complete && from) found.fault ??= fault(Number(from), "added", `Event ${from} was added after the checkpoint.`);
  return found;
}
