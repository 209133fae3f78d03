import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream, fstatSync } from "node:fs";
import { constants } from "node:os";
import { type Ending, STATUS_OF } from "../../core/ending.js";
import { environmentForChild } from "../../runtime/process.js";
import type { Confined, Streams } from "../../tools/sandbox/confine.js";
import { findBash } from "../../tools/system-program.js";
import { isInForeground } from "./own-terminal.js";

/** How a command ended: an exit code, or the signal that killed it. */
export type Exit = number | NodeJS.Signals;

/** Also the `reason` that a failed command is stored with, by every release, so it never changes. */
export function describeExit(exit: Exit): string {
  return typeof exit === "number" ? `It exited with code ${exit}.` : `It was killed by ${exit}.`;
}

/** How a command ended that ran earlier. Undefined if it failed without an exit of its own. */
export function exitOf({ cause, reason = "" }: Ending): Exit | undefined {
  if (cause !== "threw") return STATUS_OF[cause] === "succeeded" ? 0 : undefined;
  const [, code, signal] = /^It (?:exited with code (\d+)|was killed by (SIG\w+))\.$/.exec(reason) ?? [];
  return code === undefined ? (signal as NodeJS.Signals | undefined) : Number(code);
}

export function exitCodeOf(exit: Exit): number {
  return typeof exit === "number" ? exit : 128 + (constants.signals[exit] ?? 0);
}

/** The approved command, on this process's own standard streams. */
export class Child {
  #process: ChildProcess | undefined;
  #confined: Confined | undefined;
  exit: Exit | undefined;

  get started(): boolean {
    return this.#confined !== undefined || this.#process?.pid !== undefined;
  }

  async run(line: string, cwd: string): Promise<Exit> {
    this.#process = spawn(findBash(), ["--norc", "-c", "--", line], {
      cwd,
      env: environmentForChild(),
      stdio: "inherit",
    });
    const [code, signal] = (await once(this.#process, "exit")) as [number | null, NodeJS.Signals];
    this.exit = code ?? signal;
    return this.exit;
  }

  async runConfined(start: (streams: Streams) => Promise<Confined>): Promise<Awaited<Confined["ended"]>> {
    // Handed over as it is, a file could be opened again for writing, through /proc.
    const input = fstatSync(0);
    const isOnDisk = input.isFile() || input.isDirectory();
    this.#confined = await start([isOnDisk ? "pipe" : "inherit", "inherit", "inherit"]);
    const { stdin } = this.#confined.process;
    if (stdin)
      createReadStream("", { fd: 0 })
        .on("error", () => stdin.end())
        .pipe(stdin.on("error", () => {}));
    const ending = await this.#confined.ended;
    this.exit = ending.exit;
    return ending;
  }

  forward(signal: NodeJS.Signals): void {
    // It has a session of its own, so it hears nothing from the terminal.
    this.#confined?.signal(signal);
    // The terminal sends these to the command itself, and many programs take a second one as "stop by force".
    const fromTerminal = (signal === "SIGINT" || signal === "SIGQUIT") && isInForeground();
    if (!fromTerminal) this.#process?.kill(signal);
  }
}
