// The arguments that a tool's binding does not name, but that may still move its call or change its command.
import type { Binding } from "../core/footprint.js";
import { isJsonObject, type Json, type JsonObject } from "../core/json.js";
import { boundArguments, isBuiltIn } from "./bindings.js";
import { type Place, type Recording, recordUnreadable } from "./recording.js";
import { isHarmlessVariable } from "./variables.js";

// These patterns are for names in lower case, without `_` and `-`.
const FOLDER = /^(cwd|pwd|chdir|root|(work(ing)?|base|root|current|project|exec|run)?(dir(ectory)?|folder)(path)?)$/;
const VARIABLES = /^(extra)?(env(iron(ment)?)?(s|vars|variables)?|vars|variables)$/;
const CHANGES_COMMAND =
  /^(shell|executable|interpreter|program|arg[sv]|arguments|flags|stdin|input|envfile|(runas|as)?user|runas|sudo|asroot|elevated|privileged|host(name)?|container|machine|remote)$/;
/** A file tool that takes one of these may act on another machine's files, or as another user. */
const ELSEWHERE =
  /^((host|container|machine|server|bucket|pod|vm|instance|sandbox)(name|id)?|remote|repo(sitory)?|runas(user)?|sudo|asroot)$/;
/** What hosts send beside a command to describe it, time it, or ask their own sandbox for more. */
const DESCRIPTIVE =
  /^(description|justification|explanation|reason(ing)?|purpose|intent|title|summary|label|name|comment|notes?|id|(session|call|request)id|prefixrule|.*permissions|.*timeout.*|encoding)$/;

function plainName(argument: string): string {
  return argument.toLowerCase().replace(/[_-]/g, "");
}

function unboundIn(args: JsonObject, binding: Binding): [string, Json][] {
  const bound = [...boundArguments(binding), ...(binding.filter ?? []), binding.shellProgram];
  return Object.entries(args).filter(([name, value]) => !bound.includes(name) && !isEmpty(value));
}

function isEmpty(value: Json): boolean {
  return !value || (typeof value === "object" && Object.keys(value).length === 0);
}

/** Those named like a working folder. The tool may honour them or ignore them, so the call is read both ways. */
export function unboundFolders(args: JsonObject, binding: Binding): string[] {
  return unboundIn(args, binding)
    .filter(([name, value]) => typeof value === "string" && FOLDER.test(plainName(name)))
    .map(([name]) => name);
}

/** Makes a call unreadable if another argument may change what its command does, or whose files it means. */
export function recordUnboundArguments(recording: Recording, place: Place, binding: Binding): void {
  if (binding.guessed) return;
  const { args } = recording.query;
  const folders = unboundFolders(args, binding);
  for (const [argument, value] of unboundIn(args, binding)) {
    const name = plainName(argument);
    const changes = binding.shell ? mayChangeCommand(name, value, binding) : isBuiltIn(binding) && ELSEWHERE.test(name);
    if (folders.includes(argument) || !changes) continue;
    recording.argument = argument;
    recordUnreadable(
      recording,
      place,
      argument,
      `this argument may change what the ${binding.shell ? "command" : "call"} does`,
    );
  }
}

function mayChangeCommand(name: string, value: Json, binding: Binding): boolean {
  if (VARIABLES.test(name)) return !assignmentsIn(value).every(isHarmlessVariable);
  // `host: true` asks Holdpoint's own shell to leave its sandbox, which the policy judges separately.
  if (name === "host" && value === true) return false;
  if (CHANGES_COMMAND.test(name) || FOLDER.test(name)) return true;
  // Whoever wrote a binding knew the tool's arguments. A built-in one goes by the tool's name alone.
  return isBuiltIn(binding) && typeof value !== "number" && typeof value !== "boolean" && !DESCRIPTIVE.test(name);
}

function assignmentsIn(value: Json): string[] {
  const text = (item: Json): string => (typeof item === "string" ? item : JSON.stringify(item));
  return isJsonObject(value)
    ? Object.entries(value).map(([name, item]) => `${name}=${text(item)}`)
    : [value].flat().map(text);
}
