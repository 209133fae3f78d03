// What every row measures and reports with.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Node 20 takes some thousands of approvals to finish compiling the ledger. */
export const WARM_UP_MS = 8000;

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values) => percentile(values, 0.5);

/**
 * Runs each case once a round, in turn, so that a change in the machine's load falls on all alike. A case gives
 * its figure, and the result has their medians under the same names. A first round warms up, and does not count.
 */
export async function mediansOf(rounds, cases) {
  const figures = Object.fromEntries(Object.keys(cases).map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const [name, run] of Object.entries(cases)) figures[name].push(await run(round));
  }
  return Object.fromEntries(Object.entries(figures).map(([name, all]) => [name, median(all.slice(1))]));
}

/** Completions a second, with `atOnce` workers repeating the step for `ms`. */
export async function rateOf(step, { atOnce = 1, ms = 1000 } = {}) {
  const started = performance.now();
  let done = 0;
  const work = async (_, worker) => {
    for (; performance.now() - started < ms; done++) await step(worker);
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  return (done * 1000) / (performance.now() - started);
}

/** A folder that goes when the process ends. Set TMPDIR to measure another disk. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "holdpoint-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Three significant digits, with the unit. */
export function shown(value, unit = "") {
  return `${value.toLocaleString("en", { maximumSignificantDigits: 3 })}${unit}`;
}

/** One line: what was measured, beside its baseline, and the `figure` that is held against a target, if any. */
export function report(what, { measured, baseline, figure, unit = "×", atLeast, atMost }) {
  const target = atLeast === undefined ? atMost && `≤ ${shown(atMost, unit)}` : `≥ ${shown(atLeast, unit)}`;
  const met = atLeast === undefined ? figure <= atMost : figure >= atLeast;
  const verdict = target ? `${met ? "meets" : "MISSES"} ${target}` : "";
  const cells = [measured ?? "", baseline ?? "", figure === undefined ? "" : shown(figure, unit)];
  const widths = [14, 26, 10];
  console.log(
    `  ${what.padEnd(48)}${cells.map((cell, at) => cell.padStart(widths[at])).join("")}  ${verdict}`.trimEnd(),
  );
}
