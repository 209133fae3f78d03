import { spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { JsonObject } from "../../core/json.js";
import { confinementOf } from "../../core/tool.js";
import { boundsOf, isWithin } from "../../gate/bounds.js";
import type { ClaimedCall } from "../../gate/claimed-run.js";
import { localDisk } from "../../gate/disk.js";
import { findBash, findSystemProgram } from "../system-program.js";
import { type Bubblewrap, type Confined, confine, ISOLATION, type Job } from "./confine.js";
import { seccompFilter } from "./seccomp.js";

interface Sandbox {
  /** Fixed when it is opened. A sandbox that fails later fails its call, and never falls back. */
  state: "ready" | "missing";
  /** For the card, and for the model. */
  summary: string;
  /** Why a call cannot be confined in this folder. */
  faultAt(cwd: string, args: JsonObject): string | undefined;
  start(claim: ClaimedCall, job: Job): Promise<Confined>;
}

const SUMMARY =
  "Runs bash in a sandbox: no network, no secret files, and writes only in the workspace and in a /tmp that is emptied after each call.";

/** bubblewrap once it has been seen to work here, or else why it does not. */
export function findBubblewrap(readable: readonly string[]): Bubblewrap | string {
  const filter = seccompFilter();
  if (process.platform !== "linux" || !filter) return "it needs Linux on x64 or arm64";
  const program = findSystemProgram("bwrap");
  if (!program) return "bubblewrap is not installed";
  const root = openSync("/", "r");
  const mounts = ["--ro-bind-fd", "3", "/", "--proc", "/proc", "--dev", "/dev"];
  const trial = spawnSync(program, [...ISOLATION, ...mounts, "--", findBash(), "--norc", "-c", ":"], {
    env: {},
    stdio: ["ignore", "ignore", "pipe", root],
    timeout: 30_000,
  });
  closeSync(root);
  if (trial.status === 0) return { program, filter, readable };
  return trial.error?.message ?? String(trial.stderr).trim().replace(/\.$/, "");
}

export function openSandbox(readable: readonly string[]): Sandbox {
  const found = findBubblewrap(readable.map((path) => resolve(path.replace(/^~(?=\/|$)/, homedir))));
  const isMissing = typeof found === "string";
  const state = isMissing ? "missing" : "ready";
  return {
    state,
    summary: isMissing ? `Runs bash UNCONFINED, as no sandbox is available: ${found}.` : SUMMARY,
    faultAt(cwd, args) {
      if (isMissing || confinementOf({ sandbox: state }, args) === "host") return undefined;
      const isTooWide = [localDisk.realPath(homedir()), found.program].some((path) => isWithin(cwd, path));
      return isTooWide
        ? `The sandbox will not open all of ${cwd} to a command. Work in a project's folder.`
        : undefined;
    },
    start: (claim, job) => (isMissing ? Promise.reject(new Error(found)) : confine(found, boundsOf(claim), job)),
  };
}
