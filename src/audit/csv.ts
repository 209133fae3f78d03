// Events as the rows of a spreadsheet.

import type { AuditEvent } from "../core/events.js";
import { clip, visible } from "../text/visible.js";

/** Without it, Excel reads the file in the system's code page. */
const CSV_START = "\ufeff";

/**
 * A spreadsheet runs a cell that starts with one of these as a formula, also in their full-width forms. Where its
 * locale splits on semicolons, a cell can start after one.
 */
const FORMULA = /(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])/g;

/** Excel spills what is over 32,767 characters into further cells. */
const CELL_CHARACTERS = 32_000;

function cellOf(value: string | number | undefined): string {
  if (typeof value !== "string") return String(value ?? "");
  return `"${clip(visible(clip(value, CELL_CHARACTERS)).replace(FORMULA, "$1'"), CELL_CHARACTERS).replaceAll('"', '""')}"`;
}

/** One line of RFC 4180, with its ending. Text stays text: on one line, and with a `'` before what could be a formula. */
export function csvRow(cells: readonly (string | number | undefined)[]): string {
  return `${cells.map(cellOf).join(",")}\r\n`;
}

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
