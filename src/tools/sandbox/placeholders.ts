// Empty folders that stand where a command must make none, so that they can be mounted read-only. Removing one lifts
// its mount in every command that is running, so each command, of any process, holds a lease on it.
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Bounds } from "../../gate/bounds.js";
import { succeeds } from "./succeeds.js";

export interface Placeholder {
  path: string;
  /** An empty folder, beside the other commands' leases on the same path. */
  lease: string;
}

/** Hosts load these while they run, so they are kept from being made at all. Empty, they mean nothing to git. */
const HELD_EMPTY = [".claude", ".codex", ".gemini", ".cursor", ".opencode", ".git/hooks"];

function leasesOf(path: string): string {
  return join(
    tmpdir(),
    `holdpoint-${process.getuid?.()}-${createHash("sha256").update(path).digest("hex").slice(0, 24)}`,
  );
}

export function addPlaceholders({ workspace, cwd, writable }: Bounds): Placeholder[] {
  const paths = writable
    ? [...new Set([workspace, cwd])].flatMap((at) => HELD_EMPTY.map((name) => join(at, name)))
    : [];
  return paths
    .filter((path) => (existsSync(path) ? existsSync(leasesOf(path)) : existsSync(dirname(path))))
    .map((path) => {
      const lease = join(leasesOf(path), randomUUID());
      // The lease comes first, or another command would take the new folder for the user's own.
      succeeds(() => mkdirSync(lease, { recursive: true, mode: 0o700 }));
      succeeds(() => mkdirSync(path));
      return { path, lease };
    });
}

export function removePlaceholders(placeholders: Placeholder[]): void {
  for (const { path, lease } of placeholders) {
    succeeds(() => rmdirSync(lease));
    // This fails while another lease is in it.
    const wasLast = succeeds(() => rmdirSync(dirname(lease))) || !existsSync(dirname(lease));
    if (wasLast) succeeds(() => rmdirSync(path));
  }
}
