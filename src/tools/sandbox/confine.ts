import { type ChildProcess, type IOType, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, readFileSync } from "node:fs";
import type { Duplex, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import type { Bounds } from "../../gate/bounds.js";
import { sleep } from "../../runtime/signals.js";
import { findBash, withStreams } from "../system-program.js";
import { planMounts } from "./mounts.js";
import { addPlaceholders, removePlaceholders } from "./placeholders.js";
import { survey } from "./survey.js";
import { type SweepInput, sweep } from "./sweep.js";
import { viewFor } from "./view.js";

export type Streams = [IOType, IOType, IOType];

export interface Bubblewrap {
  program: string;
  filter: Buffer;
  readable: readonly string[];
}

export interface Job {
  command: string;
  network: boolean;
  streams: Streams;
  env?: Readonly<Record<string, string>>;
  signal?: AbortSignal;
  /** Also find out which folder the command ends in. */
  reportsFolder?: boolean;
}

export interface Confined {
  process: ChildProcess;
  signal(signal: NodeJS.Signals): void;
  /** Once nothing of the command is left. Rejects if it never started. */
  ended: Promise<{ exit: number | NodeJS.Signals; notes: string[]; lastFolder?: string }>;
}

/** `--new-session` takes the terminal away, so that nothing can be typed into it. */
export const ISOLATION =
  "--unshare-all --unshare-user --disable-userns --cap-drop ALL --new-session --die-with-parent".split(" ");
const [ARGUMENTS, FILTER, STATUS, LIFELINE, FOLDER, FIRST_HELD] = [3, 4, 5, 6, 7, 8];
const LONGEST_PATH = 4096;

/** A descriptor that this process inherited would be passed on, and could lead anywhere. */
const CLOSE_AND_RUN =
  'cd /proc/self/fd && for n in *; do ((n > 2 && n != $3)) && exec {n}>&-; done; cd -- "$1" && exec "$0" --norc -c -- "$2"';
/** On the command's own first line, so that line numbers in errors stay right. */
const REPORT_FOLDER = `exec {holdpoint_fd}>&${FOLDER} ${FOLDER}>&-; trap '{ pwd -P >&$holdpoint_fd; } 2>/dev/null' EXIT; `;

const KEPT_VARIABLES =
  /^(PATH|USER|LOGNAME|LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|COLORTERM|NO_COLOR|CI|VIRTUAL_ENV|CONDA_PREFIX|JAVA_HOME|GOROOT|(PYENV|RBENV)_(ROOT|VERSION))$/;
const NETWORK_VARIABLES = /^((https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/i;

/** A list of what is kept, since a secret can have any name. */
function cleanEnvironment(home: string, network: boolean): Record<string, string> {
  const kept = Object.entries(process.env).filter(
    ([name]) => KEPT_VARIABLES.test(name) || (network && NETWORK_VARIABLES.test(name)),
  );
  return { ...Object.fromEntries(kept), HOME: home, TMPDIR: "/tmp" };
}

/** Sweeps if this process dies first: its input closes once both this process and the sandbox are gone. */
function startWatchdog(before: SweepInput): ChildProcess & { stdin: Writable } {
  const script = fileURLToPath(new URL("./sweep-main.js", import.meta.url));
  const pieces = JSON.stringify(before).match(/.{1,30000}/gsu) ?? [];
  const args = ["-c", 'while read -r _; do :; done; exec "$@"', "sh", process.execPath, script, ...pieces];
  return spawn("/bin/sh", args, { cwd: "/", env: {}, detached: true, stdio: ["pipe", "ignore", "ignore"] }).on(
    "error",
    () => {},
  );
}

/** The first process of a namespace becomes a zombie only when all the others have ended. */
function isAlive(pid: number): boolean {
  try {
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended.
  }
}

function follow(child: ChildProcess, cleanUp: () => Promise<string[]>): Confined {
  const reports = child.stdio.at(STATUS) as Duplex;
  let status = "";
  let killed = false;
  reports.setEncoding("utf8").on("data", (text) => {
    status += text;
  });
  const folderReport = (child.stdio.at(FOLDER) as Duplex).setEncoding("utf8");
  let folder = "";
  folderReport.on("data", (text) => {
    folder = (folder + text).slice(-LONGEST_PATH);
  });
  const firstProcess = (): number => Number(/"child-pid": (\d+)/.exec(status)?.[1]);
  const end = async (): Confined["ended"] => {
    const [code, signal] = await once(child, "exit").catch(() => [1]);
    await finished(reports, { writable: false }).catch(() => {});
    for (const pid = firstProcess(); isAlive(pid); await sleep(2)) send(pid, "SIGKILL");
    await finished(folderReport, { writable: false }).catch(() => {});
    const notes = await cleanUp();
    const lastFolder = /^(\/.*)\n$/.exec(folder)?.[1];
    if (signal || killed || status.includes('"exit-code"')) return { exit: code ?? signal, notes, lastFolder };
    throw new Error("The sandbox could not be set up, so the command did not start.");
  };
  return {
    process: child,
    ended: end(),
    signal(signal) {
      if (child.exitCode !== null || child.signalCode !== null) return;
      const pid = firstProcess();
      killed ||= signal === "SIGKILL";
      if (!pid) reports.once("data", () => send(firstProcess(), "SIGKILL"));
      else send(signal === "SIGKILL" ? pid : -pid, signal);
    },
  };
}

/** Starts a command under bubblewrap. Where that fails it throws, and nothing runs. */
export async function confine({ program, filter, readable }: Bubblewrap, bounds: Bounds, job: Job): Promise<Confined> {
  const placeholders = addPlaceholders(bounds);
  const held: number[] = [];
  let watchdog: ChildProcess | undefined;
  try {
    const view = viewFor(bounds, readable);
    const outside = await Promise.all(view.shown.map(({ path, search }) => survey(path, search, bounds)));
    const before = { bounds, placeholders, found: await survey(bounds.workspace, "workspace", bounds) };
    job.signal?.throwIfAborted();
    const mounts = planMounts(bounds, view, [...outside.flat(), ...before.found], FIRST_HELD);
    held.push(...mounts.held);
    const variables = Object.entries({ ...cleanEnvironment(bounds.home, job.network), ...job.env });
    const args = [
      ...ISOLATION,
      ...(job.network ? ["--share-net"] : []),
      ...mounts.args,
      ...variables.flatMap((variable) => ["--setenv", ...variable]),
      ...["--chdir", bounds.cwd, "--seccomp", FILTER, "--json-status-fd", STATUS, "--sync-fd", LIFELINE],
    ];
    // A NUL would end its argument, and start one of its own.
    if (args.some((arg) => String(arg).includes("\0"))) throw new Error("A variable holds a NUL character.");
    const bash = findBash();
    const [command, kept] = job.reportsFolder ? [REPORT_FOLDER + job.command, FOLDER] : [job.command, 0];
    watchdog = withStreams(startWatchdog(before));
    const child = spawn(
      program,
      ["--args", String(ARGUMENTS), "--", bash, "--norc", "-c", CLOSE_AND_RUN, bash, bounds.cwd, command, String(kept)],
      {
        cwd: "/",
        env: {},
        detached: true,
        stdio: [...job.streams, "pipe", "pipe", "pipe", watchdog.stdin, "pipe", ...held],
      },
    );
    (withStreams(child).stdio[ARGUMENTS] as Duplex).on("error", () => {}).end(`${args.join("\0")}\0`);
    (child.stdio[FILTER] as Duplex).on("error", () => {}).end(filter);
    return follow(child, () => sweep(before).finally(() => watchdog?.kill("SIGKILL")));
  } catch (error) {
    watchdog?.kill("SIGKILL");
    removePlaceholders(placeholders);
    throw error;
  } finally {
    for (const descriptor of held) closeSync(descriptor);
  }
}
