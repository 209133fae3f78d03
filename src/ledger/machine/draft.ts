import { hash } from "node:crypto";
import type { Pause } from "../../core/agent-pause.js";
import { type Ending, STATUS_OF } from "../../core/ending.js";
import type { Grounds, NewEvent, OfCall } from "../../core/events.js";
import type { PolicySource } from "../../core/policy.js";
import { canMove } from "../../core/states.js";
import type { Passage } from "../../policy/passages.js";
import type { TotalUsage } from "../../store/budgets.js";
import type { GrantRecord } from "../../store/grants.js";
import type { TotalChange } from "../../store/rows.js";
import { type CallState, lastRequestFor, type Phase, type RoundState } from "./state.js";
import type { Member } from "./votes.js";

/** What a step needs to know from outside its round. The commit checks that those which it used still hold. */
export interface Facts {
  /** Random. New ids are derived from it. */
  seed: string;
  /** The grants that might cover the command's calls, or that it might revoke. */
  grants: GrantRecord[];
  /** The accounts. Empty where no call has requirements. */
  roster: Member[];
  /** By id, the totals that the command's calls count against. */
  totals?: Map<string, TotalFacts>;
  pauses: Pause[];
}

export interface TotalFacts extends TotalUsage {
  /** For the model: the newest call of this owner that used the total, and how it ended. */
  earlier?: string;
}

/** What a step does outside its round, in the same commit. */
export interface Effects {
  /** Ids of the grants that it relied on. */
  grantsUsed: string[];
  grantsMade: GrantRecord[];
  grantsRevoked: string[];
  /** By id. */
  totals?: Map<string, TotalChange>;
  /** A call has started, so none of these agents may be paused. */
  unpaused?: string[];
  /** For the thread to remember. */
  passages?: Passage[];
  /** The policy that the round's `policy` now names. */
  policy?: PolicySource;
}

export interface StepResult {
  state: RoundState;
  events: NewEvent[];
  effects: Effects;
}

/** The mutable copy of the state that one step works on. A call changes status only here, so each change has its event. */
export class Draft {
  readonly round: RoundState;
  readonly facts: Facts;
  readonly now: number;
  readonly events: NewEvent[] = [];
  readonly effects: Effects = { grantsUsed: [], grantsMade: [], grantsRevoked: [] };
  #idsMade = 0;

  constructor(state: RoundState, facts: Facts, now: number) {
    const [requests, calls] = [state.requests.map((each) => ({ ...each })), state.calls.map((each) => ({ ...each }))];
    this.round = { ...state, requests, calls };
    this.facts = facts;
    this.now = now;
  }

  newId(): string {
    return hash("sha256", `${this.facts.seed} ${this.#idsMade++}`).slice(0, 20);
  }

  record(event: NewEvent): void {
    this.events.push(event);
  }

  /** The fields with which an event names a call. */
  eventFields(call: CallState): OfCall {
    const { round } = this;
    const [request, fingerprint] = [lastRequestFor(round, call)?.id, call.assessment?.fingerprint];
    return { round: round.id, call: call.id, tool: call.tool.name, request, fingerprint };
  }

  move(call: CallState, to: Phase, grounds: Grounds = {}): void {
    const from = call.phase.status;
    if (!canMove(from, to.status)) throw new Error(`A call cannot move from ${from} to ${to.status}.`);
    call.phase = to;
    this.record({ type: `call.${to.status}`, ...this.eventFields(call), ...grounds } as NewEvent);
  }

  end(call: CallState, ending: Ending, { verifyDue, via }: { verifyDue?: true } & Pick<Grounds, "via"> = {}): void {
    const { cause, by, rule, reason } = ending;
    const attempt = call.attempts.length || undefined;
    const budgetNote = attempt ? undefined : call.assessment?.budgetNote;
    this.move(
      call,
      { status: STATUS_OF[cause], ending: budgetNote ? { ...ending, budgetNote } : ending, verifyDue },
      { cause, by, via, rule, reason, attempt },
    );
  }
}
