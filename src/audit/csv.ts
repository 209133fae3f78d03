// Events as the rows of a spreadsheet.

import type { AuditEvent } from "../core/events.js";
import { CSV_START, csvRow } from "../text/csv.js";

/** The fields that people filter by. An event's others go in a last column, as JSON. */
const COLUMNS =
  "cursor at type owner thread tool by via rule cause reason comment args round request call fingerprint policy".split(
    " ",
  );

export const CSV_HEAD: string = CSV_START + csvRow([...COLUMNS, "details"]);

export function eventAsCsv(event: AuditEvent): string {
  const rest: Record<string, unknown> = {
    rule: event.type === "call.submitted" ? event.verdict?.rule : undefined,
    ...event,
  };
  const cells = COLUMNS.map((column) => {
    const value = rest[column];
    delete rest[column];
    return typeof value === "string" || value === undefined ? value : JSON.stringify(value);
  });
  return csvRow([...cells, Object.keys(rest).length > 0 ? JSON.stringify(rest) : undefined]);
}
