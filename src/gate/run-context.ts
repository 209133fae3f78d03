import { homedir } from "node:os";
import { resolve } from "node:path";
import { digest } from "../core/fingerprint.js";
import { newId } from "../core/ids.js";
import type { JsonObject } from "../core/json.js";
import type { RunContext, Terms } from "../core/ledger.js";
import { DEFAULT_LIMITS } from "../core/limits.js";
import { isName } from "../core/names.js";
import { MODES, type Mode, type OnAsk } from "../core/policy.js";
import { osUser } from "../runtime/process.js";
import { checkOptions, is, oneOf } from "../schema/options.js";
import { toPlainJson } from "../schema/plain-json.js";
import { localDisk } from "./disk.js";

export interface RunOptions {
  /** Whose agent this is. Default: the OS user. */
  owner?: string;
  /** The conversation, within which keys and grants count. Default: `id`, else the working folder. */
  thread?: string;
  /** Give one to find the run again after a restart. */
  id?: string;
  /** A name for the card. */
  agent?: string;
  /** The run's own mode. A run that comes back under another gets the stricter of the two. Default: the policy's. */
  mode?: Mode;
  /** The working folder. Default: the process's. */
  cwd?: string;
  /** What the run's tools may use. Shown on the card, bound into approvals, and given back to the tools. */
  permissions?: Record<string, unknown>;
  /** Nobody is there to answer, so a call that would ask is blocked. */
  unattended?: boolean;
}

export interface ChildOptions extends Omit<RunOptions, "owner" | "thread"> {
  /** A policy as an object, with `mode: standard` unless it says otherwise. It can only tighten its ancestors'. */
  policy?: object;
  /**
   * For a call that only the child's own policy asks about: `parent` (the default) asks a person, `deny` blocks it, and
   * `allow` runs it.
   */
  onAsk?: OnAsk;
}

/** The run that makes a call, and the terms on which the ledger judges it. */
export type CallEnvironment = Terms & { run: RunContext };

const SHARED_CHECKS = {
  id: is.name,
  agent: is.name,
  mode: oneOf(MODES),
  cwd: is.text,
  permissions: is.object,
  unattended: is.boolean,
};

function plainPermissions(permissions: object): JsonObject {
  return toPlainJson(permissions, DEFAULT_LIMITS) as JsonObject;
}

function threadOfFolder(cwd: string): string {
  return isName(cwd) ? cwd : digest(cwd);
}

/** The default thread is the working folder, which any number of conversations share. */
export function hasOwnThread({ thread, lineage }: RunContext): boolean {
  return thread !== threadOfFolder(lineage[0]?.cwd ?? "");
}

export function rootContext(options: RunOptions): RunContext {
  checkOptions("run", options, { owner: is.name, thread: is.name, ...SHARED_CHECKS });
  const { id, agent, mode, owner = osUser(), permissions = {}, unattended = false } = options;
  const cwd = localDisk.realPath(resolve(options.cwd ?? "."));
  return {
    owner,
    cwd,
    unattended,
    thread: options.thread ?? id ?? threadOfFolder(cwd),
    lineage: [{ id: id ?? newId(), agent, mode, cwd }],
    home: localDisk.realPath(homedir()),
    permissions: plainPermissions(permissions),
  };
}

export function checkChildOptions(options: ChildOptions): void {
  checkOptions("child", options, { ...SHARED_CHECKS, policy: is.object, onAsk: oneOf(["parent", "deny", "allow"]) });
}

export function childContext(parent: RunContext, options: ChildOptions): RunContext {
  checkChildOptions(options);
  const { id = newId(), agent, mode, onAsk, policy, cwd, permissions, unattended = false } = options;
  const folder = cwd === undefined ? parent.cwd : localDisk.realPath(resolve(parent.cwd, cwd));
  const link = { id, agent, mode, onAsk, cwd: folder, policy: policy && { text: JSON.stringify(policy) } };
  return {
    ...parent,
    lineage: [...parent.lineage, permissions ? { ...link, parentPermissions: parent.permissions } : link],
    cwd: folder,
    permissions: permissions ? plainPermissions(permissions) : parent.permissions,
    unattended: parent.unattended || unattended,
  };
}
