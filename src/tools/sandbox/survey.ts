// Finds what a confined command must not read, or not change, beneath one folder.
import { type Dirent, lstatSync, readdir, readlinkSync, type Stats } from "node:fs";
import { dirname } from "node:path";
import {
  type Bounds,
  type ClosedPath,
  compileClosed,
  fold,
  isHookSettings,
  isHostExtension,
  isPolicyFile,
  isSecret,
  isWithin,
} from "../../gate/bounds.js";
import { localDisk } from "../../gate/disk.js";
import { committedIn, isGitFolder, pathsNamedBy, steersGit } from "./git.js";

/**
 * What is looked for beside the store and the policy's paths: all that matters in a `workspace`; well-known `secrets`;
 * those at the `top` only; what is `private` to its owner, as root would otherwise read it; or just those `rules`.
 */
export type Search = "workspace" | "secrets" | "top" | "private" | "rules";

export interface Found {
  path: string;
  /** The path's bytes, as Latin-1: a name need not be UTF-8. */
  bytes: string;
  hidden: boolean;
  /** A command may not make such a thing either. */
  reserved: boolean;
  kind: "file" | "folder" | "link" | "unlisted";
  inode: number;
  bornMs: number;
  target?: string;
}

type Guard = Pick<Found, "hidden" | "reserved">;
/** `inner` is the folded path from the root's own folder. */
type Folder = { path: string; bytes: string; inner: string; closed: ClosedPath[]; vendored: boolean };
/** A folder that exists and cannot be read has no entries. */
type Listing = [Folder, entries: Dirent[] | undefined];

/** Other people's files: the keys in them are test data, or public certificates. */
const VENDORED = new Set(["node_modules", ".git", ".venv", "venv", "site-packages"]);
const FIXED: Guard = { hidden: false, reserved: true };
const HIDDEN: Guard = { hidden: true, reserved: false };
const FOLDERS_AT_ONCE = 64;

export const onDisk = (bytes: string): Buffer => Buffer.from(bytes, "latin1");
const bytesOf = (path: string): string => Buffer.from(path).toString("latin1");
const textOf = (bytes: string): string => (/^[ -~]*$/.test(bytes) ? bytes : onDisk(bytes).toString());

function statsOf(bytes: string): Stats | undefined {
  try {
    return lstatSync(onDisk(bytes));
  } catch {
    return undefined;
  }
}

function guardByRules(path: string, closed: ClosedPath[], { storePaths }: Bounds): Guard | undefined {
  const file = path.replace(/-(wal|shm|journal)$/, "");
  // SQLite would play a planted journal back into the store.
  if (storePaths.some((store) => isWithin(store, file))) return { hidden: true, reserved: path.endsWith("-journal") };
  const met = closed.filter(({ meet }) => meet(path).hit);
  return met.length > 0 ? { hidden: met.some(({ writeOnly }) => !writeOnly), reserved: true } : undefined;
}

/** `follows` tells whether what a link or a config names is guarded with it. */
export async function survey(
  root: string,
  search: Search,
  bounds: Bounds,
  follows = (_: Found): boolean => true,
): Promise<Found[]> {
  const found = new Map<string, Found>();
  const isCommitted = committedIn(bounds.workspace);
  const inWorkspace = search === "workspace";
  const rootName = fold(root.slice(dirname(root).length));

  function add(path: string, bytes: string, guard: Guard, kind?: Found["kind"]): void {
    const [stats, earlier] = [statsOf(bytes), found.get(bytes)];
    if (!stats) return;
    const [hidden, reserved] = [guard.hidden || !!earlier?.hidden, guard.reserved || !!earlier?.reserved];
    if (!kind && earlier?.hidden === hidden && earlier.reserved === reserved) return;
    const target = stats.isSymbolicLink() ? readlinkSync(onDisk(bytes)) : undefined;
    kind ??= target ? "link" : stats.isDirectory() ? "folder" : "file";
    const entry = { path, bytes, hidden, reserved, kind, target, inode: stats.ino, bornMs: stats.birthtimeMs };
    found.set(bytes, entry);
    if (!follows(entry)) return;
    // No mount can stand on a link, so what it leads to is guarded in its place.
    const further = target ? [path] : guard === FIXED && kind === "file" ? pathsNamedBy(path, bounds.home) : [];
    for (const real of further.map((path) => localDisk.realPath(path)))
      if (!isWithin(real, root) && (hidden || isWithin(root, real))) add(real, bytesOf(real), guard);
  }

  function guardByName(entry: Dirent, name: string, at: Folder, inGit: boolean): Guard | undefined {
    if (inWorkspace && (isPolicyFile(name) || (inGit && steersGit(name)) || (name === ".git" && !entry.isDirectory())))
      return FIXED;
    const inner = `${at.inner}/${name}`;
    if (inWorkspace && !at.vendored) {
      const fromRoot = inner.slice(rootName.length + 1);
      if (isHookSettings(fromRoot) || isHostExtension(fromRoot)) return FIXED;
    }
    // A named pipe's other end may be a process outside the sandbox.
    if (entry.isFIFO()) return HIDDEN;
    if (search === "private")
      return ((statsOf(`${at.bytes}/${entry.name}`)?.mode ?? 0) & 0o004) === 0 ? HIDDEN : undefined;
    if (search === "rules" || at.vendored || !isSecret(inner)) return undefined;
    // A virtual environment is often called .env.
    if (entry.isDirectory()) return isSecret(`${inner}/-`) ? HIDDEN : undefined;
    return name !== ".env" && isCommitted(`${at.path}/${textOf(entry.name)}`) ? undefined : HIDDEN;
  }

  /** This runs for every file before every command, so it tests a name before it builds or matches a path. */
  function visit(at: Folder, entries: Dirent[], queue: Folder[]): void {
    const inGit =
      inWorkspace &&
      isGitFolder(
        at.path,
        entries.map(({ name }) => name),
      );
    const within = found.get(at.bytes)?.reserved;
    const nearStore = bounds.storePaths.some((store) => isWithin(at.path, store) || isWithin(store, at.path));
    for (const entry of entries) {
      const text = textOf(entry.name);
      const name = fold(text);
      const suspects = at.closed.filter(({ mayEndIn }) => mayEndIn(name));
      const byName = guardByName(entry, name, at, inGit);
      const isGuardedLink = within && entry.isSymbolicLink();
      if (!byName && !isGuardedLink && !nearStore && suspects.length === 0 && !entry.isDirectory()) continue;

      const [path, bytes] = [`${at.path}/${text}`, `${at.bytes}/${entry.name}`];
      const byRules = nearStore || suspects.length > 0 ? guardByRules(path, suspects, bounds) : undefined;
      for (const guard of [byRules, byName, isGuardedLink && FIXED])
        if (guard && (guard.hidden || inWorkspace)) add(path, bytes, guard);
      if (!entry.isDirectory() || found.get(bytes)?.hidden) continue;
      const closed = at.closed.filter((rule) => {
        if (rule.anywhere && !suspects.includes(rule)) return true;
        const { hit, beneath } = rule.meet(path);
        return !hit && beneath;
      });
      const hasStore = nearStore && bounds.storePaths.some((store) => isWithin(path, store));
      const vendored = at.vendored || VENDORED.has(entry.name);
      if (closed.length > 0 || hasStore || (search !== "rules" && search !== "top"))
        queue.push({ path, bytes, inner: `${at.inner}/${name}`, closed, vendored });
    }
  }

  const closed = bounds.closed
    .map(compileClosed)
    .filter(
      (each) =>
        (inWorkspace || !each.writeOnly) &&
        (isWithin(each.root, root) || isWithin(root, each.root) || search === "secrets"),
    );
  const own = guardByRules(root, closed, bounds);
  if (own) add(root, bytesOf(root), own);
  let level: Folder[] = [{ path: root, bytes: bytesOf(root), inner: rootName, closed, vendored: false }];
  while (level.length > 0) {
    const next: Folder[] = [];
    for await (const batch of listInBatches(level)) {
      for (const [folder, entries] of batch) {
        if (entries) visit(folder, entries, next);
        else add(folder.path, folder.bytes, HIDDEN, "unlisted");
      }
    }
    level = next;
  }
  return [...found.values()];
}

/** Listing takes most of a survey's time, so the thread pool lists the next batch while the caller reads this one. */
async function* listInBatches(folders: Folder[]): AsyncGenerator<Listing[]> {
  const batchAt = (start: number): Promise<Listing[]> =>
    Promise.all(folders.slice(start, start + FOLDERS_AT_ONCE).map(list));
  let coming = batchAt(0);
  for (let start = 0; start < folders.length; start += FOLDERS_AT_ONCE) {
    const batch = coming;
    coming = batchAt(start + FOLDERS_AT_ONCE);
    yield await batch;
  }
}

function list(folder: Folder): Promise<Listing> {
  return new Promise((resolve) => {
    // By its dot, which fails for a folder whose names can be listed but not looked at.
    readdir(onDisk(`${folder.bytes}/.`), { withFileTypes: true, encoding: "latin1" }, (error, entries) => {
      const isGone = error?.code === "ENOENT" || error?.code === "ENOTDIR";
      resolve([folder, isGone ? [] : error ? undefined : entries]);
    });
  });
}
