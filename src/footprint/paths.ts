import { posix } from "node:path";
import type { PathPart, Word } from "../core/footprint.js";
import { isWithin } from "./path-pattern.js";
import { changesSoFar, chargeWork, type Place, type Recording, record, recordUnreadable, textOf } from "./recording.js";
import { searchTree, type TreeFilter } from "./tree.js";

export interface PathUse {
  /** `remove` acts on a link itself. `enter` only makes the folder the working one. */
  access: "read" | "write" | "remove" | "enter";
  /** What is beneath it is used too. */
  tree?: TreeFilter | undefined;
}

const LONGEST_PATH = 4096;
const HARMLESS_SOURCE = /^\/dev\/(null|zero|u?random|stdin|fd\/0)$/;
const STANDARD_OUTPUT = /^\/dev\/(stdout|stderr|fd\/[12])$/;
/** These lead wherever the process that opens them points. */
const PER_PROCESS = /^\/(dev\/(fd|stdin|stdout|stderr)|proc\/[^/]+\/(cwd|root|fd|task))(\/|$)/;
const UNTIDY = /\/\.{0,2}(\/|$)/;
/** What a process substitution becomes. Its commands are counted where it is written. */
export const PIPE = "/dev/fd/<pipe>";

export function recordPath(recording: Recording, place: Place, word: Word, use: PathUse): void {
  const kind = use.access === "write" || use.access === "remove" ? "write" : "read";
  if (word === "" || word === PIPE || isStream(word, use)) return;
  if (!place.guessed && typeof word === "string" && isWindowsPath(word, recording.query.cwd))
    recordUnreadable(recording, place, word, "Windows paths are not supported", kind);
  const spellings = locate(place, word);
  if (!spellings) recordUnreadable(recording, place, textOf(word), "the path is only known when it runs", kind);
  for (const spelt of spellings ?? []) {
    chargeWork(recording, spelt.length + 50);
    const real = realPath(recording, spelt);
    const entry = kind === "write" ? entryPath(recording, spelt) : real;
    const sweeping = kind === "write" && (recording.starMatches.has(textOf(word)) || spelt.endsWith("/*"));
    // Some programs write through a link and some replace it, so a write counts at both ends.
    for (const end of use.access === "remove" || entry === real ? [entry] : [real, entry]) {
      const part: Omit<PathPart, "argument"> = { kind, path: normalize(spelt), real: end };
      if (sweeping) part.sweeping = true;
      if (PER_PROCESS.test(end)) recordUnreadable(recording, place, spelt, "the path depends on the process", kind);
      else recordResolvedPath(recording, place, part, use);
    }
    if (place.guessed) continue;
    recording.diskLookups.push({
      kind,
      after: changesSoFar(recording),
      place,
      spelt,
      real,
      tree: Boolean(use.tree?.links || use.tree?.fileLinks),
    });
    if (kind === "write") recording.changes.push({ kind: use.access === "remove" ? "remove" : "write", real: entry });
    if (use.access === "remove" && entry !== real) recording.changes.push({ kind: "link", real: normalize(spelt) });
  }
}

/** Read as a POSIX path, `C:\Users\x` or `..\x` would be a harmless name in the working folder. */
function isWindowsPath(path: string, cwd: string): boolean {
  return !cwd.startsWith("/") || /\\|(^|\/)[a-z]:/i.test(isWithin(cwd, path) ? path.slice(cwd.length) : path);
}

function isStream(word: Word, { access }: PathUse): boolean {
  if (typeof word !== "string") return false;
  return access === "write"
    ? word === "/dev/null" || STANDARD_OUTPUT.test(word)
    : access === "read" && HARMLESS_SOURCE.test(word);
}

function recordResolvedPath(recording: Recording, place: Place, part: Omit<PathPart, "argument">, use: PathUse): void {
  const { disk } = recording.query;
  const isLink = use.access === "remove" && realPath(recording, part.real) !== part.real;
  if (!use.tree || isLink || disk?.kindOf(part.real) === "file") {
    if (use.access === "enter") part.entered = true;
    record(recording, place, part);
    return;
  }
  const search = searchTree(recording, part.kind, part.real, use.tree, [part.path, part.real]);
  part.tree = search.complete ? "searched" : "unsearched";
  record(recording, place, part);
  for (const inner of search.found) {
    const real = posix.join(part.real, inner);
    const path = posix.join(part.path, inner);
    record(recording, place, { kind: part.kind, path, real });
  }
  for (const inner of search.links) {
    const real = realPath(recording, posix.join(part.real, inner));
    // A linked folder is not searched in its turn, which keeps cycles out.
    const tree = disk?.kindOf(real) === "folder" ? { tree: "unsearched" as const } : {};
    record(recording, place, { kind: part.kind, path: posix.join(part.path, inner), real, ...tree });
  }
}

/** The absolute paths that a word may mean, with any `..` left for the disk to resolve. */
export function locate(place: Place, word: Word): string[] | undefined {
  if (typeof word !== "string" || word.length > LONGEST_PATH) return undefined;
  return word.startsWith("/") ? [word] : place.folders?.map((folder) => `${folder}/${word}`);
}

export function realPath(recording: Recording, path: string): string {
  const real =
    recording.realPaths.get(path) ?? recording.query.disk?.realPath(path, recording.plainPaths) ?? normalize(path);
  recording.realPaths.set(path, real);
  return real;
}

/** The real place of the entry itself, even if it is a link. */
export function entryPath(recording: Recording, path: string): string {
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (name === "" || name === "." || name === "..") return realPath(recording, path);
  return normalize(`${realPath(recording, path.slice(0, -name.length))}/${name}`);
}

export function normalize(path: string): string {
  return path[0] === "/" && !UNTIDY.test(path) ? path : posix.resolve("/", path);
}

/** It is on the disk, or looks too much like a path to be anything else. */
export function seemsPath(recording: Recording, place: Place, word: string): boolean {
  if (word === "" || word.length > 1024 || word.includes("\n")) return false;
  if (/^\.{0,2}\/|^\.\w/.test(word)) return true;
  const { disk } = recording.query;
  chargeWork(recording, 50);
  return disk ? (locate(place, word) ?? []).some((path) => disk.kindOf(path)) : /^\S*[./]\S*$/.test(word);
}
