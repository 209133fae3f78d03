// What this process's commits decided, for OpenTelemetry and for a server's /metrics.
import type { NewEvent } from "../core/events.js";
import { type OpenTelemetry, openTelemetry, SCOPE } from "../runtime/telemetry.js";
import type { Session } from "../store/store.js";
import { clip } from "../text/visible.js";
import { type RoundState, requestOf } from "./machine/state.js";

export interface Meter {
  verdict(labels: { level: string; rule: string }): void;
  decision(labels: { outcome: string }, seconds: number): void;
}

/** In seconds, from an approver in code to a person on the next day. */
export const DECISION_BUCKETS = [1, 5, 15, 60, 300, 900, 3600, 14_400, 86_400];

/** An agent can bring rules of its own, and each label is a series that a monitor must keep. */
const MAX_RULES = 200;
const RULE_CHARACTERS = 120;

const rulesSeen = new Set<string>();
const metersOfStores = new WeakMap<Session, Meter>();
const metersOfProviders = new WeakMap<object, Meter>();

export function meterStore(store: Session, meter: Meter): void {
  metersOfStores.set(store, meter);
}

function labelOf(rule: string): string {
  const label = clip(rule, RULE_CHARACTERS);
  if (rulesSeen.size < MAX_RULES) rulesSeen.add(label);
  return rulesSeen.has(label) ? label : "other";
}

function meterOf({ metrics }: OpenTelemetry): Meter {
  const provider = metrics.getMeterProvider();
  const known = metersOfProviders.get(provider);
  if (known) return known;
  const source = provider.getMeter(SCOPE);
  const verdicts = source.createCounter("holdpoint.verdicts", { description: "Calls judged.", unit: "{call}" });
  const durations = source.createHistogram("holdpoint.decision.duration", {
    description: "Time from a request until it is decided.",
    unit: "s",
    advice: { explicitBucketBoundaries: DECISION_BUCKETS },
  });
  const meter: Meter = {
    verdict: (labels) => verdicts.add(1, labels),
    decision: (labels, seconds) => durations.record(seconds, labels),
  };
  metersOfProviders.set(provider, meter);
  return meter;
}

function report(meter: Meter, round: RoundState, events: NewEvent[]): void {
  for (const event of events) {
    if (event.type === "call.submitted" && event.verdict) {
      meter.verdict({ level: event.verdict.level, rule: labelOf(event.verdict.rule) });
    } else if (event.type === "request.decided" || event.type === "request.aborted") {
      const outcome = event.type === "request.aborted" ? "aborted" : event.denied.length > 0 ? "denied" : "approved";
      meter.decision({ outcome }, Math.max(round.changedAt - requestOf(round, event.request).createdAt, 0) / 1000);
    }
  }
}

/** For a step that has been committed. */
export function measureStep(store: Session, round: RoundState, events: NewEvent[]): void {
  const meter = metersOfStores.get(store);
  if (meter) report(meter, round, events);
  openTelemetry("metrics")
    ?.then((api) => report(meterOf(api), round, events))
    // A fault in an SDK must not end the program.
    .catch(() => {});
}
