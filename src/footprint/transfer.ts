import { posix } from "node:path";
import type { Word } from "../core/footprint.js";
import { isWithin } from "./path-pattern.js";
import { entryPath, locate, normalize, realPath, recordPath } from "./paths.js";
import { changesSoFar, chargeWork, type Place, type Recording, record } from "./recording.js";
import { searchTree } from "./tree.js";

/** A copy, a move or a link. */
export interface Transfer {
  how: "copy" | "copy-tree" | "move" | "link";
  sources: Word[];
  target: Word;
  /** Whether the sources go inside the target. Absent: they do if it is a folder. */
  into?: boolean | undefined;
}

export function recordTransfer(recording: Recording, place: Place, transfer: Transfer): void {
  const { how, sources, target } = transfer;
  for (const source of sources) {
    if (how === "move") recordPath(recording, place, source, { access: "remove", tree: {} });
    // What is linked to can be written through the link, under a name that no rule knows.
    else if (how === "link") recordPath(recording, { ...place, guessed: true }, source, { access: "write" });
    else recordPath(recording, place, source, { access: "read", tree: how === "copy" ? undefined : {} });
    const targets = locate(place, target);
    if (!targets) recordPath(recording, place, target, { access: "write" });
    for (const spelt of targets ?? [])
      for (const into of intoFolderChoices(recording, transfer, spelt)) {
        const destination = into ? inside(spelt, source) : spelt;
        // Writing to `/dev/null` is harmless, but a move or a link would replace it.
        const replacesDevice = how !== "copy" && spelt.startsWith("/dev/");
        recordPath(recording, place, destination, { access: replacesDevice ? "remove" : "write" });
        if (how !== "copy" && typeof destination === "string")
          recordCopiedContent(recording, place, how, source, destination);
      }
  }
}

/** Inside the target, in its place, or either. */
function intoFolderChoices(recording: Recording, { sources, into }: Transfer, target: string): boolean[] {
  if (into !== undefined) return [into];
  const { disk } = recording.query;
  const real = realPath(recording, target);
  chargeWork(recording, recording.changes.length);
  if (sources.length > 1) return [true];
  const changed = recording.unordered > 0 || recording.changes.some((change) => isWithin(real, change.real));
  const isFolder = disk?.kindOf(target) === "folder";
  const removed = recording.changes.some((change) => change.kind === "remove" && isWithin(change.real, real));
  if (isFolder) return removed ? [true, false] : [true];
  return changed || target.endsWith("/") ? [true, false] : [false];
}

function inside(folder: string, source: Word): Word {
  if (typeof source !== "string") return { text: `${folder}/${source.text}`, prefix: folder };
  return `${folder}/${posix.basename(source)}`;
}

/** What arrives with a folder: files that matter under their new names, and links. */
function recordCopiedContent(
  recording: Recording,
  place: Place,
  how: Transfer["how"],
  source: Word,
  destination: string,
): void {
  const to = realPath(recording, destination);
  let bringsLinks = how === "link";
  for (const spelt of how === "link" ? [] : (locate(place, source) ?? [])) {
    const from = realPath(recording, spelt);
    const search = searchTree(recording, "write", from, { links: true }, [normalize(destination), to]);
    const { disk } = recording.query;
    if (disk?.kindOf(from) === "folder") {
      // A copy writes through whatever links the destination already holds.
      const present = searchTree(recording, "write", to, { links: true }, []);
      const through = present.links.filter((inner) => disk.kindOf(`${from}/${inner}`));
      const tree = search.complete && present.complete ? "searched" : "unsearched";
      record(recording, place, { kind: "write", path: normalize(destination), real: to, tree });
      for (const inner of [...search.found, ...through])
        recordPath(recording, place, `${destination}/${inner}`, { access: "write" });
    }
    recording.diskLookups.push({ kind: "copy", after: changesSoFar(recording), place, real: from, to: destination });
    bringsLinks ||= !search.complete || search.links.length > 0 || entryPath(recording, spelt) !== from;
  }
  if (bringsLinks) recording.changes.push({ kind: "link", real: entryPath(recording, destination) });
}
