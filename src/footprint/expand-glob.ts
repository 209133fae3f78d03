import { posix } from "node:path";
import { realPath } from "./paths.js";
import type { Disk } from "./query.js";
import { changesSoFar, chargeWork, type Place, type Recording } from "./recording.js";
import { isPlainGlob, literalOf, matchesWildcard, parseGlob, unescapeGlob, type Wildcard } from "./wildcard.js";

const MAX_MATCHES = 1000;
const LONGEST_GLOB = 1024;

export function hasGlob(text: string): boolean {
  return (
    /[*?[]/.test(text) && text.split("/").some((name) => !isPlainGlob(name) || literalOf(parseGlob(name)) === undefined)
  );
}

/**
 * The words that a glob becomes: itself if nothing matches or there is no disk, undefined past the bounds.
 * Where shells differ it takes the most that any would: `.*` matches `..`, and `**` goes to any depth.
 */
export function expandGlob(recording: Recording, place: Place, glob: string, hidden = false): string[] | undefined {
  const { disk } = recording.query;
  if (!disk) return [unescapeGlob(glob)];
  const [folder, another] = glob.startsWith("/") ? [""] : (place.folders ?? []);
  if (folder === undefined || another !== undefined || glob.length > LONGEST_GLOB || !isPlainGlob(glob))
    return undefined;
  const search = { recording, disk, place, folder, hidden };
  const names = glob.replaceAll("\\/", "/").split("/");
  let stems: string[] | undefined = [""];
  let wild = false;
  for (const [index, name] of names.entries()) {
    const wildcard = parseGlob(name);
    const literal = literalOf(wildcard);
    const last = index === names.length - 1;
    const next: string[] = name === "**" && !last ? [...stems] : [];
    if (name === "**" && (!last || hidden)) stems = descend(search, stems);
    if (!stems) return undefined;
    wild ||= literal === undefined;
    for (const stem of stems) {
      const listed = wild && !["", ".", ".."].includes(literal ?? name);
      const matches = listed ? matchIn(search, stem, wildcard, last) : [literal as string];
      if (!matches || next.length + matches.length > MAX_MATCHES) return undefined;
      next.push(...matches.map((match) => `${stem}${match}${last ? "" : "/"}`));
    }
    stems = next;
  }
  const words = [...new Set(stems)].filter(Boolean).sort();
  if (/(^|\/)\*+\/?$/.test(glob)) for (const word of words) recording.starMatches.add(word);
  return words.length > 0 ? words : [unescapeGlob(glob)];
}

interface Search {
  recording: Recording;
  disk: Disk;
  place: Place;
  folder: string;
  /** Wildcards match a leading dot. */
  hidden: boolean;
}

function matchIn(search: Search, stem: string, wildcard: Wildcard, last: boolean): string[] | undefined {
  const { recording, disk, place, folder, hidden } = search;
  const real = realPath(recording, `${folder}/${stem}`);
  const entries = disk.list(real, recording.entriesLeft);
  if (!entries) return undefined;
  recording.entriesLeft -= entries.length + 10;
  chargeWork(recording, (entries.length * wildcard.length) / 4);
  recording.diskLookups.push({ kind: "glob", after: changesSoFar(recording), place, real, name: wildcard });
  const dotted = wildcard[0] === ".";
  const names = entries.map(({ name }) => name).filter((name) => dotted || hidden || !name.startsWith("."));
  if (dotted && disk.kindOf(real)) names.push("..");
  const matches = names.filter((name) => matchesWildcard(wildcard, name));
  // Such a name is not valid UTF-8, so the path that we would judge is not the file's.
  if (matches.some((name) => name.includes("\ufffd"))) return undefined;
  return last ? matches : matches.filter((name) => disk.kindOf(posix.join(real, name)) === "folder");
}

/** The stems and every folder beneath them. */
function descend({ recording, disk, folder, hidden }: Search, stems: string[]): string[] | undefined {
  const all = [...stems];
  for (const stem of all) {
    const entries = disk.list(`${folder}/${stem}`, recording.entriesLeft);
    if (!entries || all.length > MAX_MATCHES) return undefined;
    recording.entriesLeft -= entries.length + 10;
    for (const { name, kind } of entries)
      if (kind === "folder" && (hidden || !name.startsWith("."))) all.push(`${stem}${name}/`);
  }
  return all;
}
