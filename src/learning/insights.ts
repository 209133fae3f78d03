import type { Insights } from "../core/insights.js";
import { holdsSecret } from "../core/secrets.js";
import { programName } from "../footprint/program-name.js";
import { sees } from "../ledger/inbox/visibility.js";
import type { CallState, RoundState } from "../ledger/machine/state.js";
import { endingOf, lastRequestFor } from "../ledger/machine/state.js";
import { commandPrefixes } from "../policy/command-prefixes.js";
import type { Viewer } from "../store/audiences.js";
import type { Store } from "../store/store.js";
import { isoTime } from "../text/duration.js";
import { clip } from "../text/visible.js";
import { answerTo, asSubmitted } from "./past-calls.js";
import { pastRounds } from "./past-rounds.js";
import { Tally } from "./tally.js";

interface InsightsQuery {
  viewer: Viewer;
  /** Today is the last of them. */
  days: number;
  /** Minutes east of UTC, by which days begin. */
  utcOffset: number;
  /** Only this many of the newest rounds are read. */
  mostRounds?: number;
}

const DAY_MS = 86_400_000;
const WAITS_MS = [10_000, 60_000, 600_000, 3_600_000, DAY_MS, undefined];
const MAX_ASKERS = 8;

/** The tool, with the first program or host that asked. */
function labelOf({ run }: RoundState, { tool, assessment }: CallState): string {
  const part = assessment?.footprint?.parts[assessment.verdict.findings[0]?.part ?? -1];
  const asker = assessment?.footprint?.parts[part?.kind === "command" ? -1 : (part?.parent ?? -1)] ?? part;
  if (!asker || holdsSecret(asker.argument, tool.secrets)) return tool.name;
  if (asker.kind === "fetch") return `${tool.name}: ${asker.host}`;
  if (asker.kind !== "command" || typeof asker.words[0] !== "string") return tool.name;
  const prefixes = commandPrefixes(asker, run.cwd);
  return `${tool.name}: ${typeof prefixes === "string" ? programName(asker.words[0]) : prefixes.at(-1)?.join(" ")}`;
}

function medianOf(counts: Map<number, number>): number | undefined {
  let left = [...counts.values()].reduce((total, count) => total + count, 0) / 2;
  for (const [value, count] of [...counts].sort(([a], [b]) => a - b)) {
    left -= count;
    if (left <= 0) return value;
  }
  return undefined;
}

/** How often the calls that the viewer sees went to a person, and how they were answered. */
export async function insights(
  store: Store,
  { viewer, days: length, utcOffset, mostRounds = Infinity }: InsightsQuery,
): Promise<Insights> {
  const shift = utcOffset * 60_000;
  const dayOf = (time: number): number => Math.floor((time + shift) / DAY_MS);
  const first = dayOf(await store.read(async (tx) => tx.now)) - length + 1;
  const days = Array.from({ length }, (_, at) => ({
    date: isoTime((first + at) * DAY_MS).slice(0, 10),
    calls: 0,
    asked: 0,
  }));
  const totals = { calls: 0, asked: 0, approved: 0, edited: 0, refused: 0 };
  const waits = WAITS_MS.map((underMs) => ({ underMs, requests: 0 }));
  const rounded = new Map<number, number>();
  const askers = new Tally<{ count: number; refused: number }>();

  let [left, cutAt]: [number, string?] = [mostRounds];
  for await (const round of pastRounds(store, { since: first * DAY_MS - shift })) {
    if (left-- === 0) {
      cutAt = isoTime(round.createdAt);
      break;
    }
    const day = days[dayOf(round.createdAt) - first];
    if (!day) continue;
    const waited = new Map<string, number>();
    for (const call of round.calls.filter((each) => sees(viewer, round, each))) {
      for (const tally of [day, totals]) tally.calls += 1;
      const [request, past] = [lastRequestFor(round, call), answerTo(round, call)];
      if (!request || request.status === "reviewing" || past?.automatic) continue;
      for (const tally of [day, totals]) tally.asked += 1;
      const asker = askers.add(clip(labelOf(round, asSubmitted(call)), 80), { refused: 0 });
      if (!past) continue;
      // An edit that the next approver denied is a refusal.
      const { cause } = endingOf(call) ?? {};
      if (past.answer === "approved") totals.approved += 1;
      else if (past.answer === "edited" && cause !== "refused" && cause !== "aborted") {
        if (request.status === "decided") totals[call.edit ? "edited" : "approved"] += 1;
      } else for (const tally of [asker, totals]) tally.refused += 1;
      if (request.outcome?.by) waited.set(request.id, request.outcome.at - request.createdAt);
    }
    for (const ms of waited.values()) {
      const bucket = waits.find(({ underMs = Infinity }) => ms < underMs);
      if (bucket) bucket.requests += 1;
      const near = Number(ms.toPrecision(3));
      rounded.set(near, (rounded.get(near) ?? 0) + 1);
    }
  }
  const most = [...askers].sort(([, a], [, b]) => b.count - a.count).slice(0, MAX_ASKERS);
  return {
    ...totals,
    cutAt,
    days,
    waits,
    medianWaitMs: medianOf(rounded),
    askers: most.map(([label, { count, refused }]) => ({ label, asked: count, refused })),
  };
}
