import { Command, Option } from "commander";
import type { KeyScope } from "../../core/access.js";
import { osUser } from "../../runtime/process.js";
import { visible } from "../../text/visible.js";
import { purposeOf } from "../../wording/access.js";
import { printNotice } from "../failure.js";
import { type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { age, printData, table } from "../print.js";
import { withAccess } from "../with-access.js";

interface Flags extends DataFlags {
  owner?: string;
  anyOwner?: boolean;
  metrics?: boolean;
}

function scopeOf({ owner = osUser(), anyOwner, metrics }: Flags): KeyScope {
  if (metrics) return { scope: "metrics" };
  return anyOwner ? { scope: "any-owner" } : { scope: "owner", owner };
}

export const command = new Command("keys")
  .description("make, list and revoke agents' keys")
  .addHelpText("after", examples("holdpoint keys create support-bot --owner ana", "holdpoint keys revoke support-bot"));

const subcommand = (usage: string, description: string, isDefault = false): Command =>
  command.command(usage, { isDefault }).description(description).addOption(jsonOption()).addOption(storeOption());

subcommand("list", "list the keys", true).action((flags: DataFlags) =>
  withAccess(flags, async (access) => {
    const { keys } = await access.keys();
    const rows = keys.map((key) => [key.name, age(key.createdAt), purposeOf(key)]);
    await printData(flags.json, keys, () =>
      keys.length > 0 ? table(["NAME", "AGE", "USE"], rows) : ["There are no keys."],
    );
  }),
);

subcommand("create <name>", "make a key, and print it this once")
  .option("--owner <name>", "whose agent it is (default: yours)")
  .addOption(new Option("--any-owner", "for an app that runs agents for many people").conflicts("owner"))
  .addOption(
    new Option("--metrics", "for Prometheus: it reads /metrics and nothing else").conflicts(["owner", "anyOwner"]),
  )
  .action((name: string, flags: Flags) =>
    withAccess(flags, async (access) => {
      const made = await access.createKey(name, scopeOf(flags));
      if (!flags.json) printNotice(`this key ${purposeOf(made)}. Keep it now: it is not shown again.`);
      await printData(flags.json, made, () => [made.key]);
    }),
  );

subcommand("revoke <name>", "revoke a key at once").action((name: string, flags: DataFlags) =>
  withAccess(flags, async (access) => {
    await printData(flags.json, await access.revokeKey(name), () => [visible(`Revoked ${name}.`)]);
  }),
);
