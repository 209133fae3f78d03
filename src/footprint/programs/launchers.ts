import type { Word } from "../../core/footprint.js";
import { type Effect, knownPrefix, SOME_WORDS } from "./reading.js";

const MAX_GUESSES = 8;

/**
 * The commands that a program may start, when its flags are not known. Any word after a flag could be that
 * flag's value or the command, so both are tried. These guesses only ever meet stricter rules.
 */
export function launched(args: Word[], leading: number): Effect[] {
  const effects: Effect[] = [];
  let certain = 0;
  let possible = 0;
  for (const [at, word] of args.entries()) {
    const text = knownPrefix(word);
    if (text.startsWith("-") || text === ":::" || /^\w+=/.test(text)) continue;
    if (possible++ >= leading) {
      if (effects.length >= MAX_GUESSES) return [...effects, { kind: "run", words: [SOME_WORDS], guessed: true }];
      const isLine = typeof word === "string" && /[\s;|&<>]/.test(word);
      effects.push(
        isLine ? { kind: "script", word, guessed: true } : { kind: "run", words: args.slice(at), guessed: true },
      );
    }
    const afterFlag = at > 0 && /^-(?!-$)[^=]+$/.test(knownPrefix(args[at - 1] as Word));
    if (!afterFlag && certain++ >= leading) break;
  }
  return effects;
}
