// A mount guards only what exists. What a command makes under a reserved name is set aside when it ends.

import { chmodSync, lstatSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { describeError } from "../../core/errors.js";
import { type Bounds, isWithin } from "../../gate/bounds.js";
import { isInertConfig, steersGit } from "./git.js";
import { type Placeholder, removePlaceholders } from "./placeholders.js";
import { succeeds } from "./succeeds.js";
import { type Found, onDisk, survey } from "./survey.js";

/** All that a sweep needs, as plain data. */
export interface SweepInput {
  bounds: Bounds;
  found: Found[];
  placeholders: Placeholder[];
}

const MAX_NOTES = 20;

const quarantineName = ({ bytes, inode }: Found): Buffer => onDisk(`${bytes}.quarantined-${inode}`);

function isHarmless({ path, kind }: Found): boolean {
  if (kind === "file") return basename(path) === "config" && isInertConfig(path);
  let names = ["?"];
  if (kind === "folder") succeeds(() => (names = readdirSync(path)));
  return names.every((name) => name.endsWith(".sample") && basename(path) === "hooks");
}

function isAsBefore(now: Found, was: Found | undefined): boolean {
  if (!was || now.kind !== was.kind || now.target !== was.target) return false;
  if (now.kind === "link" || (now.inode === was.inode && now.bornMs === was.bornMs)) return true;
  // A mounted file can only be replaced from outside: by an editor, or after another command's sweep took it away.
  return now.kind === "file" && !succeeds(() => lstatSync(quarantineName(was)));
}

function makeAccessible(bytes: string): void {
  chmodSync(onDisk(bytes), lstatSync(onDisk(bytes)).mode | 0o700);
}

function quarantine(found: Found): void {
  succeeds(() => makeAccessible(dirname(found.bytes)));
  if (succeeds(() => renameSync(onDisk(found.bytes), quarantineName(found)))) return;
  rmSync(onDisk(found.bytes), { recursive: true });
}

/** Also beneath a folder that the command has made unreadable. The command's own links lead the sweep nowhere. */
async function surveyAll(bounds: Bounds, earlier: Map<string, Found>): Promise<Found[]> {
  const tried = new Set<string>();
  for (;;) {
    const found = await survey(bounds.workspace, "workspace", bounds, (each) =>
      isAsBefore(each, earlier.get(each.bytes)),
    );
    const unreadable = found.filter(
      ({ kind, bytes }) => kind === "unlisted" && earlier.get(bytes)?.kind !== kind && !tried.has(bytes),
    );
    if (unreadable.length === 0) return found;
    for (const { bytes } of unreadable) succeeds(() => tried.add(bytes) && makeAccessible(bytes));
  }
}

/** Says what it undid. Nothing of the command may be running. */
export async function sweep({ bounds, found: before, placeholders }: SweepInput): Promise<string[]> {
  const earlier = new Map(before.map((each) => [each.bytes, each]));
  const after = bounds.writable ? await surveyAll(bounds, earlier) : before;
  const notes: string[] = [];
  const undo = ({ path }: Found, what: string, step: () => void): void => {
    const name = relative(bounds.workspace, path);
    try {
      step();
      notes.push(`The sandbox does not let a command make or change ${name}, so it was ${what}.`);
    } catch (error) {
      notes.unshift(`${name} is protected, and could not be ${what}. Tell the user. (${describeError(error)})`);
    }
  };
  /** Folders that were mounted, or have been set aside: what is in them needs nothing more. */
  const handled: string[] = [];
  const reserved = after.filter(({ reserved, path }) => reserved && isWithin(bounds.workspace, path));
  for (const now of reserved.sort((a, b) => a.path.length - b.path.length)) {
    if (handled.some((folder) => isWithin(folder, now.bytes))) continue;
    const isUnchanged = isAsBefore(now, earlier.get(now.bytes));
    if (!isUnchanged && isHarmless(now)) continue;
    // A new HEAD can make an old folder git's. To rename that folder would take what it holds out from under its rule.
    const holdsGuarded = before.some(({ bytes }) => bytes !== now.bytes && isWithin(now.bytes, bytes));
    const beside = { ...now, path: join(dirname(now.path), "HEAD"), bytes: join(dirname(now.bytes), "HEAD") };
    const culprit = holdsGuarded && steersGit(basename(now.path)) ? beside : now;
    if (!isUnchanged && succeeds(() => lstatSync(onDisk(culprit.bytes))))
      undo(culprit, `set aside as ${basename(String(quarantineName(culprit)))}`, () => quarantine(culprit));
    if (now.kind === "folder") handled.push(now.bytes);
  }
  for (const link of before) {
    const { target, bytes } = link;
    const isGone = link.reserved && !succeeds(() => lstatSync(onDisk(bytes)));
    if (!target || !isGone) continue;
    succeeds(() => makeAccessible(dirname(bytes)));
    undo(link, "put back", () => symlinkSync(target, onDisk(bytes)));
  }
  removePlaceholders(placeholders);
  return notes.length > MAX_NOTES ? [...notes.slice(0, MAX_NOTES), `And ${notes.length - MAX_NOTES} more.`] : notes;
}
