import { Command, Option } from "commander";
import { osUser } from "../../core/os-user.js";
import { visible } from "../../core/visible.js";
import { createKey, type Key, listKeys, revokeKey } from "../../ledger/access/keys.js";
import type { KeyScope } from "../../store/agent-keys.js";
import { say } from "../failure.js";
import { type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { age, printData, table } from "../print.js";
import { withStore } from "../with-store.js";

interface Flags extends DataFlags {
  owner?: string;
  anyOwner?: boolean;
  metrics?: boolean;
}

function scopeOf({ owner = osUser(), anyOwner, metrics }: Flags): KeyScope {
  if (metrics) return { scope: "metrics" };
  return anyOwner ? { scope: "any-owner" } : { scope: "owner", owner };
}

function purposeOf(key: Key): string {
  return key.scope === "metrics" ? "reads metrics" : `acts for ${key.scope === "owner" ? key.owner : "any owner"}`;
}

export const command = new Command("keys")
  .description("make, list and revoke agents' keys")
  .addHelpText("after", examples("holdpoint keys create support-bot --owner ana", "holdpoint keys revoke support-bot"));

const subcommand = (usage: string, description: string, isDefault = false): Command =>
  command.command(usage, { isDefault }).description(description).addOption(jsonOption()).addOption(storeOption());

subcommand("list", "list the keys", true).action((flags: DataFlags) =>
  withStore(flags, async (store) => {
    const keys = await listKeys(store);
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
    withStore(flags, async (store) => {
      const made = await createKey(store, name, scopeOf(flags));
      if (!flags.json) say(`this key ${purposeOf(made)}. Keep it now: it is not shown again.`);
      await printData(flags.json, made, () => [made.key]);
    }),
  );

subcommand("revoke <name>", "revoke a key at once").action((name: string, flags: DataFlags) =>
  withStore(flags, async (store) => {
    await printData(flags.json, await revokeKey(store, name), () => [visible(`Revoked ${name}.`)]);
  }),
);
