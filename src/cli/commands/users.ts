import { Command, Option } from "commander";
import { visible } from "../../core/visible.js";
import type { Account } from "../../ledger/access/account-view.js";
import {
  addAccount,
  changeAccount,
  listAccounts,
  makeLink,
  removeAccount,
  setPassword,
} from "../../ledger/access/accounts.js";
import { type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { printData, table } from "../print.js";
import { readPassword } from "../read-password.js";
import { DEFAULT_PORT, signInLink } from "../sign-in-link.js";
import { withStore } from "../with-store.js";

interface Flags extends DataFlags {
  admin?: boolean;
  groups?: string[];
  slack?: string;
  password?: boolean;
  url: string;
}

function groupsOption(description: string): Option {
  const split = (text: string, earlier: string[] = []): string[] => [
    ...earlier,
    ...text.split(",").flatMap((group) => group.trim() || []),
  ];
  return new Option("--groups <a,b>", description).argParser(split);
}

function urlOption(): Option {
  return new Option("--url <url>", "the server's address, for the link")
    .env("HOLDPOINT_URL")
    .default(`http://127.0.0.1:${DEFAULT_PORT}`);
}

function listing(accounts: Account[]): string[] {
  if (accounts.length === 0) return ["There are no users. The first start of holdpoint serve makes an admin."];
  const rowOf = ({ name, admin, hasPassword, groups }: Account): string[] => [
    name,
    admin ? "yes" : "no",
    hasPassword ? "set" : "none",
    groups.join(", "),
  ];
  return table(["NAME", "ADMIN", "PASSWORD", "GROUPS"], accounts.map(rowOf));
}

export const command = new Command("users")
  .description("manage the people who sign in to the server")
  .addHelpText(
    "after",
    examples("holdpoint users add ana --groups finance", "holdpoint users set ana --admin", "holdpoint users link ana"),
  );

const subcommand = (usage: string, description: string, isDefault = false): Command =>
  command.command(usage, { isDefault }).description(description).addOption(jsonOption()).addOption(storeOption());

subcommand("list", "list the users", true).action((flags: Flags) =>
  withStore(flags, async (store) => {
    const accounts = await listAccounts(store);
    await printData(flags.json, accounts, () => listing(accounts));
  }),
);

subcommand("add <name>", "add a user, and print their one-time sign-in link")
  .option("--admin", "they decide any owner's requests, unless a rule names others")
  .addOption(groupsOption("groups that a rule's approvers may name"))
  .option("--slack <id>", "their Slack member id, such as U012AB3CD")
  .option("--password", "ask for a password, or read it from standard input, in place of a link")
  .addOption(urlOption())
  .action((name: string, flags: Flags) =>
    withStore(flags, async (store) => {
      const password = flags.password ? await readPassword({ confirm: true }) : undefined;
      const account = await addAccount(store, name, {
        admin: flags.admin,
        groups: flags.groups,
        slack: flags.slack,
        password,
      });
      const link = flags.password ? undefined : signInLink(flags.url, await makeLink(store, name));
      const line = `Added ${name}.${link ? ` They sign in with a link that works once: ${link}` : ""}`;
      await printData(flags.json, { ...account, link }, () => [visible(line)]);
    }),
  );

subcommand("set <name>", "change what a user may decide")
  .option("--admin", "make them an admin")
  .option("--no-admin", "make them an ordinary user")
  .addOption(groupsOption('replace their groups; "" leaves none'))
  .option("--slack <id>", 'their Slack member id; "" leaves none')
  .action((name: string, flags: Flags, self: Command) => {
    const { admin, groups, slack } = flags;
    if ((admin ?? groups ?? slack) === undefined) self.error("give --admin, --no-admin, --groups or --slack");
    return withStore(flags, async (store) => {
      const account = await changeAccount(store, name, { admin, groups, slack: slack === "" ? null : slack });
      await printData(flags.json, account, () => listing([account]));
    });
  });

subcommand("link <name>", "print a link that signs a user in once, within a day")
  .addOption(urlOption())
  .action((name: string, flags: Flags) =>
    withStore(flags, async (store) => {
      const link = signInLink(flags.url, await makeLink(store, name));
      await printData(flags.json, { name, link }, () => [visible(link)]);
    }),
  );

subcommand("password <name>", "set a user's password, which ends their sign-ins").action((name: string, flags: Flags) =>
  withStore(flags, async (store) => {
    await setPassword(store, name, await readPassword({ confirm: true }));
    await printData(flags.json, { name }, () => [visible(`Set the password of ${name}.`)]);
  }),
);

subcommand("remove <name>", "remove a user, which ends their sign-ins").action((name: string, flags: Flags) =>
  withStore(flags, async (store) => {
    await printData(flags.json, await removeAccount(store, name), () => [visible(`Removed ${name}.`)]);
  }),
);

for (const [verb, disabled, description] of [
  ["disable", true, "end a user's sign-ins, and keep them out"],
  ["enable", false, "let a disabled user sign in again"],
] as const) {
  subcommand(`${verb} <name>`, description).action((name: string, flags: Flags) =>
    withStore(flags, async (store) => {
      const account = await changeAccount(store, name, { disabled });
      await printData(flags.json, account, () => [visible(`${disabled ? "Disabled" : "Enabled"} ${name}.`)]);
    }),
  );
}
