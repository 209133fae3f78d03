import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { OutcomeUnknown } from "../core/errors.js";
import { newId } from "../core/ids.js";
import { drain, endWithin } from "./command-end.js";
import { type CommandLimits, SUPERVISE } from "./command-input.js";
import { BoundedText, type ShellResult } from "./output.js";
import { findSystemProgram, withStreams } from "./system-program.js";

export interface SshTarget {
  host: string;
  user: string;
  /** The host's public key, such as `ssh-ed25519 AAAA…`. No other is accepted. */
  hostKey: string;
  /** Default: 22. */
  port?: number;
  /** The private key's file. Default: the SSH agent, and the user's usual keys. */
  identityFile?: string;
  /** The folder on the host. Default: the user's home. */
  cwd?: string;
}

type Limits = Required<CommandLimits> & { signal: AbortSignal };

/** How long the host has to confirm that it killed a command. */
const CONFIRM_MS = 10_000;
const CONNECT_MS = 60_000;
const SETTINGS = [
  "BatchMode=yes",
  "StrictHostKeyChecking=yes",
  "HostKeyAlias=pinned",
  "UserKnownHostsFile=known_hosts",
  "GlobalKnownHostsFile=/dev/null",
  "UpdateHostKeys=no",
  "ConnectTimeout=20",
  "ServerAliveInterval=15",
  "LogLevel=ERROR",
];

function argumentsFor({ host, user, port, identityFile }: SshTarget, mark: string): string[] {
  const identity = identityFile ? ["-i", identityFile, "-o", "IdentitiesOnly=yes"] : [];
  const script = `printf ${mark} >&2; ${SUPERVISE}; printf ${mark} >&3; exit $code`;
  // The user's own settings could forward an agent, or share a connection whose key was never checked.
  const settings = ["-F", "/dev/null", "-E", "log", "-T", ...SETTINGS.flatMap((setting) => ["-o", setting])];
  return [...settings, ...identity, "-p", String(port), "-l", user, "--", host, `exec bash --norc -c '${script}'`];
}

/** The host writes `mark` to stderr when it is ready, and again when the command has ended. */
function followMarks(
  ssh: ChildProcessWithoutNullStreams,
  mark: string,
  stderr: BoundedText,
  onReady: () => void,
): { marks: number; rest: string } {
  const seen = { marks: 0, rest: "" };
  ssh.stderr.setEncoding("latin1").on("data", (text: string) => {
    const pieces = (seen.rest + text).split(mark);
    // The end of a chunk may be the start of a mark.
    const last = pieces.pop() ?? "";
    seen.rest = last.slice(-mark.length);
    for (const [index, piece] of [...pieces, last.slice(0, -mark.length)].entries()) {
      if (index > 0 && ++seen.marks === 1) onReady();
      if (seen.marks === 1) stderr.add(Buffer.from(piece, "latin1"));
    }
  });
  return seen;
}

async function runSession(folder: string, target: SshTarget, command: string, limits: Limits): Promise<ShellResult> {
  const program = findSystemProgram("ssh");
  if (!program) throw new Error("The command was not sent: OpenSSH's ssh is not installed.");
  limits.signal.throwIfAborted();
  const mark = `holdpoint-${newId()}`;
  const ssh = withStreams(spawn(program, argumentsFor(target, mark), { cwd: folder, detached: true }));
  const [stdout, stderr] = [new BoundedText(limits.outputBytes), new BoundedText(limits.outputBytes)];
  ssh.stdin.on("error", () => {});
  ssh.stdout.on("data", (chunk) => stdout.add(chunk));
  let onReady = (): void => {};
  const ready = new Promise<void>((resolve) => {
    onReady = resolve;
  });
  // Sent only once the host has answered, so that a failure before then is known to have run nothing.
  const seen = followMarks(ssh, mark, stderr, () => {
    if (!limits.signal.aborted) ssh.stdin.write(`${target.cwd}\0${command}\0`);
    onReady();
  });
  const kill = (): void => {
    ssh.stdin.end();
    setTimeout(() => ssh.kill("SIGKILL"), seen.marks === 0 ? 0 : CONFIRM_MS).unref();
  };
  const ended = once(ssh, "exit").finally(() => drain(ssh));
  // Connecting has a time limit of its own, and does not use up the command's.
  await endWithin(Promise.race([ready, ended]), kill, { ...limits, timeoutMs: CONNECT_MS });
  const { ending, killed } = await endWithin(ended, kill, limits);
  const exitCode: number | null = ending[0];
  if (seen.marks === 1) stderr.add(Buffer.from(seen.rest, "latin1"));

  // 255 is ssh's own code for a failure, unless the host has said that the command ended.
  if (seen.marks > 0 && exitCode !== null && (exitCode !== 255 || seen.marks > 1)) {
    const timedOut = killed && exitCode === 137;
    return { exitCode, stdout: String(stdout), stderr: String(stderr), ...(timedOut && { timedOut }) };
  }
  const log = await readFile(join(folder, "log"), "utf8").catch(() => "");
  const cause = log.trim().split(/\r?\n/).at(-1) || "bash did not start there.";
  if (seen.marks > 0) throw new OutcomeUnknown(`The connection to ${target.host} broke while the command ran.`);
  // The gate takes these words to mean that an effect may have happened.
  const plain = cause.replace(/timed out/gi, "got no answer").replace(/connection (reset|closed|lost)/gi, "cut off");
  throw new Error(`The command was not sent to ${target.host}: ${plain}`);
}

export async function runOverSsh(target: SshTarget, command: string, limits: Limits): Promise<ShellResult> {
  const folder = await mkdtemp(join(tmpdir(), "holdpoint-ssh-"));
  try {
    await writeFile(join(folder, "known_hosts"), `pinned ${target.hostKey}\n`);
    return await runSession(folder, target, command, limits);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
