// A server's own pruning. Servers that share a store may all do it.

import type { Check } from "../../schema/options.js";
import { checkOptions, type OptionPath, refuseOption } from "../../schema/options.js";
import type { Store } from "../../store/store.js";
import { parseDuration } from "../../text/duration.js";
import { type Pruned, prune } from "./prune.js";

export const PRUNE_EVERY_MS = 3_600_000;

export interface RetentionOptions {
  /** How long a finished round is kept, such as `30d`. */
  rounds: string;
  /** How long its audit events are kept. Default: for ever. */
  events?: string;
}

/** `30m` is more likely meant for months than for minutes, and what is pruned is gone. */
const AGE: Check = [
  (value) => typeof value === "string" && (parseDuration(value) ?? 0) >= 86_400_000,
  "a duration of a day or more, such as 30d",
];

const msOf = (age: string): number => parseDuration(age) as number;

export function checkRetention(path: OptionPath, retention: RetentionOptions): void {
  checkOptions(path, retention, { rounds: AGE, events: AGE }, { required: ["rounds"] });
  if (retention.events !== undefined && msOf(retention.events) < msOf(retention.rounds)) {
    refuseOption(
      [...path, "events"],
      "must be at least as long as rounds, since a round that is kept keeps its events",
    );
  }
}

export async function applyRetention(
  store: Store,
  { rounds, events }: RetentionOptions,
  signal: AbortSignal,
): Promise<Pruned> {
  const pruned = await prune(store, { olderThanMs: msOf(rounds), by: "retention", signal });
  if (events === undefined) return pruned;
  const ofEvents = await prune(store, { olderThanMs: msOf(events), audit: true, by: "retention", signal });
  return { ...pruned, events: ofEvents.events };
}
