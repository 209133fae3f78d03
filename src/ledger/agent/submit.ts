// Starts a round, or finds the one that a submission repeats: by its key, or for a caller without ids, by its calls.

import { setImmediate } from "node:timers/promises";
import { HoldpointError } from "../../core/errors.js";
import { keyedDigest } from "../../core/fingerprint.js";
import { newCallId, newId, newRoundId } from "../../core/ids.js";
import type { RoundView, RunLink, Submission } from "../../core/ledger.js";
import { weighed, withOverruns } from "../../policy/budgets.js";
import { sleep } from "../../runtime/signals.js";
import type { Change } from "../../store/change.js";
import { handleOf, undeliveredRounds } from "../../store/rounds.js";
import { loadThreadFacts, type RunRecord, type ThreadFacts } from "../../store/threads.js";
import type { LedgerContext } from "../context.js";
import { assess, currentRules, type Judgement, type Rules } from "../judge.js";
import { holdsClaim } from "../machine/claim.js";
import type { Facts } from "../machine/draft.js";
import { grantLookups } from "../machine/grants.js";
import { userWords } from "../machine/sources.js";
import { type Assessment, openRequestOf, type RoundState } from "../machine/state.js";
import { givenArgs, isOrphan } from "../machine/submit.js";
import { checkpointContent, loadCheckpoint, messageContents } from "../storage/attachments.js";
import { judgeInThread, passageLoader } from "../storage/passages.js";
import { commitStep, decodeEach, findRound, untilCommitted } from "../storage/rounds.js";
import { loadTotals } from "../storage/totals.js";
import { roundView } from "../views/round-view.js";
import { recordPolicy } from "./policy-changes.js";
import { requireRoomForRequest } from "./request-limit.js";

const CHECK_AGAIN_MS = 100;
/** A renewal that arrives this soon after the retry may have been sent before its caller went. */
const IN_FLIGHT_MS = 250;
/** After judging for this long, it yields to the event loop. */
const SLICE_MS = 10;

/** A submission's calls, as judged for one chain of runs. */
interface Judged {
  lineage: RunLink[];
  rules: Rules;
  judgements: (Judgement | undefined)[];
}

/** What one call of `submit` keeps between its tries. */
interface Progress {
  judged: Judged;
  /** The ids of the rounds that it has tried to make. A try whose reply was lost may have been committed. */
  made: string[];
  /** By round, when this caller first saw it, and its waiter's lease about then. */
  leases: Map<string, { since: number; lease: string }>;
}

interface Runs {
  lineage: RunLink[];
  runCancelled: boolean;
  rows: Change["runs"];
}

export async function submit(context: LedgerContext, submission: Submission): Promise<RoundView> {
  const judged = await judgeCalls(context, submission, submission.run.lineage);
  const progress: Progress = { judged, made: [], leases: new Map() };
  for (;;) {
    const round = await untilCommitted(() => trySubmit(context, submission, progress));
    if (round !== "undecided") return replyTo(context, submission, round, progress);
    await sleep(CHECK_AGAIN_MS);
  }
}

async function replyTo(
  context: LedgerContext,
  given: Submission,
  round: RoundState,
  progress: Progress,
): Promise<RoundView> {
  const [isNew, request, [first]] = [progress.made.includes(round.id), openRequestOf(round), round.calls];
  if (isNew && request?.status === "reviewing")
    context.reviews?.start(round.id, request.id, progress.judged.rules.policy);
  const view = roundView(round);
  view.state = isNew ? given.state : await loadCheckpoint(context.store, round);
  if (given.claim && first && holdsClaim(first, given.claim)) view.claimed = first.id;
  return view;
}

async function judgeCalls(context: LedgerContext, submission: Submission, lineage: RunLink[]): Promise<Judged> {
  const run = { ...submission.run, lineage };
  const rules = await currentRules(context, run);
  const judgements: Judged["judgements"] = [];
  const loadThreadPassages = passageLoader(context.store, run, () => userWords(run, submission.messages));
  let sliceStart = performance.now();
  for (const call of submission.calls) {
    if (performance.now() - sliceStart > SLICE_MS) sliceStart = await setImmediate().then(() => performance.now());
    judgements.push(
      call.parsed
        ? await judgeInThread(loadThreadPassages, (thread) => assess(context.store, rules, run, call, thread))
        : undefined,
    );
  }
  return { lineage, rules, judgements };
}

/** A run that comes back under another mode keeps the mode that it started with, and the other can only tighten it. */
function runsOf(given: RunLink[], stored: ThreadFacts["runs"]): Runs {
  const known = new Map(stored);
  const lineage: RunLink[] = [];
  let runCancelled = false;
  for (const link of given) {
    const data = known.get(link.id) ?? JSON.stringify({ mode: link.mode, cancelled: false } satisfies RunRecord);
    known.set(link.id, data);
    const { mode, cancelled } = JSON.parse(data) as RunRecord;
    runCancelled ||= cancelled;
    lineage.push(mode === link.mode ? link : { ...link, mode });
    if (link.mode && link.mode !== mode) lineage.push({ id: link.id, mode: link.mode });
  }
  return { lineage, runCancelled, rows: [...known].map(([id, data]) => ({ id, data, isNew: !stored.has(id) })) };
}

/** Undefined on a conflict. "undecided": an identical round's caller may or may not have gone. */
async function trySubmit(
  context: LedgerContext,
  submission: Submission,
  progress: Progress,
): Promise<RoundState | "undecided" | undefined> {
  const { store } = context;
  const { run, key, rejoin } = submission;
  const facts = await loadThreadFacts(store, run, {
    runs: run.lineage.map(({ id }) => id),
    handle: handleOf(submission),
    key,
    lookups: progress.judged.judgements.flatMap((judgement) => (judgement ? grantLookups(judgement) : [])),
  });
  const runs = runsOf(run.lineage, facts.runs);
  if (facts.earlier) {
    const earlier = await findRound(store, facts.earlier);
    const command = { type: "reattach", submission, runCancelled: runs.runCancelled } as const;
    return earlier && commitStep(store, earlier, { command, runs: runs.rows });
  }
  if (facts.keyIsUsed) {
    const message = `The round with the key "${key}" was finished and has been pruned, so it cannot be replayed.`;
    throw new HoldpointError("round_conflict", message, { details: { pruned: true } });
  }
  const identity = rejoin && key === undefined ? identityOf(submission, store.key) : undefined;
  if (identity && facts.threadId) {
    const orphan = await takeOverOrphan(context, submission, { threadId: facts.threadId, identity }, runs, progress);
    if (orphan !== "none") return orphan;
  }

  if (runs.runCancelled)
    throw new HoldpointError("run_cancelled", "This run was cancelled, so it takes no new rounds.");
  const modesOf = (lineage: RunLink[]): string => lineage.map(({ mode }) => mode).join();
  if (modesOf(runs.lineage) === modesOf(progress.judged.lineage)) {
    return makeRound(context, submission, { facts, runs, identity }, progress);
  }
  progress.judged = await judgeCalls(context, submission, runs.lineage);
  return undefined;
}

function mayAsk({ verdict, charges = [] }: Assessment, totals: Facts["totals"]): boolean {
  const weighedCharges = charges.map((charge) => weighed(charge, (id) => totals?.get(id)?.used ?? 0n));
  return ["ask", "require"].includes(withOverruns(verdict, weighedCharges).level);
}

async function makeRound(
  context: LedgerContext,
  submission: Submission,
  { facts, runs, identity }: { facts: ThreadFacts; runs: Runs; identity: string | undefined },
  { judged, made }: Progress,
): Promise<RoundState | undefined> {
  const { gate, operation, key, attached = false, claim } = submission;
  const { now, threadId = newId(), grants } = facts;
  const { lineage, rules, judgements } = judged;
  const assessments = judgements.flatMap((each) => each?.assessment ?? []);
  const totals = await loadTotals(context.store, assessments, { owner: submission.run.owner, now });
  if (assessments.some((each) => mayAsk(each, totals))) await requireRoomForRequest(context);
  const policy = await recordPolicy(context, rules.policy, gate);
  const id = newRoundId(now);
  made.push(id);
  const contents = messageContents(threadId, submission.messages ?? []);
  const state: RoundState = {
    id,
    threadId,
    gate,
    operation,
    key,
    turn: submission.turn,
    identity,
    version: 0,
    createdAt: now,
    changedAt: now,
    run: { ...submission.run, lineage },
    runIds: lineage.map((link) => link.id),
    agentKey: context.agent?.name,
    traceparent: submission.traceparent,
    messages: contents[0]?.hash,
    hasCheckpoint: submission.state !== undefined,
    attached,
    waiter: attached || identity ? { id: operation, until: now + submission.leaseMs } : undefined,
    stopped: false,
    delivered: false,
    requests: [],
    calls: [],
  };
  if (submission.state !== undefined) contents.push(checkpointContent(id, submission.state));
  const calls = submission.calls.map((submitted, i) => ({
    id: newCallId(id, i),
    submitted,
    judgement: judgements[i],
    policy,
  }));
  const reviewLeaseMs = context.reviews?.wanted(rules.policy) ? context.reviews.leaseMs : undefined;
  const words = assessments.some(({ label }) => label) ? userWords(state.run, submission.messages) : undefined;
  const command = { type: "submit", calls, words, rules, reviewLeaseMs, claim } as const;
  const isNewThread = facts.threadId === undefined;
  return commitStep(context.store, { state, now }, { command, grants, totals, runs: runs.rows, isNewThread, contents });
}

function identityOf({ gate, calls, run }: Submission, storeKey: string): string {
  const content = calls.map((call) => [call.tool.name.toWellFormed(), givenArgs(call)]);
  const modes = run.lineage.map((link) => link.mode ?? null);
  return keyedDigest([gate, content, run.cwd, run.permissions, modes, run.unattended], storeKey);
}

/**
 * Callers without ids time out and retry. A retry takes over its earlier round, but two at once are two calls. A lease
 * that has not run out proves nothing, since its holder may have been killed a moment ago: the answer is "undecided"
 * until it is either renewed or over.
 */
async function takeOverOrphan(
  { store, limits }: LedgerContext,
  submission: Submission,
  filter: { threadId: string; identity: string },
  { runCancelled, rows }: Runs,
  { leases }: Progress,
): Promise<RoundState | "undecided" | "none" | undefined> {
  let undecided = false;
  for await (const stored of decodeEach(store, await undeliveredRounds(store, filter))) {
    const { state, now } = stored;
    if (isOrphan(state, submission.operation, now)) {
      const command = { type: "takeOver", submission, runCancelled, uncollectedMs: limits.uncollectedMs } as const;
      const taken = await commitStep(store, stored, { command, runs: rows });
      // If the step marked the round delivered, its results were too old to take over.
      if (!taken?.delivered) return taken;
      continue;
    }
    const lease = `${state.waiter?.id} ${state.waiter?.until}`;
    const { since } = leases.get(state.id) ?? { since: now };
    if (now - since < IN_FLIGHT_MS) leases.set(state.id, { since, lease });
    undecided ||= leases.get(state.id)?.lease === lease;
  }
  return undecided ? "undecided" : "none";
}
