import type { Writable } from "node:stream";

const CODES = { bold: [1, 22], dim: [2, 22], red: [31, 39], green: [32, 39], yellow: [33, 39] } as const;

/** How to draw on one stream. */
export type Style = Record<keyof typeof CODES, (text: string) => string> & {
  /** Infinity where the stream is not a terminal. */
  columns: number;
};

export function styleFor(output: Writable & { isTTY?: boolean; columns?: number }): Style {
  const colour = output.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  const paint =
    ([on, off]: readonly number[]) =>
    (text: string): string =>
      colour ? `\x1b[${on}m${text}\x1b[${off}m` : text;
  const { bold, dim, red, green, yellow } = CODES;
  return {
    bold: paint(bold),
    dim: paint(dim),
    red: paint(red),
    green: paint(green),
    yellow: paint(yellow),
    columns: output.isTTY ? output.columns || 80 : Infinity,
  };
}
