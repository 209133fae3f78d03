// Searching the calls. A call's search text starts with its tool's name, and then a space.

import { mayBeId, roundIdIn } from "../core/ids.js";
import type { HistoryQuery } from "../core/inbox.js";
import { personKey } from "../core/person.js";
import { seenBy, type Viewer } from "./audiences.js";
import { ROUND_COLUMNS, type RoundRows } from "./rounds.js";
import { containing, startingWith, where } from "./sql.js";
import type { Session } from "./store.js";

interface CallFilter extends Pick<HistoryQuery, "status" | "by" | "owner" | "since" | "until" | "after" | "limit"> {
  /** These two are in the form of the stored text. A word has no space in it, and `tool` is one word. */
  words: string[];
  tool?: string;
  /** This owner's calls are listed though the viewer may not see them. Only the start of a tool's name finds those. */
  routedOwner?: string;
}

/** A call's `people` column. It is the same whichever channel they used, and each stands between line breaks. */
export function peopleText(labels: string[]): string {
  return labels.map((label) => `\n${personKey(label)}\n`).join("");
}

const LIKE = "LIKE ? ESCAPE '!'";

/** One row for each call that matches, newest first. */
export async function roundsOfCalls(
  session: Session,
  viewer: Viewer,
  filter: CallFilter,
): Promise<RoundRows<{ call_id: string }>> {
  const { words, tool, by, routedOwner, after } = filter;
  const sqlOfPlace =
    "SELECT seq, position FROM calls JOIN rounds ON rounds.id = round_id WHERE round_id = ? AND calls.id = ?";
  type Place = { seq: number; position: number };
  const [place] = after ? (await session.select<Place>(sqlOfPlace, roundIdIn(after), after)).rows : [];
  if (after && !place) return { rows: [], now: 0 };

  const { sql, values } = where({
    "calls.round_id = rounds.id AND threads.id = rounds.thread_id": true,
    "status = ?": filter.status,
    "threads.owner = ?": filter.owner,
    "created_at >= ?": filter.since,
    "created_at < ?": filter.until,
    [`search ${LIKE}`]: tool && startingWith(`${tool} `),
    [`people ${LIKE}`]: by && containing(peopleText([by])),
  });
  const seen = seenBy(viewer, "calls.id", "threads.owner");
  const ways = [[seen.sql, ...words.map((word) => `${mayBeId(word) ? "calls.id || ' ' || " : ""}search ${LIKE}`)]];
  values.push(...seen.values, ...words.map(containing));
  if (routedOwner !== undefined) {
    ways.push(["threads.owner = ?", ...words.map(() => `search ${LIKE}`)]);
    values.push(routedOwner, ...words.map(startingWith));
  }
  if (place) values.push(place.seq, place.seq, place.position);
  // CROSS JOIN makes SQLite walk the rounds in order and stop at the page's end, where it might sort every call.
  return session.select(
    `SELECT ${ROUND_COLUMNS}, calls.id AS call_id FROM rounds CROSS JOIN calls CROSS JOIN threads
     ${sql} AND (${ways.map((all) => all.join(" AND ")).join(" OR ")})
     ${place ? "AND seq <= ? AND (seq < ? OR position < ?)" : ""} ORDER BY seq DESC, position DESC LIMIT ?`,
    ...values,
    filter.limit,
  );
}
