// Every change to a round is: load it, gather facts, take a `step`, commit. No lock is held in between. If another
// writer got there first, the commit reports a conflict, and it is all done again.

import type { Pause } from "../../core/agent-pause.js";
import { HoldpointError, hasCode, notFound } from "../../core/errors.js";
import type { NewEvent } from "../../core/events.js";
import { newId } from "../../core/ids.js";
import { isName } from "../../core/names.js";
import type { Change } from "../../store/change.js";
import { SHARED } from "../../store/contents.js";
import { eventData } from "../../store/events.js";
import { type GrantRecord, grantRow } from "../../store/grants.js";
import { KEPT_MS, noticesOf } from "../../store/outbox.js";
import { allPauses } from "../../store/pauses.js";
import { overdueRounds, type RoundRows, roundWithId } from "../../store/rounds.js";
import type { ContentRow, RoundRow } from "../../store/rows.js";
import type { Session } from "../../store/store.js";
import type { Facts } from "../machine/draft.js";
import type { RoundState } from "../machine/state.js";
import { type Command, step } from "../machine/step.js";
import { measureStep } from "../measurements.js";
import { decode, encode, type StoredRound } from "./encoding.js";
import { changedIndexes, isListedTurn } from "./indexes.js";
import { passagesChange } from "./passages.js";
import { recentRounds } from "./recent-rounds.js";
import type { Roster } from "./roster.js";

/** A command, with the facts that it needs. */
export interface Plan {
  command: Command;
  grants?: GrantRecord[];
  roster?: Roster;
  totals?: Facts["totals"];
  /** Only for a submission: its runs, whether its thread is new, and its attachments. */
  runs?: Change["runs"];
  isNewThread?: boolean;
  contents?: ContentRow[];
}

/** Called with the round as it was loaded, and again after each conflict. It may throw to refuse. */
export type Planner = (round: RoundState, now: number) => Plan | Promise<Plan>;

/** Each conflict means that another writer has made progress, so this many in a row are a sign of a fault. */
const MAX_CONFLICTS = 1000;
/** How often whoever follows events looks for deadlines that have passed. */
export const SWEEP_EVERY_MS = 1000;
/** So that a backlog does not keep renewals and claims waiting behind it. */
const SWEPT_AT_ONCE = 64;

/** One at a time, so that a long listing holds only one round's contents. Those erased meanwhile are left out. */
export async function* decodeEach<Extra>(
  session: Session,
  { rows, now }: RoundRows<Extra>,
): AsyncGenerator<StoredRound & { row: RoundRow & Extra }> {
  for (const row of rows) {
    const stored = await decode(session, row, now);
    if (stored) yield { ...stored, row };
  }
}

export async function decodeFirst(session: Session, { rows, now }: RoundRows): Promise<StoredRound | undefined> {
  return rows[0] && decode(session, rows[0], now);
}

export async function findRound(session: Session, id: string): Promise<StoredRound | undefined> {
  return isName(id) ? decodeFirst(session, await roundWithId(session, id)) : undefined;
}

/** A round that is stored, or one that its first step will make. */
type Start = StoredRound | { state: RoundState; now: number };

interface Prepared {
  from: Start;
  plan: Plan;
  after: StoredRound;
  /** Absent if the step leaves everything as it was. */
  change?: Change;
  events?: NewEvent[];
}

/** Takes one step, and turns its result into the rows to commit. Writes nothing. */
function prepare(from: Start, plan: Plan, pauses: Pause[] = []): Prepared {
  const { command, grants = [], roster, totals, runs = [], isNewThread = false, contents: attachments = [] } = plan;
  const { now } = from;
  const before = "row" in from ? from : undefined;
  const facts = { seed: newId(), grants, roster: roster?.members ?? [], totals, pauses };
  const { state, events, effects } = step(from.state, command, facts, now);
  const { after, contents } = encode(state, before, now);
  const { row } = after;
  const deliveredChanged = row.delivered !== before?.row.delivered;
  const isSame = row.data === before?.row.data && !deliveredChanged && events.length === 0;
  if (before && isSame && !runs.some((run) => run.isNew)) return { from, plan, after: before };

  if (effects.policy)
    contents.push({ scope: SHARED, hash: state.policy as string, data: JSON.stringify(effects.policy) });
  const { calls, requests, audiences } = changedIndexes(before?.state, state);
  const awaited = state.paused === from.state.paused ? undefined : state.paused;
  const change: Change = {
    now,
    thread: { id: state.threadId, owner: state.run.owner, name: state.run.thread, isNew: isNewThread },
    runs,
    grantsUsed: effects.grantsUsed,
    accounts: roster?.version,
    totals: effects.totals && [...effects.totals.values()].sort((a, b) => (a.id < b.id ? -1 : 1)),
    unpaused: effects.unpaused,
    awaitedPause: awaited && { owner: awaited.owner ?? "", agent: awaited.agent ?? "" },
    passages: effects.passages && passagesChange(state.id, effects.passages),
    round: row,
    replaces: before?.row.revision,
    roundKey: state.key,
    isTurn: isListedTurn(state),
    deliveredChanged,
    contents: contents.concat(attachments),
    calls,
    requests,
    audiences,
    grantsMade: effects.grantsMade.map(grantRow),
    grantsRevoked: effects.grantsRevoked,
    events: events.map(eventData),
    notices: noticesOf(state.run, state.gate, events),
    destinationsSince: now - KEPT_MS,
  };
  return { from, plan, after, change, events };
}

async function commit(
  session: Session,
  { from, plan, after, change, events }: Prepared,
  pausesRead = false,
): Promise<RoundState | undefined> {
  // Cached first, since a listener may act on the commit's events before it resolves. If the commit fails, no row has
  // this state's random revision, so a step that starts from it can only conflict.
  recentRounds(session).cache(after);
  if (change && !(await session.commit(change))) {
    // Pauses are rare, so a step is first taken as if there were none, and they are read only if its commit fails.
    const pauses = change.unpaused && !pausesRead ? await allPauses(session) : [];
    return pauses.length > 0 ? commit(session, prepare(from, plan, pauses), true) : undefined;
  }
  if (events) measureStep(session, after.state, events);
  return after.state;
}

/** Takes one step and commits it. Gives the new state, or undefined on a conflict. */
export async function commitStep(session: Session, from: Start, plan: Plan): Promise<RoundState | undefined> {
  return commit(session, prepare(from, plan));
}

/** Repeats an attempt until it does not end in a conflict. */
export async function untilCommitted<Result>(attempt: () => Promise<Result | undefined>): Promise<Result> {
  for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
    const result = await attempt();
    if (result !== undefined) return result;
  }
  throw new HoldpointError(
    "store_unavailable",
    `A change conflicted with others ${MAX_CONFLICTS} times. Try it again.`,
  );
}

/** Gives the round as it was committed. It may be given as just loaded, which saves reading it again. */
export function changeRound(
  session: Session,
  round: string | StoredRound,
  plan: Command | Planner,
  missing?: () => Error,
): Promise<RoundState> {
  const recent = recentRounds(session);
  const [id, loaded] = typeof round === "string" ? [round] : [round.row.id, round];
  const prepareFrom = async (stored: StoredRound): Promise<Prepared> =>
    prepare(stored, typeof plan === "function" ? await plan(stored.state, stored.now) : { command: plan });
  const loadAndCommit = async (): Promise<RoundState | undefined> => {
    const stored = await findRound(session, id);
    if (!stored) throw missing?.() ?? notFound("round", id);
    return commit(session, await prepareFrom(stored));
  };
  const commitWithoutLoading = async (): Promise<RoundState | undefined> => {
    if (loaded) return commit(session, await prepareFrom(loaded));
    const [last, now] = [recent.lastWritten(id), session.clock?.()];
    if (!last || now === undefined) return undefined;
    // Only a commit can show that this state is current, so a refusal or a step that changes nothing does not count.
    const prepared = await prepareFrom({ ...last, now }).catch(() => undefined);
    return prepared?.change && commit(session, prepared);
  };
  return recent.serialise(id, async () => (await commitWithoutLoading()) ?? untilCommitted(loadAndCommit));
}

/** For `catch`, where the round may have been pruned or erased meanwhile. */
export function ignoreNotFound(error: unknown): undefined {
  if (!hasCode(error, "not_found")) throw error;
}

/** Applies every deadline that has passed in the store. Whoever lists rounds, requests or events does this first. */
export async function sweep(session: Session): Promise<void> {
  const overdue = await overdueRounds(session);
  for (let start = 0; start < overdue.length; start += SWEPT_AT_ONCE) {
    const some = overdue.slice(start, start + SWEPT_AT_ONCE);
    await Promise.all(some.map((id) => changeRound(session, id, { type: "tick" }).catch(ignoreNotFound)));
  }
}
