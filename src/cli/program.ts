import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { EXIT, printNotice, reportFailure } from "./failure.js";

/** In the order of the help. Each is loaded only when it is run or listed. */
const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  setup: () => import("./commands/setup.js"),
  init: () => import("./commands/init.js"),
  exec: () => import("./commands/exec.js"),
  install: () => import("./commands/install.js"),
  uninstall: () => import("./commands/uninstall.js"),
  doctor: () => import("./commands/doctor.js"),
  hook: () => import("./commands/hook.js"),
  mcp: () => import("./commands/mcp.js"),
  inbox: () => import("./commands/inbox.js"),
  list: () => import("./commands/list.js"),
  show: () => import("./commands/show.js"),
  approve: () => import("./commands/approve.js"),
  deny: () => import("./commands/deny.js"),
  abort: () => import("./commands/abort.js"),
  resolve: () => import("./commands/resolve.js"),
  grants: () => import("./commands/grants.js"),
  budgets: () => import("./commands/budgets.js"),
  pause: () => import("./commands/pause.js"),
  unpause: () => import("./commands/unpause.js"),
  withdraw: () => import("./commands/withdraw.js"),
  policy: () => import("./commands/policy.js"),
  reviewer: () => import("./commands/reviewer.js"),
  audit: () => import("./commands/audit.js"),
  backup: () => import("./commands/backup.js"),
  prune: () => import("./commands/prune.js"),
  erase: () => import("./commands/erase.js"),
  serve: () => import("./commands/serve.js"),
  keys: () => import("./commands/keys.js"),
  users: () => import("./commands/users.js"),
  login: () => import("./commands/login.js"),
  logout: () => import("./commands/logout.js"),
};

const EXAMPLES = `
Examples:
  holdpoint setup                       put Holdpoint in front of your coding agents
  holdpoint exec -- ./deploy.sh prod    hold a command until somebody approves it
  holdpoint inbox                       answer requests as they arrive
  holdpoint approve 3f2a                approve one; the start of an id is enough
  holdpoint audit                       see who decided what, and what ran

Environment:
  HOLDPOINT_HOME    the folder for the default store, sign-ins and caches (default: holdpoint in
                    XDG_STATE_HOME, ~/.local/state, or on macOS ~/Library/Application Support)
  HOLDPOINT_STORE   a SQLite file or a postgres:// URL, where --store is not given
  HOLDPOINT_URL     a server to use in place of a store
  HOLDPOINT_KEY     an agent's key for that server
  NO_COLOR          turns colour off

A duration needs its unit: 500ms, 30s, 5m, 1h30m or 7d. An error exits with 1, and wrong usage with 2.`;

/** Gives a command, and those under it, one-line errors that end with where to look. */
function reportMisuseBriefly(command: Command, path: string): void {
  const outputError = (text: string): void => {
    printNotice(
      `${text
        .replace(/^error: /, "")
        .trim()
        .replaceAll("\n", " ")
        .replace(/\.$/, "")}. See ${path} --help.`,
    );
  };
  command.exitOverride().configureOutput({ outputError });
  for (const inner of command.commands) reportMisuseBriefly(inner, `${path} ${inner.name()}`);
}

/** An unset shell variable gives an empty value, which must not pass for the default store, policy or folder. */
function refuseEmptyPaths(_: Command, command: Command): void {
  const flags = command.optsWithGlobals();
  const empty = ["store", "policy", "cwd", "config", "checkpoint"].find((name) => flags[name] === "");
  if (empty) command.error(`--${empty} is empty`);
}

/** With the one command that is named, or else with all. */
export async function loadProgram(name?: string): Promise<Command> {
  const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };
  const program = new Command("holdpoint")
    .description("Human approval for AI agents' tool calls.")
    .version(version)
    .enablePositionalOptions()
    .hook("preAction", refuseEmptyPaths)
    .addHelpText("after", EXAMPLES);
  const named = Object.entries(COMMANDS).filter(([each]) => each === name);
  for (const [, load] of named.length > 0 ? named : Object.entries(COMMANDS))
    program.addCommand((await load()).command);
  reportMisuseBriefly(program, "holdpoint");
  return program;
}

/** Runs one command, and leaves its exit code in `process.exitCode`. */
export async function runProgram(args: string[]): Promise<void> {
  try {
    await (await loadProgram(args[0])).parseAsync(args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
    else process.exitCode = reportFailure(error);
  }
}
