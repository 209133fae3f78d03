import type { Binding } from "../../core/footprint.js";
import { ownValue } from "../../core/json.js";
import { chargeWork, OverLimit, type Place, type Recording, recordUnreadable } from "../recording.js";
import { runCommand } from "./command.js";
import { parse } from "./parser.js";
import { freshScope } from "./scope.js";
import { markUnreadable, type Shell } from "./shell.js";
import { walk, walkScript } from "./walk.js";
import { checkIntegers } from "./zsh.js";

/** Records what the call's command would do: a line of bash, or a program and its arguments. */
export function recordShell(recording: Recording, place: Place, binding: Binding): void {
  const { args, home, limits } = recording.query;
  recording.argument = binding.shell ?? "";
  const line = ownValue(args, recording.argument);
  const program = binding.shellProgram === undefined ? undefined : ownValue(args, binding.shellProgram);
  const command = program == null ? line : [program, "-c", line];
  const words = Array.isArray(command) ? command : [command];
  if (words.length === 0 || !words.every((word) => typeof word === "string")) {
    recordUnreadable(recording, place, recording.argument, "the command is not text");
    return;
  }
  const text = words.join(" ");
  if (Buffer.byteLength(text) > limits.shellBytes)
    throw new OverLimit(`it is longer than ${limits.shellBytes} bytes (limits.shellBytes)`);
  // Shells drop a NUL or stop at it, so what runs is not what is parsed.
  if (text.includes("\0")) throw new OverLimit("it holds a NUL character");

  const shell: Shell = {
    recording,
    scope: freshScope(place.folders, home),
    parent: undefined,
    guessed: false,
    depth: 0,
    functions: new Map(),
    calling: new Set(),
    exits: [],
    diskMayDiffer: false,
    streams: { named: false, rewired: false },
    assigned: { integers: new Set(), texts: new Map() },
    source: "",
    walk: (node) => walk(shell, node),
    walkText(script) {
      chargeWork(recording, script.length);
      walkScript(shell, parse(script), script);
    },
  };
  if (typeof command === "string") shell.walkText(command);
  else runCommand(shell, { words, variables: [] });
  checkIntegers(shell);
  if (shell.streams.named && shell.streams.rewired)
    markUnreadable(shell, text, "it reopens a descriptor that it has moved");
}
