// The starts of a command that are narrow enough to be allowed for next time.
import type { Word } from "../../core/footprint.js";
import { programName } from "../program-name.js";
import { describeCommand } from "./describe.js";
import { type Entry, programEntry } from "./lookup.js";

const INTERPRETS = "Interpreters and wrappers get no pattern: it would allow any command.";
const SUBCOMMAND = /^[a-z][a-z\d:_-]{0,23}$/;
/** What may stand between a runner and its command. Anything else could be a token or a password. */
const RUNNER_WORD = /^(?!.*\d.*\d.*\d.*\d)(--?[a-z-]*=?)?[\w@./:-]{0,40}$/i;
const MAX_WORDS = 4;
const MAX_RUNNERS = 4;

export interface Prefixes {
  /** Longest first. */
  prefixes: string[][];
  /** Why there is none. */
  whyNone?: string | undefined;
  /** A prefix must have this many words to say what the command runs. */
  least: number;
}

const none = (whyNone: string, least = 0): Prefixes => ({ prefixes: [], whyNone, least });

/** `followsPaths`: whether a program's operands are judged as paths, which then get patterns of their own. */
export function prefixesOf(words: Word[], followsPaths: (name: string) => boolean, depth = 0): Prefixes {
  const [program, ...args] = words;
  if (typeof program !== "string" || !/^[\w./@+-]+$/.test(program))
    return none("This command has no plain name to make a pattern from.", Infinity);
  const name = programName(program);
  const entry = programEntry(name);
  const {
    runner,
    script,
    leadingWords = 1,
    caution,
    interprets,
  } = entry ? describeCommand(entry, args, undefined, () => undefined) : {};
  if (caution) return none(`No pattern covers this command: ${caution}.`, Infinity);
  // `pnpm vitest` runs the program, unless the project has a script of that name.
  const runsProgram =
    script?.spec.orProgram &&
    typeof words[leadingWords - 1] === "string" &&
    programEntry(programName(words[leadingWords - 1] as string));
  const inner = runsProgram
    ? words.slice(leadingWords - 1)
    : runner?.spec.where === "unseen"
      ? undefined
      : runner?.command;
  const outer = words.slice(0, runsProgram ? leadingWords - 1 : leadingWords);
  const isPlain = outer.every((word) => typeof word === "string" && RUNNER_WORD.test(word));
  if (inner && isPlain && depth < MAX_RUNNERS) {
    const { prefixes, whyNone, least } = prefixesOf(inner, followsPaths, depth + 1);
    const skipped = runner?.spec.inPackage ? 1 : 0;
    const joined = prefixes.map((prefix) => [...(outer as string[]), ...prefix.slice(skipped)]);
    return { prefixes: joined, whyNone, least: outer.length + Math.max(1, least) - skipped };
  }
  if (inner || runner || interprets || (depth > 0 && name !== "git" && followsPaths(name)))
    return none(INTERPRETS, Infinity);

  const isScript = script && !script.spec.several && isPlain && leadingWords > 1;
  const start = isScript ? leadingWords : 1;
  // Only words that look like subcommands are kept, which also keeps tokens and passwords out of a grant.
  const end = words.findIndex(
    (word, at) => at >= start && (typeof word !== "string" || !SUBCOMMAND.test(word) || /\d.*\d.*\d/.test(word)),
  );
  const longest = Math.min(end < 0 ? words.length : end, Math.max(start, MAX_WORDS));
  const shortest = isScript ? leadingWords : fewestWords(entry, args);
  if (longest < shortest) return none("This command names no subcommand to make a pattern from.");
  const prefixes = Array.from(
    { length: longest - shortest + 1 },
    (_, drop) => words.slice(0, longest - drop) as string[],
  );
  return { prefixes, least: 0 };
}

/** `git *` and `docker compose *` would cover too much, so a pattern goes on to the subcommand. */
function fewestWords(entry: Entry | undefined, [first]: Word[]): number {
  if (!entry?.form.commands && !entry?.form.script) return 1;
  return first === "run" || first === "compose" ? 3 : 2;
}
