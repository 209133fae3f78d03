import { posix } from "node:path";
import { isWithin, namesOf } from "./path-pattern.js";
import { normalize, recordPath } from "./paths.js";
import { type Change, chargeWork, type DiskLookup, type Recording, recordUnreadable } from "./recording.js";
import { matchesWildcard } from "./wildcard.js";

/** The disk is read before the line runs. This marks the lookups that the line itself would outdate, as `ln -s x a; cat a` does. */
export function recordInterference(recording: Recording): void {
  if (recording.changes.length === 0) return;
  const links = recording.changes.flatMap((change, index) => (change.kind === "link" ? [{ change, index }] : []));
  if (recording.trustsIgnoreFiles && recording.changes.some(({ real }) => /\/\.(git|rg)?ignore$/i.test(real)))
    recording.lineCaution ??= "the line changes which files its search passes over";
  // Following a copy adds looks, which are then checked in their turn.
  for (const look of recording.diskLookups) {
    if (look.kind === "glob" || look.kind === "copy") {
      const earlier = recording.changes.slice(0, look.after);
      chargeWork(recording, earlier.length);
      for (const change of earlier)
        if (look.kind === "glob") checkGlob(recording, look, change);
        else followCopy(recording, look, change);
      continue;
    }
    chargeWork(recording, links.length);
    if (links.some(({ change, index }) => index < look.after && passesThrough(look, change.real)))
      recordUnreadable(recording, look.place, normalize(look.spelt), "the line changes a link on this path", look.kind);
  }
}

function passesThrough({ spelt, real, tree }: DiskLookup & { kind: "read" | "write" }, link: string): boolean {
  return (
    spelt.includes("/..") || isWithin(link, real) || isWithin(link, normalize(spelt)) || (tree && isWithin(real, link))
  );
}

function checkGlob(recording: Recording, look: DiskLookup & { kind: "glob" }, change: Change): void {
  const [name] = isWithin(look.real, change.real) ? namesOf(change.real.slice(look.real.length)) : [];
  const entry = name !== undefined && matchesWildcard(look.name, name) ? posix.join(look.real, name) : undefined;
  const appears = entry !== undefined && !recording.query.disk?.kindOf(entry);
  if (appears && name?.startsWith("-"))
    recordUnreadable(recording, look.place, name, "the line makes a file that a glob would turn into a flag");
  if (appears || (change.kind === "remove" && change.real === entry) || isWithin(change.real, look.real))
    recording.lineCaution ??= "the line changes the files that one of its globs matches";
}

/** A file that is written into a folder goes where the folder goes. */
function followCopy(recording: Recording, look: DiskLookup & { kind: "copy" }, { kind, real }: Change): void {
  if (kind === "write" && real !== look.real && isWithin(look.real, real))
    recordPath(recording, look.place, `${look.to}/${real.slice(look.real.length)}`, { access: "write" });
}
