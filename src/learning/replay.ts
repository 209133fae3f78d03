import { isoTime } from "../core/duration.js";
import type { JsonObject } from "../core/json.js";
import { LEVELS, type Level } from "../core/policy.js";
import { maskSecrets } from "../core/secrets.js";
import type { Policy } from "../policy/policy.js";
import type { Store } from "../store/store.js";
import { answerTo, asSubmitted, isIn, judgeAgain, type PastAnswer, type Period } from "./past-calls.js";
import { pastRounds } from "./past-rounds.js";

export interface Change {
  call: string;
  at: string;
  tool: string;
  args: JsonObject;
  from: Level;
  to: Level;
  /** What gives the new verdict. */
  rule: string;
  /** What a person said at the time. */
  answer?: PastAnswer["answer"];
}

export interface Replay {
  calls: number;
  changed: number;
  /** Calls that a person denied, edited or aborted, and that would now run unasked. */
  refusedNowAllowed: number;
  totals: { from: Level; to: Level; calls: number }[];
  /** Those refused calls first, then the rest. Each newest first. */
  changes: Change[];
}

/** Compares each past verdict with this policy's. It lists at most `limit` changes, and counts all. */
export async function replay(store: Store, policy: Policy, query: Period & { limit: number }): Promise<Replay> {
  const totals = LEVELS.flatMap((from) => LEVELS.map((to) => ({ from, to, calls: 0 })));
  const counts = { calls: 0, changed: 0, refusedNowAllowed: 0 };
  const [alarming, others]: [Change[], Change[]] = [[], []];
  for await (const round of pastRounds(store, { since: query.since })) {
    for (const call of isIn(query, round) ? round.calls : []) {
      const { assessment, input, tool } = asSubmitted(call);
      if (!assessment) continue;
      counts.calls += 1;
      const from = assessment.verdict.level;
      const { level: to, findings } = (await judgeAgain(store, policy, round, call)).assessment.verdict;
      if (from === to) continue;
      counts.changed += 1;
      for (const total of totals) if (total.from === from && total.to === to) total.calls += 1;

      const said = answerTo(round, call);
      const answer = said?.automatic ? undefined : said?.answer;
      const isAlarming = to === "allow" && answer !== undefined && answer !== "approved";
      if (isAlarming) counts.refusedNowAllowed += 1;
      const list = isAlarming ? alarming : others;
      if (list.length >= query.limit) continue;
      const about = { call: call.id, at: isoTime(round.createdAt), tool: tool.name };
      list.push({
        ...about,
        args: maskSecrets(input.args, tool.secrets),
        from,
        to,
        rule: findings[0]?.rule ?? "",
        answer,
      });
    }
  }
  const changes = [...alarming, ...others].slice(0, query.limit);
  return { ...counts, totals: totals.filter(({ calls }) => calls > 0), changes };
}
