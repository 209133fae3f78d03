import { type Ending, STATUS_OF } from "../../core/ending.js";
import type { Grounds, NewEvent } from "../../core/events.js";
import { type CallStatus, canMove } from "../../core/states.js";
import { saveAudiences } from "../../store/audiences.js";
import { appendEvents } from "../../store/events.js";
import { queueNotices } from "../../store/outbox.js";
import type { CallRecord, RoundRecord } from "../../store/records.js";
import { saveRound } from "../../store/rounds.js";
import type { Transaction } from "../../store/store.js";
import { audiencesOf } from "./audience.js";
import { dueAt, lastRequestFor } from "./progress.js";
import { searchTextOf } from "./search-text.js";

/** One round, being changed inside one transaction. A call moves only through here, so every move has its event. */
export class RoundChange {
  readonly tx: Transaction;
  readonly round: RoundRecord;
  readonly #events: NewEvent[] = [];

  constructor(tx: Transaction, round: RoundRecord) {
    this.tx = tx;
    this.round = round;
  }

  get now(): number {
    return this.tx.now;
  }

  record(event: NewEvent): void {
    this.#events.push(event);
  }

  /** The fields with which an event names a call. */
  about(call: CallRecord): { round: string; call: string; tool: string; request?: string } {
    return { round: this.round.id, call: call.id, tool: call.tool.name, request: lastRequestFor(this.round, call)?.id };
  }

  move(call: CallRecord, to: Exclude<CallStatus, "submitted">, grounds: Grounds = {}): void {
    if (!canMove(call.status, to)) throw new Error(`A call cannot move from ${call.status} to ${to}.`);
    // Each of these belongs to the state being left.
    Object.assign(call, {
      status: to,
      claimBy: undefined,
      leaseUntil: undefined,
      verifyDue: undefined,
      ending: undefined,
    });
    this.record({ type: `call.${to}`, ...this.about(call), ...grounds } as NewEvent);
  }

  end(call: CallRecord, ending: Ending): void {
    const { cause, by, rule, reason } = ending;
    this.move(call, STATUS_OF[cause], { cause, by, rule, reason, attempt: call.tokens.length || undefined });
    call.ending = ending;
  }

  async save(): Promise<void> {
    const { round, tx } = this;
    if (this.#events.length > 0) round.version += 1;
    // First, since it reads: on PostgreSQL the writes that follow then travel with the commit.
    await queueNotices(tx, round, this.#events);
    await saveRound(tx, round, { dueAt: dueAt(round), searchText: (call) => searchTextOf(round, call) });
    if (this.#events.length > 0) await saveAudiences(tx, audiencesOf(round));
    await appendEvents(
      tx,
      { owner: round.run.owner, thread: round.run.thread, gate: round.gate },
      this.#events.splice(0),
    );
  }
}
