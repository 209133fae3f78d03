// The command line that a host runs, and the entry that holds it.
import { existsSync, realpathSync } from "node:fs";
import { stageOf } from "../../adapters/hooks/dialect.js";
import { DIALECTS, type Host } from "../../adapters/hooks/hosts.js";
import type { JsonObject } from "../../core/json.js";
import { parse } from "../../footprint/shell/parser.js";
import { commandLine } from "../exec/command-line.js";
import { GRACE_MS, type HookFlags } from "../hook/hook-flags.js";

export const DEFAULT_WAIT_MS = 540_000;
/** Between the hook's own deadline and the host's. Starting Node on a busy machine comes out of it. */
const MARGIN_MS = 50_000;
/** A host's prompt has no time-out, so an answer from elsewhere should count for as long as somebody may be away. */
const BESIDE_PROMPT_MS = 86_400_000;
/** The longest that Codex allows. */
const CODEX_INTERRUPT_S = 3;
const GEMINI_WAITING = "holdpoint (if this stays, answer in: holdpoint inbox)";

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

/** The events that get an entry. Claude Code's `PermissionRequest` is needed only where the hook opens its prompt. */
export function eventsFor(host: Host, { answer }: HookFlags): string[] {
  const { events, prompt } = DIALECTS[host];
  const unused = prompt && answer !== "here" ? events.permission : undefined;
  return Object.values(events)
    .flat()
    .filter((event) => event !== unused);
}

/** How long the hook may wait at this event, and whether its failure must stop a call. */
function roleAt(host: Host, event: string, { wait = DEFAULT_WAIT_MS }: HookFlags): { wait?: number; guards?: true } {
  const stage = stageOf(DIALECTS[host], event);
  if (stage === "permission" && DIALECTS[host].prompt) return { wait: Math.max(wait, BESIDE_PROMPT_MS) };
  return stage === "before" || stage === "inline" || stage === "permission" ? { wait, guards: true } : {};
}

export function hookCommand(host: Host, event: string, flags: HookFlags): string {
  const { policy, store, server, answer } = flags;
  const { wait, guards } = roleAt(host, event, flags);
  const judging = wait !== undefined && { wait: spell(wait), answer: answer === "here" ? answer : undefined, policy };
  const words = Object.entries({ ...judging, store, server }).flatMap(([name, value]) =>
    value ? [`--${name}`, value] : [],
  );
  const line = commandLine([...ourProgram(), "hook", host, ...words]);
  // Cursor has `failClosed`, and some of its versions append the input to the line as a heredoc. Our plugin denies by itself.
  return guards && host !== "cursor" && host !== "opencode" ? `${line} ${OR_DENY}` : line;
}

export function hookEntry(host: Host, event: string, flags: HookFlags): JsonObject {
  const { wait = 0, guards } = roleAt(host, event, flags);
  const command = hookCommand(host, event, flags);
  const timeout = Math.ceil((wait + GRACE_MS + MARGIN_MS) / 1000);
  const status = guards && { statusMessage: "Checking with Holdpoint. If this stays, answer in: holdpoint inbox" };
  switch (host) {
    case "claude-code":
      return { type: "command", command, timeout, ...(guards && { onFailure: "block" }), ...status };
    case "codex":
      return { type: "command", command, timeout: event === "Interrupt" ? CODEX_INTERRUPT_S : timeout, ...status };
    case "gemini":
      // While a hook runs, its name is all that Gemini shows.
      return { name: guards ? GEMINI_WAITING : "holdpoint", type: "command", command, timeout: timeout * 1000 };
    case "cursor":
      return { command, timeout, ...(guards && { failClosed: true }) };
    case "opencode":
      return { command };
  }
}

export function isOurProgram(word: string): boolean {
  return OUR_PROGRAM.test(word);
}

/** If the line starts by running `holdpoint hook HOST`, however it was installed, the words after that. */
export function hookWordsIn(line: string, host: Host): string[] | undefined {
  const [statement, ...others] = parse(line).commands;
  const node = statement?.command;
  // With anything else on the line it is the user's own hook, which is not ours to replace or remove.
  const command = node?.type === "AndOr" && node.operators.join() === "||" ? node.commands[0] : node;
  if (others.length > 0 || command?.type !== "Command") return undefined;
  const words = [command.name, ...command.suffix].map((word) => (word?.type === "Word" ? word.value : ""));
  const at = words.findIndex(isOurProgram);
  return at >= 0 && words[at + 1] === "hook" && words[at + 2] === host ? words.slice(at + 3) : undefined;
}
