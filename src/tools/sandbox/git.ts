// What in a repository decides which programs git runs.
import { createHash } from "node:crypto";
import { lstatSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { localDisk } from "../../gate/disk.js";

const STEERING = new Set(["config", "config.worktree", "commondir", "hooks"]);
const SECTION = /^\[(core|user|extensions|remote|branch)( "[\w./-]+")?\]$/;
const INERT_SETTING =
  /^(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|objectformat|name|email|url|fetch|remote|merge) = [^\\]*$/;
const NAMES_A_PATH = /^\s*(?:\[[^\]]*\]\s*)?(hookspath|path)\s*=\s*"?([^"\n;#]*[^"\s;#])/gim;
const LARGEST_INDEX = 256 * 1024 * 1024;

/** git takes any folder with these entries for a repository, whatever it is called. */
export function isGitFolder(folder: string, names: string[]): boolean {
  const has = (name: string): boolean => names.some((each) => each.toLowerCase() === name);
  return basename(folder).toLowerCase() === ".git" || (has("head") && (has("objects") || has("commondir")));
}

export function steersGit(name: string): boolean {
  return STEERING.has(name);
}

/** It holds only what `git init` and `git clone` write, none of which names a program. */
export function isInertConfig(path: string): boolean {
  const lines = localDisk.readText(path)?.split("\n");
  const isInert = (line: string): boolean => line === "" || SECTION.test(line) || INERT_SETTING.test(line);
  return lines?.every((line) => isInert(line.trim()) && !line.includes("::")) ?? false;
}

/** The files that a config includes, and the folder that it takes hooks from. */
export function pathsNamedBy(config: string, home: string): string[] {
  return [...(localDisk.readText(config) ?? "").matchAll(NAMES_A_PATH)].map(([, key = "", value = ""]) => {
    const from = key.toLowerCase() === "path" ? dirname(config) : dirname(dirname(config));
    const path = resolve(
      from,
      value.replace(/^~(?=\/)/, () => home),
    );
    // husky's hooks call the scripts in the folder above.
    return basename(path) === "_" ? dirname(path) : path;
  });
}

/**
 * Tells whether the workspace's repository has a file's very content. To hide that would break `git diff` and keep
 * nothing from `git show`. It goes by the content's hash: a command can add a name to the index, but not that.
 */
export function committedIn(workspace: string): (path: string) => boolean {
  let index: Buffer | undefined;
  return (path) => {
    const text = localDisk.readText(path);
    if (text === undefined) return false;
    index ??= readIndex(join(workspace, ".git/index"));
    return index.includes(
      createHash("sha1")
        .update(`blob ${Buffer.byteLength(text)}\0${text}`)
        .digest(),
    );
  };
}

function readIndex(path: string): Buffer {
  try {
    const stats = lstatSync(path);
    return stats.isFile() && stats.size < LARGEST_INDEX ? readFileSync(path) : Buffer.alloc(0);
  } catch {
    return Buffer.alloc(0);
  }
}
