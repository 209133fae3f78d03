// The files that a git command's operands stand for. An operand is a revision, a path, `REV:path` or a pathspec.
import { posix } from "node:path";
import type { Word } from "../core/footprint.js";
import { isWithin } from "./path-pattern.js";
import { locate, realPath, recordPath, seemsPath } from "./paths.js";
import { type GitOperands, knownPrefix } from "./programs/reading.js";
import { type Place, type Recording, workspaceRoots } from "./recording.js";
import type { TreeFilter } from "./tree.js";

/** Git tracks a file that was added before it was ignored, or with `-f`. So ignore files prove nothing here. */
const TRACKED: TreeFilter = { exceptFolders: [".git"] };
/** `HEAD:a`, `HEAD@{10:00}:a`, `:2:a`, and the pathspecs `:/a` and `:(top)a`. */
const AFTER_COLON = /^(?::\([^)]*\)|:[/\d]:?|(?:[^:{]|\{[^}]*\})*:)(.*)$/s;

export function recordGitOperands(recording: Recording, place: Place, operands: GitOperands): void {
  const { use, revisionsOrPaths, paths } = operands;
  const all = [...revisionsOrPaths, ...paths];
  const read = (from: Place, word: Word, tree?: TreeFilter): void =>
    recordPath(recording, from, word, { access: "read", tree });
  // Git refuses a word that is both a file and a revision.
  const isPath = (word: Word, at: number): boolean => at >= revisionsOrPaths.length || exists(recording, place, word);
  const compares = use === "compare" && mayCompareFolders(recording, place, all);

  for (const [at, word] of all.entries()) {
    const inner = typeof word === "string" ? AFTER_COLON.exec(word)?.[1] : undefined;
    if (inner !== undefined) {
      const tree = use === "names" ? undefined : TRACKED;
      const starts = /^\.\.?(\/|$)/.test(inner) ? [place] : [topOf(recording, place), place];
      if (inner || tree) for (const start of starts) read(start, posix.normalize(inner), tree);
    }
    if (
      typeof word !== "string" ||
      (at >= revisionsOrPaths.length && inner === undefined) ||
      spellingsOf(word).some((path) => typeof path === "string" && seemsPath(recording, place, path))
    )
      for (const path of spellingsOf(word)) read(place, path, use === "search" ? TRACKED : compares ? {} : undefined);
  }
  // Against a folder such as `HEAD:src`, every file of a whole revision differs.
  const isRevision = (word: Word, at: number): boolean => !knownPrefix(word).includes(":") && !isPath(word, at);
  if (use === "compare" && revisionsOrPaths.some((word) => knownPrefix(word).indexOf(":") > 0) && all.some(isRevision))
    read(topOf(recording, place), ".", TRACKED);
  if (use !== "search") return;

  const specs = all.filter((word, at) => isPath(word, at) || (typeof word === "string" && /^:|[*?[]/.test(word)));
  if (specs.length === 0) read(place, ".", TRACKED);
  for (const spec of specs) {
    if (typeof spec !== "string") continue;
    if (spec.startsWith(":")) read(/^:[!^]\w/.test(spec) ? place : topOf(recording, place), ".", TRACKED);
    else if (/[*?[\\]/.test(spec)) read(place, ...globbed(posix.normalize(spec)));
  }
}

/** Outside a repository, or with a path that is outside it, `git diff A B` compares two folders as `diff -r` does. */
function mayCompareFolders(recording: Recording, place: Place, operands: Word[]): boolean {
  const { disk } = recording.query;
  const [first] = operands;
  if (first === undefined || operands.length < 2) return false;
  // Outside a repository, newer versions take pathspecs after the two folders.
  const inRepository = topOf(recording, place).folders?.every((top) => disk?.kindOf(`${top}/.git`));
  if (!inRepository) return true;
  if (operands.some((word) => /^:[!^(]/.test(knownPrefix(word)) && !mayExist(recording, place, word))) return false;
  const mayLeave = (word: Word): boolean => typeof word !== "string" || /^\/|(^|\/)\.\.(\/|$)/.test(word);
  return operands.length === 2 && (operands.some(mayLeave) || seemsPath(recording, place, knownPrefix(first)));
}

/** Some subcommands open the file of `--output` after they have moved to the root of the repository. */
export function recordGitOutput(recording: Recording, place: Place, word: Word): void {
  recordPath(recording, topOf(recording, place), word, { access: "write" });
}

/** Git removes `..` from a pathspec as written, but gives the path of a file to the kernel, which follows links first. */
function spellingsOf(word: Word): Word[] {
  return typeof word === "string" && word.includes("/..") ? [word, posix.normalize(word)] : [word];
}

/** In a pathspec, `*` matches `/` too. So only its start and a plain ending narrow the search. */
function globbed(spec: string): [folder: Word, filter: TreeFilter] {
  const start = spec.slice(0, spec.lastIndexOf("/", spec.search(/[*?[\\]/)) + 1);
  if (spec.slice(start.length).split("/").includes("..")) return [{ text: spec, prefix: "" }, TRACKED];
  const ending = /^[^[\\]*(\*[\w.-]+)$/.exec(spec)?.[1];
  return [start || ".", ending ? { ...TRACKED, only: [ending] } : TRACKED];
}

function exists(recording: Recording, place: Place, word: Word): boolean {
  const { disk } = recording.query;
  const removes = recording.changes.some(({ kind }) => kind === "remove");
  return !removes && (locate(place, word)?.every((path) => disk?.kindOf(path)) ?? false);
}

function mayExist(recording: Recording, place: Place, word: Word): boolean {
  const { disk } = recording.query;
  return recording.changes.length > 0 || (locate(place, word)?.some((path) => disk?.kindOf(path)) ?? true);
}

/** The root of the repository. Where none is found, the workspace stands in for it. */
function topOf(recording: Recording, place: Place): Place {
  const { query } = recording;
  const folders = place.folders?.flatMap((spelt) => {
    const folder = realPath(recording, spelt);
    const tops: string[] = [];
    for (let at = folder; at !== "/"; at = posix.dirname(at)) {
      const entry = query.disk?.kindOf(`${at}/.git`);
      if (entry) tops.push(at);
      // Git looks further up if a `.git` folder is not a repository.
      if (entry === "file" || query.disk?.kindOf(`${at}/.git/HEAD`)) return tops;
    }
    const roots = [query.cwd, ...workspaceRoots(query)].filter((root) => isWithin(root, folder));
    return [...new Set([...tops, ...roots, folder])];
  });
  return { ...place, folders };
}
