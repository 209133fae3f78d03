import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Caller } from "../accounts/caller.js";
import type { DestinationHealth } from "../core/notice.js";
import { destinationHealth } from "../delivery/health.js";
import { DECISION_BUCKETS, type LedgerService, type Meter } from "../ledger/service.js";

export const METRICS_TYPE: string = Registry.PROMETHEUS_CONTENT_TYPE;

function gauge(registry: Registry, name: string, help: string): Gauge {
  return new Gauge({ name, help, registers: [registry] });
}

const OF_DESTINATIONS: [name: string, help: string, read: (health: DestinationHealth) => number][] = [
  ["holdpoint_notices_waiting", "Notices not yet sent.", ({ waiting }) => waiting],
  ["holdpoint_notices_retrying", "Waiting notices that have failed.", ({ retrying }) => retrying],
  ["holdpoint_oldest_notice_seconds", "Age of the oldest waiting notice.", ({ oldestMs }) => oldestMs / 1000],
  ["holdpoint_notice_failures_total", "Attempts that failed.", ({ failures }) => failures],
  ["holdpoint_notices_abandoned_total", "Notices that were given up.", ({ abandoned }) => abandoned],
  ["holdpoint_destination_disabled", "1 if it answered 410.", ({ disabled }) => Number(disabled)],
  ["holdpoint_destination_disconnected", "1 if no server receives its clicks.", (each) => (each.disconnected ? 1 : 0)],
  ["holdpoint_destination_served", "1 if a running server has it in its settings.", ({ served }) => Number(served)],
];

/** These come from the store, so every server gives the same. */
function addDestinations(registry: Registry, destinations: DestinationHealth[]): void {
  for (const [name, help, read] of OF_DESTINATIONS) {
    const settings = { name, help, labelNames: ["destination"], registers: [registry] };
    const metric = name.endsWith("_total") ? new Counter(settings) : new Gauge(settings);
    for (const health of destinations) metric.labels(health.name).inc(read(health));
  }
}

/** One server's figures. Only a rule's label can hold what a caller chose, and the ledger bounds those. */
export class Metrics implements Meter {
  readonly #registry = new Registry();
  readonly #responses = new Counter({
    name: "holdpoint_http_responses_total",
    help: "Responses, by route and status.",
    labelNames: ["route", "status"],
    registers: [this.#registry],
  });
  readonly #durations = new Histogram({
    name: "holdpoint_http_duration_seconds",
    help: "Time until a response starts, waiting included.",
    labelNames: ["route"],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 60],
    registers: [this.#registry],
  });
  readonly #verdicts = new Counter({
    name: "holdpoint_verdicts_total",
    help: "Calls judged, by level and rule.",
    labelNames: ["level", "rule"],
    registers: [this.#registry],
  });
  readonly #decisions = new Histogram({
    name: "holdpoint_decision_seconds",
    help: "Time from a request until it is decided.",
    labelNames: ["outcome"],
    buckets: DECISION_BUCKETS,
    registers: [this.#registry],
  });
  readonly #memory = gauge(this.#registry, "process_resident_memory_bytes", "Resident memory.");
  readonly #processor = new Counter({
    name: "process_cpu_seconds_total",
    help: "Processor time, user and system.",
    registers: [this.#registry],
  });
  readonly waiters = gauge(this.#registry, "holdpoint_waiters", "Long polls and event streams that are waiting.");

  verdict(labels: { level: string; rule: string }): void {
    this.#verdicts.inc(labels);
  }

  decision(labels: { outcome: string }, seconds: number): void {
    this.#decisions.observe(labels, seconds);
  }

  responded(route: string, status: number, ms: number): void {
    this.#responses.inc({ route, status });
    this.#durations.observe({ route }, ms / 1000);
  }

  /** The backlog is counted as the caller sees it. The server's own figures are for monitors. */
  async render(ledger: LedgerService, caller: Caller): Promise<string> {
    const { openRequests, oldestMs, unknownCalls } = await ledger.listings(caller).backlog();
    const seen = new Registry();
    gauge(seen, "holdpoint_requests_open", "Requests that wait for a decision.").set(openRequests);
    gauge(seen, "holdpoint_oldest_request_seconds", "Age of the oldest open request's round.").set(oldestMs / 1000);
    gauge(seen, "holdpoint_calls_unknown", "Calls whose outcome somebody must resolve.").set(unknownCalls);
    if (caller.kind !== "monitor") return seen.metrics();

    addDestinations(seen, await destinationHealth(ledger.store));
    const { user, system } = process.cpuUsage();
    this.#processor.reset();
    this.#processor.inc((user + system) / 1e6);
    this.#memory.set(process.memoryUsage.rss());
    return Registry.merge([seen, this.#registry]).metrics();
  }
}
