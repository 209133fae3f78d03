// Reads the totals that a step is about to weigh calls against. A call that no budget selects costs nothing here.

import { roundIdIn } from "../../core/ids.js";
import { maskSecrets, scrubText } from "../../core/secrets.js";
import { toMillionths } from "../../policy/budgets.js";
import { loadTotalUsage, newestShares } from "../../store/budgets.js";
import type { Session } from "../../store/store.js";
import { formatDuration } from "../../text/duration.js";
import { clip } from "../../text/visible.js";
import type { Facts, TotalFacts } from "../machine/draft.js";
import { type Assessment, argsOf, type CallState, endingOf, type RoundState } from "../machine/state.js";
import { secretsOf } from "../secrets.js";
import { findRound } from "./rounds.js";

const MAX_CALLS_SHOWN = 5;
const MAX_QUOTED_CHARACTERS = 1000;

export interface Spender {
  round: RoundState;
  call: CallState;
  /** In millionths. */
  amount: string;
}

/** The newest calls that hold a share of the total, as far as they are still stored. */
export async function spendersOf(session: Session, total: string, now: number): Promise<Spender[]> {
  const spenders: Spender[] = [];
  for (const { call_id, amount } of await newestShares(session, total, now, MAX_CALLS_SHOWN)) {
    const round = (await findRound(session, roundIdIn(call_id)))?.state;
    const call = round?.calls.find(({ id }) => id === call_id);
    if (round && call) spenders.push({ round, call, amount });
  }
  return spenders;
}

function describeEarlier({ round, call }: Spender, now: number): string {
  const quote = (value: unknown): string =>
    clip(scrubText(JSON.stringify(value), secretsOf(call)), MAX_QUOTED_CHARACTERS);
  // Quoting an untrusted result would bring its text into a thread that `thread.untrusted` does not mark.
  const output = call.label === "untrusted" ? undefined : endingOf(call)?.output;
  const made = `${call.tool.name} ${quote(maskSecrets(argsOf(call), call.tool.secrets))}, made ${formatDuration(now - round.createdAt)} ago`;
  return `An earlier call counts against it: ${made}. Its status is ${call.phase.status}.${output === undefined ? "" : ` Its result: ${quote(output)}`}`;
}

/** `calls` are the ids of the stored calls that may hold shares already. */
export async function loadTotals(
  session: Session,
  assessments: (Assessment | undefined)[],
  { owner, calls = [], now }: { owner: string; calls?: string[]; now: number },
): Promise<Facts["totals"]> {
  const charges = assessments.flatMap((assessment) => assessment?.charges ?? []);
  const ids = [...new Set(charges.flatMap(({ share }) => share?.total ?? []))];
  if (ids.length === 0) return undefined;
  const totals: Map<string, TotalFacts> = await loadTotalUsage(session, ids, calls, now);
  for (const [id, facts] of totals) {
    const own = charges.filter(({ share }) => share?.total === id);
    const wanted = own.reduce((sum, { share }) => sum + BigInt(share?.amount ?? 0), facts.used);
    const held = [...facts.shares.values()].reduce((sum, amount) => sum + amount, 0n);
    if (own.every(({ max }) => wanted - held <= toMillionths(max))) continue;
    const earlier = (await spendersOf(session, id, now)).find(
      ({ round, call }) => round.run.owner === owner && !calls.includes(call.id),
    );
    facts.earlier = earlier && describeEarlier(earlier, now);
  }
  return totals;
}
