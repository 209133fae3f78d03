import { diffLines, diffWordsWithSpace } from "diff";

export interface DiffLine {
  kind: "same" | "added" | "removed" | "note";
  /** The line's text. Every other piece, from the second, is what changed within it. */
  pieces: string[];
}

/** The cost of a diff grows with the square of the change. Past these, all that went is shown, then all that came. */
const LINE_BOUNDS = { maxEditLength: 1000, timeout: 100 };
const WORD_BOUNDS = { maxEditLength: 24, timeout: 10 };
const MAX_LINES_BY_WORD = 20;
const LONGEST_LINE_BY_WORD = 500;

function splitLines(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

export function wholeLines(kind: DiffLine["kind"], text: string): DiffLine[] {
  return splitLines(text).map((line) => ({ kind, pieces: [line] }));
}

function markWords(removed: DiffLine, added: DiffLine): void {
  const [before, after] = [removed.pieces.join(""), added.pieces.join("")];
  if (before.length + after.length > 2 * LONGEST_LINE_BY_WORD) return;
  const changes = diffWordsWithSpace(before, after, WORD_BOUNDS);
  if (!changes?.some((change) => !change.added && !change.removed && change.value.trim())) return;
  const piecesOf = (side: "added" | "removed", other: "added" | "removed"): string[] =>
    changes
      .filter((change) => !change[other])
      .flatMap((change) => (change[side] ? ["", change.value] : [change.value, ""]));
  removed.pieces = piecesOf("removed", "added");
  added.pieces = piecesOf("added", "removed");
}

export function compare(before: string, after: string): DiffLine[] {
  // A fragment seldom ends in a line break. That is worth a note only where the two differ in it.
  const ended = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);
  const changes = diffLines(ended(before), ended(after), LINE_BOUNDS);
  const runs = changes?.map(({ added, removed, value }) =>
    wholeLines(added ? "added" : removed ? "removed" : "same", value),
  ) ?? [wholeLines("removed", before), wholeLines("added", after)];

  let budget = MAX_LINES_BY_WORD;
  for (const [index, run] of runs.entries()) {
    const next = runs[index + 1];
    if (run[0]?.kind !== "removed" || next?.[0]?.kind !== "added" || next.length !== run.length) continue;
    for (const [at, line] of run.entries()) if (budget-- > 0) markWords(line, next[at] as DiffLine);
  }
  if (before !== "" && after !== "" && before.endsWith("\n") !== after.endsWith("\n")) {
    runs.push(wholeLines("note", `The line break at the end is ${after.endsWith("\n") ? "added" : "removed"}`));
  }
  return runs.flat();
}

const CONTEXT_LINES = 3;
const FEWEST_FOLDED = 6;

/** The lines in runs. A `folded` run is unchanged throughout, and far from any change. */
export function foldUnchanged(lines: DiffLine[]): { folded: boolean; lines: DiffLine[] }[] {
  const isFar = (index: number): boolean =>
    lines.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1).every(({ kind }) => kind === "same");
  const runs: { folded: boolean; lines: DiffLine[] }[] = [];
  for (const [index, line] of lines.entries()) {
    const [folded, last] = [isFar(index), runs.at(-1)];
    if (last?.folded === folded) last.lines.push(line);
    else runs.push({ folded, lines: [line] });
  }
  return runs.map((run) => ({ ...run, folded: run.folded && run.lines.length >= FEWEST_FOLDED }));
}
