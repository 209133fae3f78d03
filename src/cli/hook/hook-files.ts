import { join } from "node:path";
import { readNoteFile, writeNoteFile } from "../../adapters/hooks/notes.js";
import { holdpointHome } from "../../wiring/home.js";

/** `doctor` starts its threads with this, so that its own call does not pass for the host's. */
export const DOCTOR_THREAD = "doctor-";
/** Writing the time for every call would add 1 ms to each. */
const FIRED_PRECISION_MS = 30_000;

export function notesFolder(): string {
  return join(holdpointHome(), "hook-notes");
}

function firedFolder(): string {
  return join(holdpointHome(), "hook-fired");
}

export function markFired(host: string, conversation: string | undefined): void {
  const isRecent = Math.abs(Date.now() - (lastFired(host) ?? 0)) < FIRED_PRECISION_MS;
  if (isRecent || conversation?.startsWith(DOCTOR_THREAD)) return;
  try {
    writeNoteFile(firedFolder(), host, String(Date.now()));
  } catch {
    // Only `doctor` reads it.
  }
}

/** When the host last brought a call to the hook. */
export function lastFired(host: string): number | undefined {
  return readNoteFile(firedFolder(), host);
}
