// What the commands that learn from history share.
import { existsSync } from "node:fs";
import type { Command } from "commander";
import { HoldpointError } from "../core/errors.js";
import type { Period } from "../learning/past-calls.js";
import type { Policy } from "../policy/policy.js";
import type { Store } from "../store/store.js";
import { localMachine, openPolicy } from "../wiring/policy-file.js";
import { type DataFlags, durationFlag, jsonOption, storeOption } from "./flags.js";

export interface HistoryFlags extends DataFlags {
  since?: number;
  cwd?: string;
}

export function addHistoryOptions(command: Command): Command {
  return command
    .option("--since <duration>", "only calls from this long ago or later", durationFlag)
    .option("--cwd <folder>", "only calls made in this folder, or beneath it")
    .addOption(jsonOption())
    .addOption(storeOption());
}

export async function policyIn(file: string | undefined): Promise<Policy> {
  return (await openPolicy(file, process.cwd(), () => {}))();
}

export async function withHistory<Result>(
  flags: HistoryFlags,
  use: (store: Store, period: Period) => Promise<Result>,
): Promise<Result> {
  const [{ locateStore }, { requireOwnStore, withStore }] = await Promise.all([
    import("../wiring/open-store.js"),
    import("./with-store.js"),
  ]);
  requireOwnStore(flags);
  const location = locateStore(flags.store);
  // Opening it would make it, and a mistyped path would pass for a history in which nothing changes.
  if (typeof location === "string" && !existsSync(location))
    throw new HoldpointError("not_found", `There is no store at ${location}, and so no history.`);
  const since = flags.since === undefined ? undefined : Date.now() - flags.since;
  return withStore(flags, (store) => use(store, { since, folder: flags.cwd && localMachine(flags.cwd).cwd }));
}
