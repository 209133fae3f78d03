// Empty folders that stand where a command must make none, so that they can be mounted read-only.
import { mkdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import type { Bounds } from "../../gate/bounds.js";
import { succeeds } from "./succeeds.js";

/** Hosts take these up while they run, so they are kept from being made at all. Empty, they mean nothing to git. */
const HELD_EMPTY = [".claude", ".codex", ".gemini", ".cursor", ".git/hooks"];
/** By path, how many of this process's commands need a placeholder. Removing one lifts its mount in all of them. */
const users = new Map<string, number>();

export function addPlaceholders({ workspace, cwd, writable }: Bounds): string[] {
  const paths = writable
    ? [...new Set([workspace, cwd])].flatMap((at) => HELD_EMPTY.map((name) => join(at, name)))
    : [];
  const ours = paths.filter((path) => users.has(path) || succeeds(() => mkdirSync(path)));
  for (const path of ours) users.set(path, (users.get(path) ?? 0) + 1);
  return ours;
}

export function removePlaceholders(paths: string[]): void {
  for (const path of paths) {
    const left = (users.get(path) ?? 1) - 1;
    if (left > 0) users.set(path, left);
    else {
      users.delete(path);
      succeeds(() => rmdirSync(path));
    }
  }
}
