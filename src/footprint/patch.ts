import { recordPath } from "./paths.js";
import { type Place, type Recording, recordUnreadable } from "./recording.js";

const FILE_HEADER = /^\*\*\* (?:Add File|Update File|Delete File|Move to):(.*)$/s;
const MARKER = /^\*\*\* (Begin Patch|End Patch|End of File)$/;

/** The files that a patch in the format of Codex's `apply_patch` changes. */
export function recordPatch(recording: Recording, place: Place, patch: string): void {
  let files = 0;
  for (const raw of patch.split("\n")) {
    // Codex trims a line before it looks for a header. Rust's idea of space includes U+0085.
    const line = raw.replaceAll("\u0085", " ").trim();
    const path = FILE_HEADER.exec(line)?.[1]?.trim();
    if (path) {
      files++;
      recordPath(recording, place, path, { access: "write" });
    } else if (raw.startsWith("*** ") && !MARKER.test(line))
      recordUnreadable(recording, place, line, "the patch has a header that is not known");
  }
  if (files === 0) recordUnreadable(recording, place, patch, "the patch names no file");
}
