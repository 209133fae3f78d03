import { posix } from "node:path";
import { isWithin, namesOf } from "./path-pattern.js";
import { normalize, recordPath } from "./paths.js";
import { type Change, type Look, type Recording, recordUnreadable, spend } from "./recording.js";
import { matchesWildcard } from "./wildcard.js";

/** The disk was read before the line ran. This accounts for the answers that the line itself would change. */
export function recordInterference(recording: Recording): void {
  if (recording.changes.length === 0) return;
  const links = recording.changes.flatMap((change, index) => (change.kind === "link" ? [{ change, index }] : []));
  if (recording.trustsIgnoreFiles && recording.changes.some(({ real }) => /\/\.(git|rg)?ignore$/i.test(real)))
    recording.doubt ??= "the line changes which files its search passes over";
  // Following a copy adds looks, which are then checked in their turn.
  for (const look of recording.looks) {
    if (look.kind === "glob" || look.kind === "copy") {
      const earlier = recording.changes.slice(0, look.after);
      spend(recording, earlier.length);
      for (const change of earlier)
        if (look.kind === "glob") checkGlob(recording, look, change);
        else followCopy(recording, look, change);
      continue;
    }
    spend(recording, links.length);
    if (links.some(({ change, index }) => index < look.after && passesThrough(look, change.real)))
      recordUnreadable(recording, look.place, normalize(look.spelt), "the line changes a link on this path", look.kind);
  }
}

function passesThrough({ spelt, real, tree }: Look & { kind: "read" | "write" }, link: string): boolean {
  return (
    spelt.includes("/..") || isWithin(link, real) || isWithin(link, normalize(spelt)) || (tree && isWithin(real, link))
  );
}

function checkGlob(recording: Recording, look: Look & { kind: "glob" }, change: Change): void {
  const [name] = isWithin(look.real, change.real) ? namesOf(change.real.slice(look.real.length)) : [];
  const entry = name !== undefined && matchesWildcard(look.name, name) ? posix.join(look.real, name) : undefined;
  const appears = entry !== undefined && !recording.query.disk?.kindOf(entry);
  if (appears && name?.startsWith("-"))
    recordUnreadable(recording, look.place, name, "the line makes a file that a glob would turn into a flag");
  if (appears || (change.kind === "remove" && change.real === entry) || isWithin(change.real, look.real))
    recording.doubt ??= "the line changes the files that one of its globs matches";
}

/** A file that is written into a folder goes where the folder goes. */
function followCopy(recording: Recording, look: Look & { kind: "copy" }, { kind, real }: Change): void {
  if (kind === "write" && real !== look.real && isWithin(look.real, real))
    recordPath(recording, look.place, `${look.to}/${real.slice(look.real.length)}`, { access: "write" });
}
