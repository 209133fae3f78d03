// Finding every call that was denied, edited or aborted, by the audit trail, which outlives its rounds.
import type { JsonObject } from "../core/json.js";
import { eventsOfRound, latestCursor } from "./events.js";
import type { Store, Transaction } from "./store.js";

const EVENTS_AT_ONCE = 2000;
// The patterns only narrow the search.
const SQL = `SELECT round_id FROM events WHERE seq > ? AND seq <= ? AND round_id IS NOT NULL
  AND (data LIKE '%"call.denied"%' OR data LIKE '%"call.edited"%' OR data LIKE '%"cause":"aborted"%')`;

/** The rounds that may hold a refusal. Events are only appended, so a long-lived index scans each of them once. */
export class RefusalIndex {
  readonly #rounds = new Set<string>();
  #searchedTo = 0;

  async rounds(store: Store): Promise<string[]> {
    const last = Number(await latestCursor(store));
    while (this.#searchedTo < last) await store.read((tx) => this.#searchOn(tx, last));
    return [...this.#rounds];
  }

  async #searchOn(tx: Transaction, last: number): Promise<void> {
    const from = this.#searchedTo;
    // Pruning leaves long gaps.
    const [next] = await tx.all<{ seq: number | null }>("SELECT min(seq) AS seq FROM events WHERE seq > ?", from);
    const to = Math.min((next?.seq ?? last) + EVENTS_AT_ONCE, last);
    for (const { round_id } of await tx.all<{ round_id: string }>(SQL, from, to)) this.#rounds.add(round_id);
    this.#searchedTo = Math.max(this.#searchedTo, to);
  }
}

/** A round's refused calls as its events have them, with secrets masked. */
export async function refusalsInEvents(tx: Transaction, round: string): Promise<{ tool: string; args: JsonObject }[]> {
  const events = await eventsOfRound(tx, round);
  const refused = events.flatMap((event) => {
    const aborted = event.type === "call.cancelled" && event.cause === "aborted" && event.request !== undefined;
    return aborted || event.type === "call.denied" || event.type === "call.edited" ? event.call : [];
  });
  return events.flatMap((event) =>
    event.type === "call.submitted" && event.args && refused.includes(event.call)
      ? [{ tool: event.tool, args: event.args }]
      : [],
  );
}
