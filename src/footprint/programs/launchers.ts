import type { Word } from "../../core/footprint.js";
import { type Effect, knownPrefix, SOME_WORDS } from "./reading.js";

const MAX_GUESSES = 8;

/**
 * The commands that a program may start, when its flags are not known. Any word after a flag could be that
 * flag's value or the command, so both are tried. These guesses only ever meet stricter rules.
 */
export function launched(args: Word[], leading: number): Effect[] {
  // GNU parallel gives each word after `:::` to its command, which may be a shell.
  const inputs = args.includes(":::") ? args.slice(args.indexOf(":::") + 1).filter(isLine) : [];
  const scripts = inputs.map((word): Effect => ({ kind: "script", word, guessed: true }));
  return [...commandsAmong(args, leading), ...scripts];
}

/** A function that starts a program, with the string or the list of strings that it is first given. */
const STARTS_PROGRAM =
  /\b(?:system|popen|shell_exec|getoutput|(?:exec|spawn)(?:File)?(?:Sync)?|subprocess\.\w+)((?:[([\s,]{0,32}(?:"[^"]*"|'[^']*'|`[^`]*`)){1,32})/gi;

/** The commands that code such as `os.system("…")` spells out. These too are guesses, and miss whatever is computed. */
export function launchedByCode(args: Word[]): Effect[] {
  const calls = args.flatMap((word) => (typeof word === "string" ? [...word.matchAll(STARTS_PROGRAM)] : []));
  return calls.slice(0, MAX_GUESSES).map(([, given = ""]): Effect => {
    const words = [...given.matchAll(/(["'`])(.*?)\1/gs)].map(([, , text = ""]) => text);
    return words.length > 1
      ? { kind: "run", words, guessed: true }
      : { kind: "script", word: words[0] ?? "", guessed: true };
  });
}

function isLine(word: Word): boolean {
  return typeof word === "string" && /[\s;|&<>]/.test(word);
}

function commandsAmong(args: Word[], leading: number): Effect[] {
  const effects: Effect[] = [];
  let certain = 0;
  let possible = 0;
  for (const [at, word] of args.entries()) {
    const text = knownPrefix(word);
    if (text.startsWith("-") || text === ":::" || /^\w+=/.test(text)) continue;
    if (possible++ >= leading) {
      if (effects.length >= MAX_GUESSES) return [...effects, { kind: "run", words: [SOME_WORDS], guessed: true }];
      effects.push(
        isLine(word) ? { kind: "script", word, guessed: true } : { kind: "run", words: args.slice(at), guessed: true },
      );
    }
    const afterFlag = at > 0 && /^-(?!-$)[^=]+$/.test(knownPrefix(args[at - 1] as Word));
    if (!afterFlag && certain++ >= leading) break;
  }
  return effects;
}
