// The life of a call, as one pure function. Start here.
//
//   submit.ts    blocks, passes or asks for each call of a new round; lets a later caller join it
//   decide.ts    votes, edits, aborts, and an operator's resolution of an unknown outcome
//   claim.ts     the one place where a call starts
//   attempt.ts   how a started call ends
//   host-prompt.ts  an ask that a coding agent put in its own prompt
//   requests.ts  opening and closing requests, automatic reviews, and stopping a round
//   budgets.ts   a call's shares of its budgets; pauses.ts, an operator's pause
//   reminders.ts reminding and escalating a request that waits
//   sources.ts   what the thread remembers of its calls
//
// Nothing in this folder reads a clock, a store or a random source. Whatever is slow or asynchronous, such as judging
// a call, is done beforehand and arrives in the command. storage/rounds.ts loads the state and commits the result.

import type { PauseScope } from "../../core/agent-pause.js";
import { describePause } from "../../wording/pauses.js";
import { type AttemptCommand, interrupt, leave, renew, report, settle, verify } from "./attempt.js";
import { reconcileShares } from "./budgets.js";
import { type ClaimCommand, claim } from "./claim.js";
import { abort, type DecisionCommand, decide, reaskApprovals, resolve } from "./decide.js";
import { Draft, type Facts, type StepResult } from "./draft.js";
import { hostPrompt, type PromptCommand } from "./host-prompt.js";
import { unpause } from "./pauses.js";
import { sendDueReminders } from "./reminders.js";
import { cancelUnclaimed, expire, passToPerson, type ReviewCommand, remind, review, stopRound } from "./requests.js";
import { addPassagesOfCalls } from "./sources.js";
import { abandonedAt, dueAt, openRequestOf, type RoundState, statusOf } from "./state.js";
import { reattach, type SubmitCommand, submit, takeOver } from "./submit.js";

export type Command =
  | SubmitCommand
  | DecisionCommand
  | ClaimCommand
  | AttemptCommand
  | ReviewCommand
  | PromptCommand
  /** Only applies the deadlines. */
  | { type: "tick" }
  | { type: "remind" }
  | { type: "cancel"; reason?: string; by?: string }
  | { type: "unpause"; scope: PauseScope }
  | { type: "threadDeleted" }
  | { type: "backedUp" };

type Transition<Given> = (draft: Draft, command: Given) => void;

const TRANSITIONS: { [Type in Command["type"]]: Transition<Extract<Command, { type: Type }>> } = {
  submit,
  reattach,
  takeOver,
  review,
  remind,
  decide,
  abort,
  claim,
  renew,
  settle,
  report,
  hostPrompt,
  verify,
  resolve,
  leave,
  cancel,
  unpause,
  threadDeleted: endWithThread,
  backedUp: reaskApprovals,
  tick: () => {},
};

/**
 * Commands that run without applying overdue deadlines first. The first three prove that a lease's holder is alive, so
 * a lease that ran out unnoticed is not held against it. A backup must not expire what its original has not.
 */
const BEFORE_DEADLINES: ReadonlySet<Command["type"]> = new Set(["renew", "settle", "review", "backedUp"]);

/** Gives the next state, without changing this one. It throws a `HoldpointError` if it refuses the command. */
export function step(state: RoundState, command: Command, facts: Facts, now: number): StepResult {
  const draft = new Draft(state, facts, now);
  const due = dueAt(state);
  if (due !== undefined && due <= now && !BEFORE_DEADLINES.has(command.type)) {
    applyDeadlines(draft);
    draft.round.changedAt = Math.max(due, state.changedAt);
  }
  const eventsBefore = draft.events.length;
  (TRANSITIONS[command.type] as Transition<Command>)(draft, command);
  reconcileShares(draft, state.calls);
  addPassagesOfCalls(draft, state.calls);
  if (draft.round.paused && statusOf(draft.round) !== "pending") draft.round.paused = undefined;
  if (draft.events.length > eventsBefore) draft.round.changedAt = now;
  if (draft.events.length > 0) draft.round.version += 1;
  return { state: draft.round, events: draft.events, effects: draft.effects };
}

/** Applies every deadline that has passed. None of them approves a call. */
function applyDeadlines(draft: Draft): void {
  const { round, now } = draft;
  const passed = (time: number | undefined): boolean => time !== undefined && time <= now;

  for (const call of round.calls) {
    const lapsed = call.phase.status === "running" && passed(call.phase.leaseUntil);
    if (lapsed) interrupt(draft, call, "The process that was running it stopped responding.");
  }

  const request = openRequestOf(round);
  if (request && passed(request.expiresAt)) expire(draft, request);

  const uncollected = round.calls.filter(({ phase }) => phase.status === "ready" && passed(phase.claimBy));
  for (const call of uncollected) draft.end(call, { cause: "uncollected" });
  if (uncollected.length > 0) cancelUnclaimed(draft, { cause: "sibling_expired" });

  if (passed(abandonedAt(round))) stopRound(draft, { cause: "waiter_gone" });
  if (request && passed(request.reviewUntil)) passToPerson(draft, request);
  if (request?.status === "waiting") sendDueReminders(draft, request);
}

function cancel(draft: Draft, { reason, by }: { reason?: string; by?: string }): void {
  const { round } = draft;
  if (statusOf(round) !== "pending") return;
  stopRound(draft, { cause: "withdrawn", by, reason: reason ?? (round.paused && describePause(round.paused)) });
}

function endWithThread(draft: Draft): void {
  if (statusOf(draft.round) === "pending") stopRound(draft, { cause: "thread_deleted" });
  for (const call of draft.round.calls.filter(({ phase }) => phase.status === "running")) {
    draft.end(call, { cause: "interrupted", reason: "Its thread was deleted while it ran." });
  }
}
