// Files of JSON lines, written outside Holdpoint. One append is one write, so a kill never leaves half a line.
import { appendFileSync, existsSync, readFileSync } from "node:fs";

export function append(file, entry) {
  appendFileSync(file, `${JSON.stringify(entry)}\n`);
}

/** With `mentioning`, only the lines that hold that text. */
export function entries(file, mentioning = "") {
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
  return lines.filter((line) => line.includes(mentioning)).map((line) => JSON.parse(line));
}
