import { posix } from "node:path";
import type { WatchedPath } from "../core/footprint.js";
import {
  exceptionsAbove,
  type IgnoreRules,
  ignoreRulesAbove,
  isIgnored,
  mayBeExcepted,
  withExceptions,
  withIgnoreFile,
} from "./ignore-files.js";
import { fold, type PathPattern, parsePathPattern, reachWidely } from "./path-pattern.js";
import type { DiskEntry } from "./query.js";
import { chargeWork, type Recording, worktreesFor } from "./recording.js";
import { isSensitive } from "./sensitive-paths.js";
import { isPlainGlob, matchesWildcard, parseGlob, type Wildcard } from "./wildcard.js";
import { stricterRoots } from "./worktrees.js";

/** Which of the things beneath a folder a program uses. Empty: all of them. */
export interface TreeFilter {
  /** It follows the links that it meets. */
  links?: boolean;
  /** It follows links to files. Those among other people's files, such as `node_modules/.bin`, are passed over. */
  fileLinks?: boolean;
  /** Unless a `!` line of an ignore file brings them back, as it does for ripgrep. */
  skipsHidden?: boolean;
  skipsIgnored?: boolean;
  /** Globs of names. A file must match one, in any letter case. */
  only?: string[];
  /** A `!` line of an ignore file brings back what the next two leave out, as it does for ugrep. */
  obeysExceptions?: boolean;
  exceptFiles?: string[];
  exceptFolders?: string[];
}

interface Search {
  complete: boolean;
  /** What is sensitive or watched, relative to the folder. */
  found: string[];
  links: string[];
}

/** Other people's files: the keys in them are test data. They are searched only for what a rule names. */
const VENDORED = new Set(["node_modules", ".git", ".venv", "venv", "site-packages"]);
const MAX_FOUND = 64;
const MAX_GLOBS = 16;

/** Looks beneath a real folder for what would matter if it stood beneath one of `judgedAs`. */
export function searchTree(
  recording: Recording,
  access: "read" | "write",
  folder: string,
  filter: TreeFilter,
  judgedAs: string[],
): Search {
  const { disk, watched = [] } = recording.query;
  const search: Search = { complete: true, found: [], links: [] };
  if (!disk) return search;
  chargeWork(recording, 1000);
  const bases = [...new Set(judgedAs.map(fold))];
  const uses = compileFilter(filter);
  const ignore = filter.skipsIgnored ? ignoreRulesAbove(disk, folder) : undefined;
  const excludes = filter.obeysExceptions && (filter.exceptFiles || filter.exceptFolders);
  const exceptions = filter.skipsHidden || excludes ? exceptionsAbove(disk, folder, recording.query.home) : undefined;
  recording.trustsIgnoreFiles ||= ignore !== undefined || exceptions !== undefined;
  const patterns = watched
    .filter(({ writeOnly }) => access === "write" || !writeOnly)
    .flatMap((path) =>
      stricterRoots(path, recording.query, worktreesFor(recording), folder).map((root) => ({
        root: fold(root),
        pattern: patternOf(path),
      })),
    );
  const queue = [{ inner: "", patterns, vendored: false, ignore, exceptions }];

  for (const at of queue) {
    const here = posix.join(folder, at.inner);
    const entries = disk.list(here, recording.entriesLeft);
    if (!entries || search.found.length + search.links.length > MAX_FOUND) return cutShort(search);
    recording.entriesLeft -= entries.length * Math.max(1, at.patterns.length / 8);
    const rules: IgnoreRules | undefined = at.ignore && withIgnoreFile(disk, at.ignore, here, entries);
    const exceptions = at.exceptions && withExceptions(disk, at.exceptions, here, entries);
    for (const entry of entries) {
      const inner = at.inner ? `${at.inner}/${entry.name}` : entry.name;
      if (!uses(entry, exceptions) || (rules && isIgnored(rules, `${here}/${entry.name}`, entry.kind === "folder")))
        continue;
      const paths = bases.map((base) => `${base === "/" ? "" : base}/${fold(inner)}`);
      const reaches = at.patterns.map(({ root, pattern }) => paths.map((path) => reachWidely(root, pattern, path)));
      const matters =
        reaches.some((each) => each.some(({ hit }) => hit)) ||
        (!at.vendored && paths.some((path) => isSensitive(access, path)));
      // With a filter on names, a folder matters only for the files in it that pass.
      const named = matters && !(filter.only && entry.kind === "folder");
      if (named) search.found.push(inner);
      const followsFile =
        entry.kind === "link" && filter.fileLinks && !at.vendored && uses({ ...entry, kind: "file" }, exceptions);
      if (entry.kind === "link" && (filter.links || (followsFile && disk.kindOf(`${here}/${entry.name}`) === "file")))
        search.links.push(inner);
      if (entry.kind !== "folder") continue;
      const vendored = at.vendored || VENDORED.has(entry.name) || named;
      // What a pattern has hit already needs no second part, but another pattern may be stricter further in.
      const left = at.patterns.filter((_, index) =>
        reaches[index]?.some(({ hit, beneath }) => (hit ? !named : beneath)),
      );
      if (!vendored || left.length > 0 || filter.links)
        queue.push({ inner, patterns: left, vendored, ignore: rules, exceptions });
    }
  }
  return search.found.length + search.links.length > MAX_FOUND ? cutShort(search) : search;
}

const parsed = new WeakMap<WatchedPath, PathPattern>();

function patternOf(path: WatchedPath): PathPattern {
  const pattern = parsed.get(path) ?? parsePathPattern(fold(path.glob));
  parsed.set(path, pattern);
  return pattern;
}

function cutShort({ found, links }: Search): Search {
  return { complete: false, found: found.slice(0, MAX_FOUND), links: links.slice(0, MAX_FOUND) };
}

type EntryTest = (entry: DiskEntry, exceptions: Wildcard[] | undefined) => boolean;

function compileFilter({ skipsHidden, only, exceptFiles, exceptFolders }: TreeFilter): EntryTest {
  const wanted = anyOf(only?.map(fold)) ?? (() => true);
  const unwantedFile = anyOf(exceptFiles);
  const unwantedFolder = anyOf(exceptFolders);
  return ({ name, kind }, exceptions = []) => {
    const unwanted = kind === "folder" ? unwantedFolder : kind === "file" ? unwantedFile : undefined;
    const leftOut = (skipsHidden && name.startsWith(".")) || unwanted?.(name);
    return (!leftOut || mayBeExcepted(exceptions, name)) && (kind !== "file" || wanted(fold(name)));
  };
}

/** Undefined for globs that cannot be relied on, which then filter nothing out. */
function anyOf(globs: string[] | undefined): ((name: string) => boolean) | undefined {
  const reliable = (glob: string): boolean => glob.length < 256 && isPlainGlob(glob) && !/[/[]/.test(glob);
  if (!globs || globs.length > MAX_GLOBS || !globs.every(reliable)) return undefined;
  const wildcards = globs.map(parseGlob);
  return (name) => wildcards.some((wildcard) => matchesWildcard(wildcard, name));
}
