// Records what lies behind a command that the catalogue knows: the paths that it names, and the commands and scripts
// that it runs. These parts are guesses, so a `Shell` rule on the command covers them. A `Does` rule looks at each.
import type { CommandPart, Word } from "../../core/footprint.js";
import type { Catalogued } from "../catalogue/consult.js";
import type { Use } from "../catalogue/describe.js";
import type { FoundScript } from "../catalogue/project.js";
import { fold } from "../path-pattern.js";
import { launched, launchedByCode } from "../programs/launchers.js";
import { type Effect, knownPrefix, mayUse, reads, writes } from "../programs/reading.js";
import { SHELLS } from "../programs/shells.js";
import { OverLimit } from "../recording.js";
import { steersPrograms } from "../sensitive-paths.js";
import { quote, type Recorded, type Run, recordEffects } from "./effects.js";
import { recordMentions } from "./mentions.js";
import { inSubshell, markUnreadable, type Shell } from "./shell.js";

/** `effects` are those that the program's own table has recorded. */
export function recordCatalogued(
  shell: Shell,
  command: Recorded & { args: Word[]; effects: Effect[] },
  catalogued: Catalogued,
  run: Run,
): void {
  const { description, plan, folders, inner, inspects, does } = catalogued;
  const { recording, guessed } = shell;
  const { behind, scripts } = recording;
  const record = (effects: Effect[]): unknown => recordEffects(shell, command, effects, run);
  const passedOn = plan && !plan.program ? plan.args : [];
  const uses = [...description.uses, ...passedOn.map((word): Use => ({ role: "embedded", word }))];

  // A stricter rule still meets a word that the form takes for text, in case the catalogue is wrong about it.
  recording.behind = does?.complete ? undefined : command.index;
  const used = new Set(uses.map(({ word }) => word));
  const rest = command.args.map((word) => (used.has(word) ? "" : word));
  if (!inner || !does?.complete) recordMentions(shell, command.index, rest, command.effects, false);
  recording.behind = behind;

  record(description.enters.map((word) => ({ kind: "path", word, access: "enter" })));
  inSubshell(shell, () => {
    shell.scope = { ...shell.scope, folders };
    if (description.obeysGit) record([{ kind: "repository" }, ...(inspects ? [reads(".")] : [])]);
    record(uses.flatMap(({ role, word }) => (role === "overwrite" ? [writes(word, { exceptFolders: [".git"] })] : [])));
    if (inspects) {
      record(uses.map(({ role, word }) => (role === "read" ? reads(word) : { kind: "perhaps-read", word })));
      return;
    }
    shell.guessed = true;
    if (description.changesUnnamed) record([mayUse("write")]);
    recording.behind = command.index;
    const { conventional } = scripts;
    scripts.conventional = does?.conventional === true;
    record(uses.flatMap((use) => effectsOfUse(use, recording.query.home)));
    const mentioned = uses.flatMap(({ role, word }) => (role === "mention" || role === "embedded" ? word : []));
    // A runner's words are those of its command, which may be about another machine.
    recordMentions(shell, command.index, mentioned, [], !description.complete && !description.runner);
    const { runner } = description;
    if (inner) record([asCommand(inner)]);
    if (runner && !(inner && runner.spec.where === "project")) record(launched(runner.args, runner.spec.leading ?? 0));
    if (description.interprets && !does?.complete) record(launchedByCode(command.args));
    for (const script of plan?.found ?? []) followScript(shell, command, script, passedOn, run);
    scripts.conventional = conventional;
  });
  recording.behind = behind;
  shell.guessed = guessed;
}

function effectsOfUse({ role, word }: Use, home: string): Effect[] {
  if (role === "script") return [{ kind: "script", word }];
  if (typeof word !== "string" || role === "overwrite") return [];
  if (role === "read" || role === "write") {
    // The shell leaves the `~` in `--junitxml=~/a`, and some programs then expand it themselves.
    const paths = new Set([word, word.replace(/^~(?=\/|$)/, () => home)]);
    return [...paths].map((path) => (role === "read" ? reads(path) : writes(path)));
  }
  if (role === "mention") return /(^|\/)\.\.(\/|$)/.test(word) ? [reads(word)] : [];
  // A flag that is not listed may be given a path that does not exist yet, in any of the usual ways to attach one.
  const url = /[a-z][a-z\d+.-]{1,20}:\/\/.*/is.exec(word)?.[0];
  if (url) return [{ kind: "fetch", word: url }];
  const pieces = word.replace(/^-[a-z](?=[./~])/i, "").split(/[=:,]/, 16);
  return pieces.flatMap((piece): Effect[] => {
    if (/^~/.test(piece)) return [reads({ text: piece, prefix: "" })];
    if (piece.startsWith("-")) return [];
    if (word.startsWith("-") && piece.includes("/") && steersPrograms(fold(piece))) return [writes(piece)];
    if (piece.startsWith("/") || (piece.includes("/") && !/\s/.test(piece))) return [reads(piece)];
    return piece === word ? [] : [{ kind: "perhaps-read", word: piece }];
  });
}

/** `cross-env` takes assignments before the command. */
function asCommand(words: Word[]): Effect {
  const first = words.findIndex((word) => !/^\w+=/.test(knownPrefix(word)));
  const start = Math.max(0, first);
  return { kind: "run", words: words.slice(start), variables: words.slice(0, start) };
}

/** A package script is read with its own shell state and work limit, so that nothing in it makes the line unreadable. */
function followScript(shell: Shell, command: Recorded, script: FoundScript, args: Word[], run: Run): void {
  const { recording } = shell;
  const { scripts, lineCaution, diskLookups, changes, unordered, behind, workLeft, entriesLeft } = recording;
  const [before, { open, conventional }] = [{ ...shell }, scripts];
  Object.assign(shell, {
    scope: { ...shell.scope, folders: script.folder === undefined ? undefined : [script.folder] },
    functions: new Map(),
    calling: new Set(),
    streams: { named: false, rewired: false },
    assigned: { integers: new Set(), texts: new Map() },
  });
  Object.assign(recording, { lineCaution: undefined, diskLookups: [], changes: [...changes] });
  if (open.length === 0) recording.workLeft = scripts.workLeft;
  scripts.open = [...open, script.key];
  const added = script.takesArguments ? args.map((word) => (typeof word === "string" ? quote(word) : "$@")) : [];
  const effects = SHELLS.sh?.(["-c", [script.text, ...added].join(" ")], undefined).effects ?? [];
  try {
    recordEffects(shell, { ...command, input: undefined }, effects, run);
    if (recording.lineCaution) markUnreadable(shell, script.name, recording.lineCaution);
  } catch (error) {
    if (!(error instanceof OverLimit) || open.length > 0) throw error;
    const { does } = recording.parts[command.index] as CommandPart;
    if (does) Object.assign(does, { complete: false, summary: "runs a script that is too large to check" });
  }
  if (open.length === 0) {
    scripts.workLeft = recording.workLeft;
    Object.assign(recording, { workLeft, entriesLeft });
  }
  Object.assign(shell, before);
  Object.assign(scripts, { open, conventional });
  Object.assign(recording, { lineCaution, diskLookups, changes, unordered, behind });
}
