import type { CommandPart, Word } from "../../core/footprint.js";
import { type Catalogued, consultCatalogue, isShadowed } from "../catalogue/consult.js";
import { programName } from "../program-name.js";
import { PROGRAMS } from "../programs/all-programs.js";
import { type Effect, type Reading, unknown } from "../programs/reading.js";
import { chargeWork, record, textOf } from "../recording.js";
import { isHarmlessVariable } from "../variables.js";
import { assign, checkHoldsNoCode, noteText, splitAssignment } from "./assignments.js";
import { BUILTINS, type BuiltinReading } from "./builtins.js";
import { recordCatalogued } from "./catalogued.js";
import { type Invocation, plainFolders, quote, recordEffects } from "./effects.js";
import { callFunction } from "./loops.js";
import { launchingFlags, recordMentions } from "./mentions.js";
import type { Command, WordNode } from "./parser.js";
import { recordRedirects } from "./redirects.js";
import { joinScopes, type Scope, withoutVariables, withVariable } from "./scope.js";
import { markUnreadable, nested, placeOf, type Shell } from "./shell.js";
import { expandAssignment, expandWords } from "./words.js";
import { checkCommand } from "./zsh.js";

/** Only here is a program with a folder in its name the one that we know. */
const SYSTEM_FOLDER = /^(\/usr)?\/bin\/(?=[^/]+$)/;
const LITERAL_PARTS = new Set(["Literal", "SingleQuoted", "DoubleQuoted", "AnsiCQuoted"]);

/** Follows a simple command, and returns the state if it fails. */
export function walkCommand(shell: Shell, node: Command): Scope {
  checkCommand(shell, node);
  const written = node.name ? [node.name, ...node.args] : [];
  const words: Word[] = [];
  for (const each of written) {
    if (each.type !== "Word") words.push(expandAssignment(shell, each));
    else for (const word of expandWords(shell, each)) words.push(word);
  }
  const start = shell.scope;
  const variables: Word[] = [];
  for (const each of node.prefix) {
    if (each.type !== "Assignment") continue;
    const word = expandAssignment(shell, each);
    variables.push(word);
    const value = splitAssignment(word)?.value;
    if (words.length === 0) assign(shell, each.name, value, word);
    else {
      noteText(shell, each.name, value, word);
      // It is set for the assignments after it, and stays set after a special builtin.
      shell.scope = withVariable(shell.scope, each.name, undefined);
    }
  }
  // Shells differ on whether a redirect sees the assignments beside it.
  const assigned = shell.scope;
  if (node.redirects.length > 0) shell.scope = joinScopes(start, assigned);
  const input = recordRedirects(shell, node.redirects);
  const skipped = shell.scope;
  if (!node.name || words.length === 0) return skipped;

  const spelt = written.map(({ text }) => text);
  if (isComputed(node.name)) words[0] = { text: node.name.text, prefix: "", several: true };
  const failed = callFunctions(shell, words, () => runCommand(shell, { words, variables, spelt, input }));
  return node.redirects.length > 0 ? joinScopes(skipped, failed) : failed;
}

function isComputed({ parts = [] }: WordNode): boolean {
  return parts.some(
    (part) =>
      !LITERAL_PARTS.has(part.type) ||
      (part.type === "DoubleQuoted" && part.parts.some(({ type }) => type !== "Literal")),
  );
}

/** The function may not have been defined on the way here, so the program of that name counts as well. */
function callFunctions(shell: Shell, words: Word[], runProgram: () => Scope): Scope {
  const [name] = words;
  const bodies = typeof name === "string" ? shell.functions.get(name) : undefined;
  if (typeof name !== "string" || !bodies) return runProgram();
  const start = withoutVariables(shell.scope);
  let after = joinScopes(joinScopes(start, runProgram()), shell.scope);
  if (shell.calling.has(name)) {
    const multiplies = shell.recording.unordered > 0;
    record(shell.recording, placeOf(shell), { kind: "command", text: name, words, standing: "unknown", multiplies });
    markUnreadable(shell, name, "a function calls itself");
  } else {
    shell.calling.add(name);
    for (const body of bodies) {
      shell.scope = start;
      nested(shell, () => callFunction(shell, body));
      after = joinScopes(after, shell.scope);
    }
    shell.calling.delete(name);
  }
  shell.scope = withoutVariables(after);
  return shell.scope;
}

/** Records a program with its arguments, and all that it does. Returns the state if it fails. */
export function runCommand(shell: Shell, invocation: Invocation): Scope {
  const { words, variables, spelt, input } = invocation;
  const program = words[0] ?? "";
  const args = words.slice(1);
  const shown = spelt ?? words.map(quote);
  const text = (variables.length > 0 ? [...variables.map(textOf), ...shown] : shown).join(" ");
  chargeWork(shell.recording, text.length + words.length);
  for (const word of variables) checkHoldsNoCode(shell, textOf(word).split(/\+?=/, 1)[0] ?? "", word);
  if (typeof program !== "string") {
    markUnreadable(shell, text, "its program is only known when it runs");
    shell.scope = withoutVariables(shell.scope);
    shell.diskMayDiffer = true;
    return shell.scope;
  }

  const name = programName(program);
  const builtin = BUILTINS.get(program);
  const reading: BuiltinReading = builtin?.(args) ?? PROGRAMS.get(name)?.(args, input) ?? unknown();
  const all = shell.scope.inheritedAssignments.concat(variables);
  const command = { words, variables: all, input, folders: shell.scope.folders };
  const catalogued = reading.standing === "unknown" ? consultCatalogue(shell.recording, command) : undefined;
  const isPlain = program === name || program.replace(SYSTEM_FOLDER, "") === name;
  const genuine = builtin !== undefined || (isPlain && !isShadowed(shell.recording, command));
  const { standing, caution } = standingOf(reading, catalogued, genuine, all);
  const part: Omit<CommandPart, "argument"> = { kind: "command", text, words, standing };
  if (caution) part.caution = caution;
  const hasUnknownFlags = reading.standing === "unknown" && !catalogued?.description.complete && !catalogued?.inner;
  const launching = [...(catalogued?.description.explicit ?? []), ...(hasUnknownFlags ? launchingFlags(args) : [])];
  const explicit = explicitIn(words, reading.effects, launching);
  if (explicit.length > 0) part.explicit = explicit;
  if (catalogued?.does) part.does = explicit.length > 0 ? { ...catalogued.does, complete: false } : catalogued.does;
  if (catalogued?.scripts) part.scripts = catalogued.scripts;
  if (all.length > 0) part.variables = all;
  if (spelt && (spelt.length !== words.length || spelt.some((each, at) => each !== words[at]))) part.spelt = spelt;
  const folders = reading.plain && plainFolders(shell, reading.effects);
  if (reading.plain && folders) part.plain = { words: [program, ...reading.plain], folders };
  const index = record(shell.recording, placeOf(shell, shell.parent), part);

  const recorded = { variables, input, text, index };
  const failed = recordEffects(shell, recorded, reading.effects, runCommand);
  if (catalogued) recordCatalogued(shell, { ...recorded, args, effects: reading.effects }, catalogued, runCommand);
  else if (reading.standing === "unknown") recordMentions(shell, index, args, reading.effects, !reading.caution);
  const outcome = reading.change?.(shell, { index, text, variables: all }) ?? failed ?? shell.scope;
  shell.diskMayDiffer ||= standing === "unknown";
  return outcome;
}

function explicitIn(words: Word[], effects: Effect[], more: Word[]): number[] {
  const marked = new Set([
    ...more,
    ...effects.flatMap((effect) => (effect.kind === "explicit" ? [effect.argument] : [])),
  ]);
  return marked.size === 0 ? [] : words.flatMap((word, at) => (at > 0 && marked.has(word) ? [at] : []));
}

function standingOf(
  reading: Reading,
  catalogued: Catalogued | undefined,
  genuine: boolean,
  variables: Word[],
): Pick<CommandPart, "standing" | "caution"> {
  const standing = catalogued?.inspects ? "known" : reading.standing;
  const caution = reading.caution ?? catalogued?.description.caution;
  if (caution) return { standing: "unknown", caution };
  if (standing === "unknown" || !genuine) return { standing: "unknown" };
  if (variables.every(isHarmlessVariable)) return { standing };
  return { standing: "unknown", caution: "it runs under a variable that is not known to be harmless" };
}
