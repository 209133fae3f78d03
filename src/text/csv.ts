import { clip, visible } from "./visible.js";

/** Without it, Excel reads the file in the system's code page. */
export const CSV_START = "\ufeff";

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
