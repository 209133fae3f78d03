import { Command, Option } from "commander";
import { addAccount, setPassword } from "../../accounts/accounts.js";
import { visible } from "../../text/visible.js";
import { describeNewcomers, splitGroups } from "../../wording/access.js";
import { byPrefix } from "../by-prefix.js";
import { countFlag, type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { accountTable, changeLines, newcomerTable } from "../list-access.js";
import { printData } from "../print.js";
import { readPassword } from "../read-password.js";
import { DEFAULT_PORT, signInLink } from "../sign-in-link.js";
import { withAccess } from "../with-access.js";
import { withStore } from "../with-store.js";

interface Flags extends DataFlags {
  admin?: boolean;
  groups?: string[];
  slack?: string;
  sso?: boolean;
  password?: boolean;
  url: string;
}

function groupsOption(description: string): Option {
  const split = (text: string, earlier: string[] = []): string[] => [...earlier, ...splitGroups(text)];
  return new Option("--groups <a,b>", description).argParser(split);
}

/** Inside a server's container, the link names the address that the server was given. */
function urlOption(): Option {
  return new Option("--url <url>", "the server's address, for the link")
    .env("HOLDPOINT_URL")
    .default(process.env.HOLDPOINT_SERVE_URL || `http://127.0.0.1:${DEFAULT_PORT}`);
}

function report({ json }: DataFlags, data: unknown, line: string): Promise<void> {
  return printData(json, data, () => [visible(line)]);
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
  withAccess(flags, async (access) => {
    const { users, newcomers } = await access.users();
    const hint =
      newcomers.length > 0 ? ["", `${describeNewcomers(newcomers.length)}. See: holdpoint users newcomers`] : [];
    await printData(flags.json, users, () => [...accountTable(users), ...hint]);
  }),
);

subcommand("add <name>", "add a user, and print their one-time sign-in link")
  .option("--admin", "they manage people and keys, and decide any owner's requests unless a rule names others")
  .addOption(groupsOption("groups that a rule's approvers may name"))
  .option("--slack <id>", "their Slack member id, such as U012AB3CD")
  .option("--password", "ask for a password, or read it from standard input, in place of a link")
  .addOption(urlOption())
  .action((name: string, flags: Flags) => {
    const given = { admin: flags.admin, groups: flags.groups, slack: flags.slack };
    if (flags.password) {
      return withStore(flags, async (store) => {
        const password = await readPassword({ confirm: true });
        await report(flags, await addAccount(store, name, { ...given, password }), `Added ${name}.`);
      });
    }
    return withAccess(flags, async (access) => {
      const account = await access.add(name, given);
      const link = signInLink(flags.url, (await access.link(name)).token);
      await report(flags, { ...account, link }, `Added ${name}. They sign in with a link that works once: ${link}`);
    });
  });

subcommand("set <name>", "change what a user may decide, or how they are known")
  .option("--admin", "make them an admin")
  .option("--no-admin", "make them an ordinary user")
  .addOption(groupsOption('replace their groups; "" leaves none'))
  .option("--slack <id>", 'their Slack member id; "" leaves none')
  .option("--no-sso", "unlink the account from single sign-on, which ends its sign-ins")
  .action((name: string, flags: Flags, self: Command) => {
    const { admin, groups, slack, sso } = flags;
    const change = { admin, groups, slack: slack === "" ? null : slack, sso: sso ? undefined : null };
    if (Object.values(change).every((value) => value === undefined)) {
      self.error("give --admin, --no-admin, --groups, --slack or --no-sso");
    }
    return withAccess(flags, async (access) => {
      const account = await access.change(name, change);
      await printData(flags.json, account, () => accountTable([account]));
    });
  });

subcommand("link <name>", "print a link that signs a user in once, within a day")
  .addOption(urlOption())
  .action((name: string, flags: Flags) =>
    withAccess(flags, async (access) => {
      const link = signInLink(flags.url, (await access.link(name)).token);
      await report(flags, { name, link }, link);
    }),
  );

subcommand("password <name>", "set a user's password, which ends their sign-ins").action((name: string, flags: Flags) =>
  withStore(flags, async (store) => {
    await setPassword(store, name, await readPassword({ confirm: true }));
    await report(flags, { name }, `Set the password of ${name}.`);
  }),
);

subcommand("disable <name>", "end a user's sign-ins, and keep them out").action((name: string, flags: Flags) =>
  withAccess(flags, async (access) =>
    report(flags, await access.change(name, { disabled: true }), `Disabled ${name}.`),
  ),
);

subcommand("enable <name>", "let a disabled user sign in again").action((name: string, flags: Flags) =>
  withAccess(flags, async (access) =>
    report(flags, await access.change(name, { disabled: false }), `Enabled ${name}.`),
  ),
);

subcommand("remove <name>", "remove a user, which ends their sign-ins").action((name: string, flags: Flags) =>
  withAccess(flags, async (access) => report(flags, await access.remove(name), `Removed ${name}.`)),
);

subcommand("newcomers", "list those who came by single sign-on, and wait to be admitted").action((flags: Flags) =>
  withAccess(flags, async (access) => {
    const { newcomers } = await access.users();
    await printData(flags.json, newcomers, () => newcomerTable(newcomers));
  }),
);

subcommand("admit <id>", "say who a newcomer is")
  .addOption(new Option("--account <name>", "the account that is theirs already").conflicts("new"))
  .option("--new <name>", "they have none, so make one of this name")
  .action((id: string, flags: DataFlags & { account?: string; new?: string }, self: Command) => {
    const as = flags.account ? { account: flags.account } : flags.new ? { name: flags.new } : undefined;
    if (!as) return self.error("give --account NAME if they have one already, else --new NAME");
    return withAccess(flags, async (access) => {
      const newcomer = byPrefix((await access.users()).newcomers, id, "newcomer", "holdpoint users newcomers");
      const account = await access.admit(newcomer.id, as);
      await report(flags, account, `${newcomer.label} now signs in as ${account.name}.`);
    });
  });

subcommand("changes", "list who changed which user or key, newest first")
  .option("--last <n>", "at most this many", countFlag, 50)
  .action((flags: DataFlags & { last: number }) =>
    withAccess(flags, async (access) => {
      const { changes } = await access.changes(flags.last);
      await printData(flags.json, changes, () => changeLines(changes));
    }),
  );
