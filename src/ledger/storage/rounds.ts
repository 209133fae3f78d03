// Every change to a round is: load it, gather facts, take a `step`, commit. No lock is held in between. If another
// writer got there first, the commit reports a conflict, and it is all done again.
import { HoldpointError, hasCode, notFound } from "../../core/errors.js";
import { newId } from "../../core/ids.js";
import { isName } from "../../core/names.js";
import type { Change } from "../../store/change.js";
import { type ContentRow, SHARED } from "../../store/contents.js";
import { eventData } from "../../store/events.js";
import { type GrantRecord, grantRow } from "../../store/grants.js";
import { KEPT_MS, noticesOf } from "../../store/outbox.js";
import { overdueRounds, type RoundRow, type RoundRows, roundWithId } from "../../store/rounds.js";
import type { Session } from "../../store/store.js";
import type { RoundState } from "../machine/state.js";
import { type Command, step } from "../machine/step.js";
import { decode, encode, type StoredRound } from "./encoding.js";
import { changedIndexes } from "./indexes.js";
import type { Roster } from "./roster.js";

/** A command, with the facts that it needs. */
export interface Plan {
  command: Command;
  grants?: GrantRecord[];
  roster?: Roster;
  /** Only for a submission: its runs, whether its thread is new, and its attachments. */
  runs?: Change["runs"];
  isNewThread?: boolean;
  contents?: ContentRow[];
}

/** Called with the round as it was loaded, and again after each conflict. It may throw to refuse. */
export type Planner = (round: RoundState) => Plan | Promise<Plan>;

/** Each conflict means that another writer has got on, so this many are a sign of a fault. */
const MOST_CONFLICTS = 1000;
/** How often whoever follows events looks for deadlines that have passed. */
export const SWEEP_EVERY_MS = 1000;
/** So that a backlog does not keep renewals and claims waiting behind it. */
const SWEPT_AT_ONCE = 64;

/** By round, this process's newest change that is under way. Changes take turns, so that they do not conflict. */
const underWay = new WeakMap<Session, Map<string, Promise<RoundState | undefined>>>();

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

/** Takes one step and commits it. Gives the new state, or undefined on a conflict. `before` is absent for a new round. */
export async function commitStep(
  session: Session,
  from: StoredRound | { state: RoundState; now: number },
  { command, grants = [], roster, runs = [], isNewThread = false, contents: attachments = [] }: Plan,
): Promise<RoundState | undefined> {
  const { now } = from;
  const before = "row" in from ? from : undefined;
  const facts = { seed: newId(), grants, roster: roster?.members ?? [] };
  const { state, events, effects } = step(from.state, command, facts, now);
  const { row, contents } = encode(state, before);
  const deliveredChanged = row.delivered !== before?.row.delivered;
  if (row.data === before?.row.data && !deliveredChanged && events.length === 0 && !runs.some((run) => run.isNew))
    return state;

  if (effects.policy)
    contents.push({ scope: SHARED, hash: state.policy as string, data: JSON.stringify(effects.policy) });
  const committed = await session.commit({
    now,
    thread: { id: state.threadId, owner: state.run.owner, name: state.run.thread, isNew: isNewThread },
    runs,
    grantsUsed: effects.grantsUsed,
    accounts: roster?.version,
    round: row,
    roundKey: state.key,
    deliveredChanged,
    contents: contents.concat(attachments),
    grantsMade: effects.grantsMade.map(grantRow),
    grantsRevoked: effects.grantsRevoked,
    events: events.map(eventData),
    notices: noticesOf(state.run, state.gate, events),
    destinationsSince: now - KEPT_MS,
    ...changedIndexes(before?.state, state),
  });
  if (!committed) return undefined;
  // What leaves here comes from the stored JSON, and shares nothing with the objects that a caller gave.
  const stored = await decode(session, row, now);
  if (!stored) throw notFound("round", state.id);
  return stored.state;
}

/** Repeats an attempt until it does not end in a conflict. */
export async function untilCommitted<Result>(attempt: () => Promise<Result | undefined>): Promise<Result> {
  for (let conflicts = 0; conflicts < MOST_CONFLICTS; conflicts++) {
    const result = await attempt();
    if (result !== undefined) return result;
  }
  throw new HoldpointError(
    "store_unavailable",
    `A change conflicted with others ${MOST_CONFLICTS} times. Try it again.`,
  );
}

/** Gives the round as it was committed. It may be given as just loaded, which saves reading it again. */
export function changeRound(
  session: Session,
  round: string | StoredRound,
  plan: Command | Planner,
  missing?: () => Error,
): Promise<RoundState> {
  const id = typeof round === "string" ? round : round.row.id;
  const changes = underWay.get(session) ?? new Map<string, Promise<RoundState | undefined>>();
  underWay.set(session, changes);
  const ahead = changes.get(id);
  let loaded = typeof round === "string" || ahead ? undefined : round;
  const attempt = async (): Promise<RoundState | undefined> => {
    const stored = loaded ?? (await findRound(session, id));
    loaded = undefined;
    if (!stored) throw missing?.() ?? notFound("round", id);
    return commitStep(session, stored, typeof plan === "function" ? await plan(stored.state) : { command: plan });
  };
  const changing = ahead ? ahead.then(() => untilCommitted(attempt)) : untilCommitted(attempt);
  const done = (state?: RoundState): RoundState | undefined => {
    if (changes.get(id) === settled) changes.delete(id);
    return state;
  };
  const settled = changing.then(done, () => done());
  changes.set(id, settled);
  return changing;
}

/** The state that this process is committing for the round, if it is. A waiter takes it, and need not read the store. */
export function stateBeingCommitted(session: Session, id: string): Promise<RoundState | undefined> | undefined {
  return underWay.get(session)?.get(id);
}

export function unlessGone(error: unknown): undefined {
  if (!hasCode(error, "not_found")) throw error;
}

/** Notices every deadline and dead lease in the store. Whoever lists rounds, requests or events does this first. */
export async function sweep(session: Session): Promise<void> {
  const overdue = await overdueRounds(session);
  for (let start = 0; start < overdue.length; start += SWEPT_AT_ONCE) {
    const some = overdue.slice(start, start + SWEPT_AT_ONCE);
    await Promise.all(some.map((id) => changeRound(session, id, { type: "tick" }).catch(unlessGone)));
  }
}
