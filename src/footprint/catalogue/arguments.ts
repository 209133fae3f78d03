// Reads a command's arguments by the flags of its form, and notes whatever is not accounted for.
import type { Word } from "../../core/footprint.js";
import { type Flag, type FlagTable, flagsOf, type Options } from "../programs/options.js";
import { knownPrefix, restOf } from "../programs/reading.js";
import type { Runner } from "./form.js";
import { type FormMatch, isFlag, permitsAnyFlag, readArguments, unlistedIn, withTwoDashes } from "./lookup.js";

/** A form's arguments, once its flags are read. */
export interface Arguments {
  flags: GivenFlag[];
  /** Without the flags that are not listed. */
  operands: Word[];
  options: Options;
  /** The command after a marker such as `--`. */
  marked: Word[] | undefined;
  /** It has a flag that the form does not list. */
  unlisted: boolean;
  risky: boolean;
  /** The words that make it run a program of the line's choosing. */
  explicit: Word[];
  /** A word that is only known when it runs could be any flag. */
  unknownWord: boolean;
  /** Every flag is one that the form permits. */
  permitted: boolean;
}

export function argumentsOf({ entry, args, earlier, sure }: FormMatch): Arguments {
  const { form } = entry;
  const marked = splitAtMarker(form.runs, args);
  const inOrder = !marked && Boolean(form.inOrder || form.script?.passesFlags || (form.runs && !form.runs.after));
  const { table, options } = readArguments(entry, marked?.own ?? args, inOrder);
  const levels = [...earlier, { table, options }];
  const flags = levels.flatMap((level) => givenFlags(level.table, level.options));
  const unlisted = unlistedIn(options, inOrder);
  const open = permitsAnyFlag(entry);
  // An unlisted flag may take a listed one as its value, so a risky flag counts wherever it stands.
  const flagIn = (word: Word): Flag | undefined =>
    flagsOf(table).get(knownPrefix(entry.oneDash ? withTwoDashes(word) : word).split("=", 1)[0] ?? "");
  const namesRisky = (word: Word): boolean => flagIn(word)?.harm !== undefined;
  const own = [...earlier.flatMap(({ words }) => words), ...args];
  const launches = flags.some(({ flag }) => flag.explicit);
  const spelt = launches || open ? own.filter((word) => flagIn(word)?.explicit) : [];
  // A launching flag may be bundled (`-sE`) or abbreviated. No word spells it then, so every flag is suspect.
  const explicit = launches && spelt.length === 0 ? own.filter(isFlag) : spelt;
  const risky = flags.some(({ flag }) => flag.harm) || (open && args.some(namesRisky));
  const unknownWord = levels.some((level) => level.options.unknownWord);
  // `--dry-run=false` is no dry run, and in `python -W -m x` the `-m` is a value.
  const misread = flags.some(({ flag, value }) =>
    flag.takes === "nothing" ? value !== "" && !open : marked && flag.takes === "value" && value === "",
  );
  const first = inOrder ? unlisted.length : 0;
  const operands = options.operands.filter((word, at) =>
    inOrder ? at >= first : at >= (options.beforeDashes ?? Infinity) || !isFlag(word),
  );
  const permitted = sure && !risky && !unknownWord && !misread && (open || unlisted.length === 0);
  return {
    flags,
    operands,
    options,
    marked: marked?.command,
    unlisted: unlisted.length > 0,
    risky,
    explicit,
    unknownWord,
    permitted,
  };
}

/** `mise x node@22 -- npm test` and `python -m pytest`: the runner's own words, and the command. */
function splitAtMarker(runs: Runner | undefined, args: Word[]): { own: Word[]; command: Word[] } | undefined {
  for (const [at, word] of runs?.after ? args.entries() : []) {
    const marker = runs?.after?.find(
      (each) => word === each || (/^-\w$/.test(each) && knownPrefix(word).startsWith(each)),
    );
    if (marker === undefined) continue;
    return { own: args.slice(0, at), command: [...(word === marker ? [] : [restOf(word, 2)]), ...args.slice(at + 1)] };
  }
  return undefined;
}

export interface GivenFlag {
  flag: Flag;
  value: Word;
}

function givenFlags(table: FlagTable, { flags }: Options): GivenFlag[] {
  return flags.map(([name, value]) => ({
    flag: flagsOf(table).get(name) as Flag,
    // Many programs take `-o=yaml` for `-o yaml`.
    value: name.length === 2 && knownPrefix(value).startsWith("=") ? restOf(value, 1) : value,
  }));
}
