import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { describeError, HoldpointError, hasCode } from "../core/errors.js";
import { POLICY_FILE_NAMES, type PolicySource } from "../core/policy.js";
import { worktreesAround } from "../footprint/worktrees.js";
import { localDisk } from "../gate/disk.js";
import { BUILT_IN_POLICY, parsePolicy } from "../policy/parse-policy.js";
import type { Policy, PolicyDocument } from "../policy/policy.js";
import { type Machine, requirePassingTests } from "../policy/run-tests.js";
import { holdpointHome } from "./home.js";

const MAX_BYTES = 4 * 1024 * 1024;
/** Some file systems keep times this coarsely, so a file this fresh can change again and look the same. */
const TIMESTAMP_GRAIN_MS = 2000;
/** A file that has lost lines may still be being written. It is accepted once it has been unchanged this long. */
const QUIET_MS = 1000;
const MAX_WAITS = 4;

/** The nearest policy file, in `from` or a folder above it. A git worktree that has none gets the main worktree's. */
export function findPolicyFile(from: string): string | undefined {
  const start = resolve(from);
  for (let folder = start; ; folder = dirname(folder)) {
    const file = policyFileIn(folder) ?? mainWorktreesPolicy(folder, start);
    if (file || folder === dirname(folder)) return file;
  }
}

function policyFileIn(folder: string): string | undefined {
  const [first, second] = POLICY_FILE_NAMES.map((name) => join(folder, name)).filter(isPresent);
  if (second)
    throw new HoldpointError("invalid_policy", `${first}: ${basename(second)} is beside it. Keep only one of them.`);
  return first;
}

/** A policy that is not committed is in no other worktree, and its denials must hold there too. */
function mainWorktreesPolicy(root: string, start: string): string | undefined {
  if (localDisk.kindOf(join(root, ".git")) !== "file") return undefined;
  const real = localDisk.realPath(root);
  const [main, ...linked] = worktreesAround(localDisk, real);
  if (!main || !linked.includes(real) || localDisk.kindOf(join(main, ".git")) !== "folder") return undefined;
  for (let folder = join(main, relative(root, start)); ; folder = dirname(folder)) {
    const file = policyFileIn(folder);
    if (file || folder === main) return file;
  }
}

/** A dangling link counts: passing over it would put a looser policy in its place. */
function isPresent(file: string): boolean {
  return existsSync(dirname(file)) && lstatSync(file, { throwIfNoEntry: false }) !== undefined;
}

/**
 * Loads a policy, and returns a function that gives the current one. That function never throws: when the
 * file has turned bad it keeps the last good policy, and tells `onReloadError` once for each problem.
 */
export async function openPolicy(
  option: string | PolicyDocument | undefined,
  cwd: string,
  onReloadError: (error: HoldpointError) => void,
  parse = parsePolicy,
): Promise<() => Promise<Policy>> {
  const chosen = option ?? findPolicyFile(cwd);
  if (typeof chosen === "string") return followFile(resolve(cwd, chosen), onReloadError, parse);
  const policy = await loadPolicy(
    chosen === undefined ? BUILT_IN_POLICY : { text: JSON.stringify(chosen) },
    cwd,
    parse,
  );
  return async () => policy;
}

/** Parses a policy and runs all its tests, on this machine's disk. */
async function loadPolicy(source: PolicySource, cwd: string, parse = parsePolicy): Promise<Policy> {
  const policy = await parse(source);
  if (policy.tests.length > 0) await requirePassingTests(policy, localMachine(cwd));
  return policy;
}

export function localMachine(cwd: string): Machine {
  const real = (path: string): string => localDisk.realPath(resolve(path));
  const storePaths = [holdpointHome(), join(holdpointHome(), "holdpoint.db")].map(real);
  return { disk: localDisk, cwd: real(cwd), home: real(homedir()), storePaths };
}

async function followFile(
  file: string,
  onError: (error: HoldpointError) => void,
  parse: typeof parsePolicy,
): Promise<() => Promise<Policy>> {
  let stamp = stampOf(file);
  let current = Promise.resolve(await loadPolicy(await readFinished(file), dirname(file), parse));
  let reported: string | undefined;

  async function reload(last: Policy): Promise<Policy> {
    try {
      const source = await readFinished(file, last.source.text);
      const same = source.text === last.source.text && source.target === last.source.target;
      const policy = same ? last : await loadPolicy(source, dirname(file), parse);
      reported = undefined;
      return policy;
    } catch (error) {
      const problem = hasCode(error, "invalid_policy") ? error : unreadable(file, describeError(error));
      if (problem.message !== reported) queueMicrotask(() => onError(problem));
      reported = problem.message;
      return last;
    }
  }

  return () => {
    const now = stampOf(file);
    if (now === undefined || now !== stamp) current = current.then(reload);
    stamp = now;
    return current;
  };
}

/**
 * Reads a policy file once its writer has finished. An editor empties a file and then fills it, and any start of a
 * policy may be a valid one without the deny rules. `lastText` is what the file held when it was last accepted.
 */
export async function readFinished(file: string, lastText = ""): Promise<PolicySource> {
  for (let waits = 0; waits < MAX_WAITS; waits++) {
    const source = readPolicyFile(file);
    const isEmpty = source.text.trim() === "";
    if (!isEmpty && keepsEveryLine(source.text, lastText)) return source;
    const quietMs = Math.abs(Date.now() - statSync(file).ctimeMs);
    if (quietMs < QUIET_MS) await new Promise((resolve) => setTimeout(resolve, QUIET_MS - quietMs + 10));
    else if (!isEmpty || lastText.trim() === "") return source;
    else throw new HoldpointError("invalid_policy", `${file}: it is now empty. For no rules, write "mode: standard".`);
  }
  throw unreadable(file, "it is still being written");
}

function keepsEveryLine(text: string, lastText: string): boolean {
  const linesOf = (each: string): string[] => each.split(/[\r\n]+/).filter((line) => line.trim() !== "");
  const counts = new Map<string, number>();
  for (const line of linesOf(text)) counts.set(line, (counts.get(line) ?? 0) + 1);
  for (const line of linesOf(lastText)) counts.set(line, (counts.get(line) ?? 0) - 1);
  return [...counts.values()].every((count) => count >= 0);
}

/** Equal while the file is unchanged; undefined when only its content can tell. */
function stampOf(file: string): string | undefined {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(file);
    return Date.now() - ctimeMs < TIMESTAMP_GRAIN_MS ? undefined : `${ino}:${size}:${mtimeMs}:${ctimeMs}`;
  } catch {
    return undefined;
  }
}

export function readPolicyFile(path: string): PolicySource {
  const text = readSettingsText(path);
  const file = join(realpathSync(dirname(path)), basename(path));
  const target = realpathSync(path);
  return { text, file, ...(target === file ? {} : { target }) };
}

/** A small text file as an editor saved it: UTF-8, or UTF-16 with a byte order mark. */
export function readSettingsText(file: string): string {
  let bytes: Buffer;
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > MAX_BYTES) throw new Error("it is over the limit of 4 MiB");
    bytes = readFileSync(file);
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw unreadable(file, missing ? "there is no such file" : describeError(error));
  }
  try {
    const text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
    if (!text.includes("\0")) return text;
  } catch {
    // Refused below: a guessed code page could turn a deny rule's path into one that matches nothing.
  }
  throw unreadable(file, "it is not UTF-8 text, or UTF-16 with a byte order mark. Save it as UTF-8");
}

/** By its byte order mark. */
function encodingOf([first, second]: Buffer): string {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
}

function unreadable(file: string, cause: string): HoldpointError {
  return new HoldpointError("invalid_policy", `${file}: cannot be read: ${cause}.`, { details: { file } });
}
