// A conversation's project decides its policy and its workspace. It is pinned when the conversation begins,
// because the folder of a later call may be the model's choice: Codex sends a command's `workdir` as `cwd`.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { sessionHeader } from "../../adapters/hooks/codex-transcript.js";
import type { HostCall } from "../../adapters/hooks/dialect.js";
import type { Host } from "../../adapters/hooks/hosts.js";
import { describeError, HoldpointError } from "../../core/errors.js";
import { holdpointHome } from "../../wiring/home.js";
import { sha256 } from "./cache-file.js";

const KEPT_MS = 90 * 86_400_000;

function pinsFolder(): string {
  return join(holdpointHome(), "projects");
}

/** A built-in rule guards these files by their extension. */
function pinFile(host: Host, conversation: string): string {
  return join(pinsFolder(), `${host}-${sha256(conversation).toString("hex", 0, 16)}.holdpoint-project`);
}

export function pinProject(host: Host, conversation: string, project: string): void {
  const folder = pinsFolder();
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Renamed into place, so that a parallel call never reads half a path.
  const draft = join(folder, `draft-${process.pid}.holdpoint-project`);
  writeFileSync(draft, project, { mode: 0o600 });
  renameSync(draft, pinFile(host, conversation));
  for (const file of readdirSync(folder).map((name) => join(folder, name))) {
    const pinnedAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - pinnedAt > KEPT_MS) rmSync(file, { force: true });
  }
}

function pinnedProject(host: Host, conversation: string): string | undefined {
  const file = pinFile(host, conversation);
  try {
    const project = readFileSync(file, "utf8");
    return isAbsolute(project) ? project : undefined;
  } catch {
    return undefined;
  }
}

/** Where a Codex session began, for when its `SessionStart` hook is not installed or not trusted. */
function folderInTranscript(file: string | undefined): string | undefined {
  const cwd = sessionHeader(file)?.cwd;
  return typeof cwd === "string" && isAbsolute(cwd) ? cwd : undefined;
}

/** The project of the call's conversation. If none is pinned yet, this pins it. */
export function projectOf(host: Host, call: HostCall): string {
  if (call.hostKeepsProject || call.conversation === undefined) return call.project;
  const pinned = pinnedProject(host, call.conversation);
  if (pinned) return pinned;
  const began = host === "codex" ? folderInTranscript(call.transcript) : call.project;
  try {
    pinProject(host, call.conversation, began ?? call.project);
  } catch (error) {
    // With no pin and no word from the host, the model would choose the project anew with each call.
    if (began === undefined)
      throw new HoldpointError("invalid_input", `The conversation's project cannot be kept: ${describeError(error)}`);
  }
  return began ?? call.project;
}
