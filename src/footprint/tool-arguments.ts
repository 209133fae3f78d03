import type { Binding } from "../core/footprint.js";
import { ownValue } from "../core/json.js";
import { expandBraces } from "./braces.js";
import { expandGlob } from "./expand-glob.js";
import { recordPatch } from "./patch.js";
import { isWithin } from "./path-pattern.js";
import { locate, normalize, type PathUse, realPath, recordPath } from "./paths.js";
import { type Place, type Recording, recordUnreadable } from "./recording.js";
import { recordTransfer } from "./transfer.js";
import type { TreeFilter } from "./tree.js";
import { unboundFolders } from "./unbound-arguments.js";
import { decodePercents, recordFetch } from "./urls.js";

/** Where the call's relative paths start. */
export function enterFolder(recording: Recording, binding: Binding): Place {
  const { args, cwd, origin = cwd } = recording.query;
  const start: Place = { folders: [cwd], guessed: binding.guessed };
  const enter = (names: string[] | undefined): string[] => {
    const folders: string[] = [];
    eachText(recording, start, names, (text) => {
      for (const folder of possiblePaths(recording, start, text)) {
        recordPath(recording, start, folder, { access: "enter" });
        folders.push(realPath(recording, folder));
      }
    });
    return folders;
  };
  if (binding.shell && !isWithin(origin, cwd)) {
    recording.argument = binding.shell;
    recordPath(recording, start, cwd, { access: "enter" });
  }
  const bound = enter(binding.cwd);
  const folders = [...(bound.length > 0 ? bound : [cwd]), ...enter(unboundFolders(args, binding))];
  return { ...start, folders: [...new Set(folders)] };
}

/** Records every bound argument but the shell line. False when none is there. */
export function recordArguments(recording: Recording, place: Place, binding: Binding): boolean {
  if (Object.keys(binding).every((key) => key === "shell" || key === "cwd")) return false;
  const each = (names: string[] | undefined, use: (text: string) => void): boolean =>
    eachText(recording, place, names, use);
  const path = (use: PathUse) => (text: string) => {
    for (const meaning of possiblePaths(recording, place, text)) recordPath(recording, place, meaning, use);
  };
  const search = path({ access: "read", tree: searchFilter(recording, binding) });
  const present = [
    each(binding.read, path({ access: "read" })),
    each(binding.write, path({ access: "write" })),
    each(binding.write, (text) => recordSearchedEdit(recording, place, text)),
    each(binding.fetch, (url) => recordFetch(recording, place, url)),
    each(binding.links, (text) => recordLinks(recording, place, text)),
    each(binding.patch, (patch) => recordPatch(recording, place, patch)),
    each(binding.search, search),
    each(binding.glob, (glob) =>
      eachBranch(recording, place, glob, (branch) => recordListing(recording, place, branch)),
    ),
    each(binding.readGlob, (glob) =>
      eachBranch(recording, place, glob, (branch) => recordMatches(recording, place, branch)),
    ),
    each(binding.foreignShell, (text) =>
      recordUnreadable(recording, place, text, "it is for a shell that cannot be parsed"),
    ),
    each(binding.move?.slice(0, 1), (source) => recordMove(recording, place, source, binding.move?.slice(1))),
  ];
  if (!binding.search || binding.search.some((name) => ownValue(recording.query.args, name) != null))
    return present.includes(true);
  recording.argument = binding.search[0] ?? "";
  search(".");
  return true;
}

function eachText(
  recording: Recording,
  place: Place,
  names: string[] | undefined,
  use: (text: string) => void,
): boolean {
  let present = false;
  for (const name of names ?? [])
    for (const value of [ownValue(recording.query.args, name) ?? []].flat()) {
      recording.argument = name;
      present = true;
      if (typeof value === "string" && !value.includes("\0")) use(value);
      else recordUnreadable(recording, place, name, "an argument that should be text is not");
    }
  return present;
}

/** Some tools hand a path to the kernel as it is. Others first trim it, expand `~`, decode it or remove `..`. */
function possiblePaths(recording: Recording, place: Place, text: string): string[] {
  const tidy = text.trim().replace(/^~(?=\/|$)/, () => recording.query.home) || ".";
  const spellings = [...new Set(text.startsWith("~") ? [tidy] : [text || ".", tidy])];
  for (const decoded of decodings(recording, place, tidy)) if (!spellings.includes(decoded)) spellings.push(decoded);
  const paths = spellings.flatMap((each) => locate(place, each) ?? [each]);
  const differs = (path: string): boolean =>
    path.includes("/..") && realPath(recording, path) !== realPath(recording, normalize(path));
  return paths.flatMap((path) => (differs(path) ? [path, normalize(path)] : [path]));
}

/** Gemini CLI drops a leading `@` unless a file has that name, takes a `file://` URL, and decodes `%2E` and the like. */
function decodings(recording: Recording, place: Place, path: string): string[] {
  const isReference = /^@./.test(path) && (path[1] === "/" || !exists(recording, place, path.split("/", 1)[0] ?? ""));
  const bare = isReference ? path.replace(/^@\/*/, "") : path.replace(/^file:\/\/(localhost)?(?=\/)/, "");
  // A URL is decoded twice.
  const once = decodePercents(bare);
  return [bare, once, ...(bare === path ? [] : [decodePercents(once)])].filter((each) => !each.includes("\0"));
}

function exists({ query: { disk } }: Recording, place: Place, path: string): boolean {
  return locate(place, path)?.every((each) => disk?.kindOf(each)) ?? false;
}

/** Gemini CLI's `replace` searches the workspace for a relative path that is not there, and edits what it finds. */
function recordSearchedEdit(recording: Recording, place: Place, path: string): void {
  const { tool, args, disk } = recording.query;
  if (tool !== "replace" || !disk || !args.old_string || path.startsWith("/") || exists(recording, place, path)) return;
  recordUnreadable(recording, place, path, "there is no such file, so the tool may edit another of that name", "write");
}

function searchFilter({ query }: Recording, { filter = [] }: Binding): TreeFilter {
  const globs = filter.map((name) => ownValue(query.args, name)).filter(Boolean);
  if (globs.length === 0) return { skipsIgnored: true };
  const [glob] = globs;
  // Hosts split a filter at spaces and commas, and `!` turns it round: only a plain one narrows the search.
  const name =
    typeof glob === "string" && globs.length === 1
      ? /^(?:\*\*\/)?(\*\.(?:\w+|\{[\w,]+\}))$/.exec(glob)?.[1]
      : undefined;
  const only = name === undefined ? undefined : expandBraces(name);
  return only ? { only } : {};
}

function recordLinks(recording: Recording, place: Place, text: string): void {
  const urls = text.split(/\s+/).filter((token) => token.includes("://"));
  if (urls.length === 0) recordUnreadable(recording, place, text, "it names no URL", "fetch");
  for (const url of urls) recordFetch(recording, place, url);
}

function eachBranch(recording: Recording, place: Place, glob: string, use: (branch: string) => void): void {
  const branches = /[(|]/.test(glob) ? undefined : expandBraces(glob.replace(/^~(?=\/)/, () => recording.query.home));
  if (!branches) recordUnreadable(recording, place, glob, "the glob cannot be expanded", "read");
  for (const branch of branches ?? []) use(branch);
}

/** Only names come back, so the folder that the glob starts in stands for them. */
function recordListing(recording: Recording, place: Place, glob: string): void {
  const wild = glob.search(/[*?[\\]/);
  const start = wild < 0 ? glob : glob.slice(0, glob.lastIndexOf("/", wild) + 1);
  const climbs = glob.slice(start.length).replaceAll("\\", "").split("/").includes("..");
  recordPath(recording, place, climbs ? { text: glob, prefix: "" } : start || ".", { access: "read" });
}

function recordMatches(recording: Recording, place: Place, glob: string): void {
  // A host takes `app/[slug]/page.tsx` for the file of that name, if there is one.
  if (glob.includes("[")) recordPath(recording, place, glob, { access: "read", tree: {} });
  for (const match of expandGlob(recording, place, glob, true) ?? [{ text: glob, prefix: "" }])
    recordPath(recording, place, match, { access: "read", tree: {} });
}

function recordMove(recording: Recording, place: Place, source: string, targetName: string[] | undefined): void {
  const sources = possiblePaths(recording, place, source);
  const present = eachText(recording, place, targetName, (text) => {
    for (const target of possiblePaths(recording, place, text))
      recordTransfer(recording, place, { how: "move", sources, target, into: false });
  });
  if (!present) recordUnreadable(recording, place, source, "the destination is missing");
}
