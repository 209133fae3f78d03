import type { ApprovalRequest } from "../core/request.js";
import type { DeferralCause, Reviewer } from "../core/review.js";
import type { RoundState } from "../ledger/machine/state.js";
import { requestViewWithMessages } from "../ledger/views/card.js";
import type { Store } from "../store/store.js";
import { answerTo, asSubmitted, isIn, type Period } from "./past-calls.js";
import { pastRounds } from "./past-rounds.js";

export interface Score {
  model: string;
  /** Requests that people approved whole and unedited, and how many of them the model approves. */
  approved: number;
  saved: number;
  /** Requests in which people denied, edited or aborted something, and those of them that the model approves. */
  refused: number;
  wronglyApproved: { request: string; tools: string[] }[];
  /** Of the refused ones, those on which the model gave a verdict. */
  refusedAndJudged: number;
  deferrals: Record<DeferralCause, number>;
  usage: { inputTokens: number; outputTokens: number };
}

const AT_ONCE = 4;

/** Whether people approved it as it stood. Undefined unless it could go to a reviewer, and people answered it. */
function wasApproved(round: RoundState): boolean | undefined {
  const [request, askedAgain] = round.requests;
  const calls = round.calls.filter(({ id }) => request?.calls.includes(id));
  const answers = calls.map((call) => answerTo(round, call));
  if (askedAgain || calls.some(({ requirements }) => requirements.length > 0)) return undefined;
  if (answers.length === 0 || answers.some((past) => !past || past.automatic)) return undefined;
  return answers.every((past) => past?.answer === "approved");
}

async function* answered(store: Store, query: Period & { last: number }): AsyncGenerator<[ApprovalRequest, boolean]> {
  let left = query.last;
  for await (const round of pastRounds(store, { since: query.since, asked: true })) {
    const [request] = round.requests;
    const approved = isIn(query, round) ? wasApproved(round) : undefined;
    if (!request || approved === undefined) continue;
    // As it first stood, with no trace of its answer.
    const calls = round.calls.map((call) => ({
      ...asSubmitted(call),
      votes: [],
      phase: { status: "waiting" } as const,
    }));
    const unanswered = { ...request, outcome: undefined, note: undefined };
    yield [await requestViewWithMessages(store, { ...round, calls }, unanswered), approved];
    if (--left === 0) return;
  }
}

/** Has a reviewer look at the latest requests that people answered, and compares. It changes nothing. */
export async function evaluate(store: Store, reviewer: Reviewer, query: Period & { last: number }): Promise<Score> {
  const score: Score = {
    model: reviewer.model,
    approved: 0,
    saved: 0,
    refused: 0,
    wronglyApproved: [],
    refusedAndJudged: 0,
    deferrals: { asked: 0, unavailable: 0, invalid_response: 0, data_unavailable: 0 },
    usage: { inputTokens: 0, outputTokens: 0 },
  };
  const requests = answered(store, query);
  const work = async (): Promise<void> => {
    for await (const [request, approved] of requests) {
      const review = await reviewer.review(request, { signal: new AbortController().signal });
      score[approved ? "approved" : "refused"] += 1;
      score.usage.inputTokens += review.usage?.inputTokens ?? 0;
      score.usage.outputTokens += review.usage?.outputTokens ?? 0;
      if (!approved && (review.verdict === "approve" || review.cause === "asked")) score.refusedAndJudged += 1;
      if (review.verdict === "defer") score.deferrals[review.cause] += 1;
      else if (approved) score.saved += 1;
      else score.wronglyApproved.push({ request: request.id, tools: request.calls.map(({ tool }) => tool) });
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return score;
}
