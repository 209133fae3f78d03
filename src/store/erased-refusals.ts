import type { JsonObject } from "../core/json.js";
import { eventsOfRound } from "./events.js";
import type { Store } from "./store.js";

const PAGE = 100;
// The patterns only narrow the search. Each event is read to be sure.
const SQL = `SELECT seq, round_id FROM events
  WHERE seq > ? AND round_id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM rounds WHERE id = events.round_id)
    AND (data LIKE '%"call.denied"%' OR data LIKE '%"call.edited"%' OR data LIKE '%"cause":"aborted"%')
  ORDER BY seq LIMIT ${PAGE}`;

/** The calls that were denied, edited or aborted in rounds of which only the audit trail is left. Secrets are masked. */
export async function* erasedRefusals(store: Store): AsyncGenerator<{ tool: string; args: JsonObject }> {
  for (let after: number | undefined = 0; after !== undefined; ) {
    const from: number = after;
    const rows = await store.read((tx) => tx.all<{ seq: number; round_id: string }>(SQL, from));
    for (const round of new Set(rows.map((row) => row.round_id))) {
      const events = await store.read((tx) => eventsOfRound(tx, round));
      const refused = events.flatMap((event) => {
        const aborted = event.type === "call.cancelled" && event.cause === "aborted" && event.request !== undefined;
        return aborted || event.type === "call.denied" || event.type === "call.edited" ? event.call : [];
      });
      for (const event of events)
        if (event.type === "call.submitted" && event.args && refused.includes(event.call))
          yield { tool: event.tool, args: event.args };
    }
    after = rows[PAGE - 1]?.seq;
  }
}
