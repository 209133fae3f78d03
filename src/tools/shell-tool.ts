import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { JsonObject } from "../core/json.js";
import { confinementOf } from "../core/tool.js";
import { declareSandbox, takeClaim } from "../gate/claimed-run.js";
import type { Tool } from "../gate/define-tool.js";
import { environmentForChild } from "../runtime/process.js";
import { checkOptions, is, listOf } from "../schema/options.js";
import { drain, endWithin } from "./command-end.js";
import {
  type CommandArgs,
  type CommandLimits,
  commandSchema,
  faultInCommand,
  LIMIT_CHECKS,
  limitsOf,
  SUPERVISE,
} from "./command-input.js";
import { BoundedText, type ShellResult } from "./output.js";
import type { Confined } from "./sandbox/confine.js";
import { openSandbox } from "./sandbox/open-sandbox.js";
import { findBash, withStreams } from "./system-program.js";

export interface ShellOptions extends CommandLimits {
  /** `false`: commands run unconfined, and are judged like any other shell's. Default: `true`. */
  sandbox?: boolean;
  /** More files and folders for a confined command to read. */
  readable?: readonly string[];
  /** More variables for every command. */
  env?: Readonly<Record<string, string>>;
}

const isVariable = ([name, value]: [string, unknown]): boolean => /^\w+$/.test(name) && is.text[0](value);
const CHECKS = {
  ...LIMIT_CHECKS,
  sandbox: is.boolean,
  readable: listOf(is.name),
  env: [(value: unknown) => is.object[0](value) && Object.entries(value).every(isVariable), "names with text values"],
} as const;

const ASKING_FOR_MORE = {
  network: { type: "boolean", description: "Ask for the network, for this call. A person must agree." },
  host: { type: "boolean", description: "Ask to run outside the sandbox, for this call. A person must agree." },
};

function startUnconfined(command: string, cwd: string, more: ShellOptions["env"]): Confined {
  const env = { ...environmentForChild(), ...more };
  const child = withStreams(
    spawn(findBash(), ["--norc", "-c", `${SUPERVISE}; exit $code`], { cwd, env, detached: true }),
  );
  child.stdin.on("error", () => {}).write(`${cwd}\0${command}\0`);
  const ended = once(child, "exit").then(([code, signal]) => ({ exit: code ?? signal, notes: [] }));
  return { process: child, ended, signal: () => child.stdin.end() };
}

/** A tool named `shell` that runs bash on this machine, in the run's folder. */
export function shellTool(options: ShellOptions = {}): Tool<CommandArgs & { network?: boolean; host?: boolean }> {
  checkOptions("shellTool", options, CHECKS);
  const { timeoutMs, outputBytes } = limitsOf(options);
  const { env, readable = [] } = options;
  const sandbox = options.sandbox === false ? undefined : openSandbox(readable);
  const tool: ReturnType<typeof shellTool> = {
    name: "shell",
    description: sandbox?.summary ?? "Runs bash on this machine, unconfined.",
    input: commandSchema(timeoutMs, sandbox && ASKING_FOR_MORE),
    precondition: (args, { cwd }) => faultInCommand(args.command) ?? sandbox?.faultAt(cwd, { ...args } as JsonObject),
    async run(args, context): Promise<ShellResult> {
      const claim = takeClaim(tool, args, context);
      const { command } = args;
      const { signal, cwd } = context;
      signal.throwIfAborted();
      const confinement = confinementOf({ sandbox: sandbox?.state }, claim.args);
      const network = confinement === "network";
      const started =
        sandbox && (confinement === "confined" || network)
          ? await sandbox.start(claim, { command, network, env, signal, streams: ["ignore", "pipe", "pipe"] })
          : startUnconfined(command, cwd, env);

      const [stdout, stderr] = [new BoundedText(outputBytes), new BoundedText(outputBytes)];
      started.process.stdout?.on("data", (chunk) => stdout.add(chunk));
      started.process.stderr?.on("data", (chunk) => stderr.add(chunk));
      const ended = started.ended
        .finally(() => drain(started.process))
        .catch((error: Error) => {
          throw Object.assign(error, { message: `${error.message} ${stderr}`.trim() });
        });
      const within = { timeoutMs: args.timeoutMs ?? timeoutMs, signal };
      const { ending, killed } = await endWithin(ended, () => started.signal("SIGKILL"), within);
      const { exit, notes } = ending;
      const exitCode = typeof exit === "number" ? exit : 128 + constants.signals[exit];
      return {
        exitCode,
        stdout: String(stdout),
        stderr: String(stderr),
        ...(killed && exitCode === 128 + constants.signals.SIGKILL && { timedOut: true }),
        ...(notes.length > 0 && { notes }),
      };
    },
  };
  return declareSandbox(tool, sandbox?.state);
}
