// What the local and the remote tool have in common.
import type { JsonObject } from "../core/json.js";
import { is } from "../schema/options.js";

export interface CommandLimits {
  /** The longest that a command may take. A call may ask for less. Default: 10 minutes. */
  timeoutMs?: number;
  /** Kept of each stream: half from its start and half from its end. Default: 32 KiB. */
  outputBytes?: number;
}

export interface CommandArgs {
  command: string;
  timeoutMs?: number;
}

export const LIMIT_CHECKS = { timeoutMs: is.count, outputBytes: is.count };

/** Linux takes no longer argument. */
const LONGEST_COMMAND = 128 * 1024 - 1;

export function limitsOf({ timeoutMs = 600_000, outputBytes = 32 * 1024 }: CommandLimits): Required<CommandLimits> {
  return { timeoutMs, outputBytes };
}

export function commandSchema(longestMs: number, more: JsonObject = {}): JsonObject {
  return {
    type: "object",
    properties: {
      command: {
        type: "string",
        minLength: 1,
        description: "A bash script. Each call starts a new shell, without input.",
      },
      timeoutMs: { type: "integer", minimum: 1, maximum: longestMs, description: "Kill it after this long." },
      ...more,
    },
    required: ["command"],
    additionalProperties: false,
  };
}

export function faultInCommand(command: string): string | undefined {
  if (command.includes("\0")) return "A command cannot hold a NUL character.";
  const tooLong = Buffer.byteLength(command) > LONGEST_COMMAND;
  return tooLong ? "A command must be under 128 KiB. Write a long file in several calls." : undefined;
}

/**
 * Reads a folder and a command from its input, each ended by NUL, and runs the command in a process group of its own.
 * The group is killed when the command ends or the input closes, as it does when the caller dies or a connection
 * breaks. One line without single quotes or backslashes, so that any login shell passes it on unchanged. csh leaves
 * a `!` alone only before a space.
 */
export const SUPERVISE = [
  'IFS= read -r -d "" folder && IFS= read -r -d "" line && cd -- "$folder" || exit 126',
  "exec 3>&2 2>/dev/null",
  "set -m",
  '"$BASH" --norc -c -- "$line" </dev/null 2>&3 3>&- & job=$! ',
  "set +m",
  "{ read -r _; kill -KILL -- -$job; } <&0 >/dev/null 3>&- & wait $job",
  "code=$?",
  "kill -KILL -- -$job",
].join("; ");
