// The command line that a host runs, and the entry that holds it.
import { existsSync, realpathSync } from "node:fs";
import { DIALECTS, type Host } from "../../adapters/hooks/hosts.js";
import type { JsonObject } from "../../core/json.js";
import { parse } from "../../footprint/shell/parser.js";
import { commandLine } from "../exec/command-line.js";
import { GRACE_MS, type HookFlags } from "../hook/hook-flags.js";

export const DEFAULT_WAIT_MS = 540_000;
/** Between the hook's own deadline and the host's. Starting Node on a busy machine comes out of it. */
const MARGIN_MS = 50_000;

/** Denies the call if Node or Holdpoint is missing, or is killed. Through `sh`, since the host's shell may be fish. */
const OR_DENY = `|| sh -c 'echo "The Holdpoint hook failed, so the call did not run. Tell the user to run: holdpoint doctor" >&2; exit 2'`;

/** These keep their names when Node is upgraded, which the file behind them does not. */
const STABLE_NODES = ["/opt/homebrew/bin/node", "/home/linuxbrew/.linuxbrew/bin/node", "/usr/local/bin/node"];
const OUR_PROGRAM = /(^|[\\/])(holdpoint(@[^/]*|\.cmd)?|dist[\\/]cli[\\/]main\.c?js)$/;

/** By absolute paths: an editor started from the desktop does not have the shell's PATH. */
function ourProgram(): string[] {
  const script = realpathSync(process.argv[1] ?? "");
  const stable = STABLE_NODES.find((node) => existsSync(node) && realpathSync(node) === process.execPath);
  return [stable ?? process.execPath, script];
}

function spell(ms: number): string {
  if (ms > 0 && ms % 60_000 === 0) return `${ms / 60_000}m`;
  return ms % 1000 === 0 ? `${ms / 1000}s` : `${ms}ms`;
}

export function hookCommand(
  host: Host,
  event: string,
  { wait = DEFAULT_WAIT_MS, policy, store, server }: HookFlags,
): string {
  const before = event === DIALECTS[host].events.before;
  const flags = Object.entries({ ...(before && { wait: spell(wait), policy }), store, server });
  const words = [
    ...ourProgram(),
    "hook",
    host,
    ...flags.flatMap(([name, value]) => (value ? [`--${name}`, value] : [])),
  ];
  // Cursor has `failClosed`, and some of its versions append the input to the line as a heredoc.
  return before && host !== "cursor" ? `${commandLine(words)} ${OR_DENY}` : commandLine(words);
}

export function hookEntry(host: Host, event: string, flags: HookFlags): JsonObject {
  const before = event === DIALECTS[host].events.before;
  const command = hookCommand(host, event, flags);
  const timeout = Math.ceil(((before ? (flags.wait ?? DEFAULT_WAIT_MS) : 0) + GRACE_MS + MARGIN_MS) / 1000);
  const status = before && { statusMessage: "Checking with Holdpoint. If this stays, answer in: holdpoint inbox" };
  switch (host) {
    case "claude-code":
      return { type: "command", command, timeout, ...(before && { onFailure: "block" }), ...status };
    case "codex":
      return { type: "command", command, timeout, ...status };
    case "gemini":
      return { name: "holdpoint", type: "command", command, timeout: timeout * 1000 };
    case "cursor":
      return { command, timeout, ...(before && { failClosed: true }) };
  }
}

/** If the line starts by running `holdpoint hook HOST`, however it was installed, the words after that. */
export function hookWordsIn(line: string, host: Host): string[] | undefined {
  const [statement, ...others] = parse(line).commands;
  const node = statement?.command;
  // With anything else on the line it is the user's own hook, which is not ours to replace or remove.
  const command = node?.type === "AndOr" && node.operators.join() === "||" ? node.commands[0] : node;
  if (others.length > 0 || command?.type !== "Command") return undefined;
  const words = [command.name, ...command.suffix].map((word) => (word?.type === "Word" ? word.value : ""));
  const at = words.findIndex((word) => OUR_PROGRAM.test(word));
  return at >= 0 && words[at + 1] === "hook" && words[at + 2] === host ? words.slice(at + 3) : undefined;
}
