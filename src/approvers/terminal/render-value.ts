import type { Json } from "../../core/json.js";
import { visible, visibleLines } from "../../text/visible.js";
import type { Style } from "./style.js";

const NARROWEST = 20;

/** Counts whatever might be drawn double width as such. */
function widthOf(character: string): number {
  return (character.codePointAt(0) ?? 0) >= 0x1100 ? 2 : 1;
}

function wrap(line: string, columns: number): string[] {
  if (line.length * 2 <= columns) return [line];
  const rows: string[] = [];
  let [row, used] = ["", 0];
  for (const character of line) {
    if (used + widthOf(character) > columns) {
      rows.push(row);
      [row, used] = ["", 0];
    }
    row += character;
    used += widthOf(character);
  }
  return [...rows, row];
}

export function fitsOnLine(line: string, { columns }: Style): boolean {
  return wrap(line, columns).length === 1;
}

/**
 * Text behind a margin. We wrap it ourselves, since text that the terminal wrapped could be padded to look like
 * a line of the card.
 */
export function renderText(text: string, indent: string, style: Style): string[] {
  const columns = Math.max(style.columns - indent.length - 2, NARROWEST);
  return visibleLines(text).flatMap((line) =>
    wrap(line, columns).map((row, index) => `${indent}${style.dim(index === 0 ? "│" : "↳")} ${row}`),
  );
}

/** All of a value, however long or deep. A string is quoted or behind a margin, so `"50"` differs from `50`. */
export function renderValue(name: string, value: Json, indent: string, style: Style): string[] {
  const label = `${indent}${visible(name)}:`;
  // A model chooses names too, and one that the terminal wrapped could pass for lines of the card.
  const labelLines = fitsOnLine(label, style) ? [label] : renderText(`${name}:`, indent, style);
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (entries.length > 0) {
    const nameOf = (key: string): string => (Array.isArray(value) ? `[${key}]` : key);
    return [...labelLines, ...entries.flatMap(([key, inner]) => renderValue(nameOf(key), inner, `${indent}  `, style))];
  }
  if (typeof value !== "string") return [...labelLines.slice(0, -1), `${labelLines.at(-1)} ${JSON.stringify(value)}`];
  const inline = `${label} "${visible(value)}"`;
  const fits = !/[\n"]/.test(value) && fitsOnLine(inline, style);
  return fits ? [inline] : [...labelLines, ...renderText(value, `${indent}  `, style)];
}
