// Runs a host's command in the sandbox, on the host's own standard streams. confinement.ts writes its command line.
import { writeSync } from "node:fs";
import { resolve } from "node:path";
import { type Bounds, isWithin } from "../../gate/bounds.js";
import { localDisk } from "../../gate/disk.js";
import { confine } from "../../tools/sandbox/confine.js";
import { findBubblewrap } from "../../tools/sandbox/open-sandbox.js";
import { Child, exitCodeOf } from "../exec/child.js";
import { EXIT, printNotice, reportFailure } from "../failure.js";

export interface ConfinedJob {
  bounds: Bounds;
  readable: string[];
  network: boolean;
}

const LAST_FOLDER = 3;

async function run({ bounds, readable, network }: ConfinedJob, command: string): Promise<number> {
  const bubblewrap = findBubblewrap(readable);
  if (typeof bubblewrap === "string") {
    const advice = "If the agent's own sandbox is on, turn that off: one cannot start inside the other.";
    throw new Error(`The sandbox could not start, so the command did not run: ${bubblewrap}. ${advice}`);
  }
  // The host has already moved to the folder that the call names.
  const cwd = process.cwd();
  if (!isWithin(bounds.workspace, cwd)) throw new Error(`${cwd} is outside the sandbox, so the command did not run.`);

  const child = new Child();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => (child.started ? child.forward(signal) : process.exit(exitCodeOf(signal))));
  }
  const { exit, notes, lastFolder } = await child.runConfined((streams) =>
    confine(bubblewrap, { ...bounds, cwd }, { command, network, streams, reportsFolder: true }),
  );
  for (const note of notes) printNotice(note);
  // The command itself reports the folder, so the path may have `..` or a link in it.
  const folder = lastFolder && localDisk.realPath(resolve(lastFolder));
  if (folder && isWithin(bounds.workspace, folder)) writeSync(LAST_FOLDER, folder);
  return exitCodeOf(exit);
}

const [job = "", command = ""] = process.argv.slice(2);
try {
  process.exit(await run(JSON.parse(job), command));
} catch (error) {
  reportFailure(error);
  process.exit(EXIT.notRun);
}
