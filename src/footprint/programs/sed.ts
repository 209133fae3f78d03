import type { Word } from "../../core/footprint.js";
import { afterFirst, filesOf, has, parseOptions, valuesOf } from "./options.js";
import { type Effect, explicit, known, type Program, reads, writes } from "./reading.js";
import { readSedScript } from "./sed-script.js";

const SED = {
  permitted: `-Enrsuz -e= -i? --expression= --in-place? --quiet --silent --regexp-extended --separate --unbuffered
    --null-data --sandbox --debug --follow-symlinks --help --version`,
  risky: {
    "-I+write": "on macOS it edits files in place",
    "-l= --line-length= --posix": "it changes how the arguments or the script are read",
  },
  runs: "-f=read --file=read",
};

export const sed: Program = (all) => {
  // BSD's way to say that there is no backup.
  const args = all.filter((word, at) => word !== "" || all[at - 1] !== "-i");
  const options = parseOptions(SED, args);
  const flagged = has(options, "-e", "--expression", "-f", "--file");
  const scripts = flagged ? valuesOf(options, "-e", "--expression") : options.operands.slice(0, 1);
  const files = flagged ? options.operands : afterFirst(options.operands);
  const script = scripts.every((each) => typeof each === "string") ? readSedScript(scripts.join("\n")) : undefined;
  const suffix = valuesOf(options, "-i", "--in-place").at(-1);
  const follows = has(options, "--follow-symlinks");
  const used =
    suffix === undefined
      ? filesOf(files).map((file) => reads(file))
      : files.flatMap((file) => edits(file, suffix, follows));
  // To GNU that is an empty script, and what BSD takes for the script is the first file.
  const [first] = options.operands;
  if (args.length < all.length && !flagged && typeof first === "string")
    used.push({ kind: "perhaps-write", word: first });
  const caution = options.caution ?? (script?.understood ? undefined : "its script could not be read");
  // A script that is unknown, or was not followed to its end, may hold an `e` or a `w`.
  const unread = script?.understood ? [] : args;
  return known([...options.effects, ...(script?.effects ?? []), ...used, ...unread.map(explicit)], caution);
};

function edits(file: Word, suffix: Word, followsLinks: boolean): Effect[] {
  if (suffix === "") return [writes(file)];
  // A `*` in the suffix stands for the file's name, and lets the backup go anywhere. So may a link.
  const plain = !followsLinks && typeof file === "string" && typeof suffix === "string" && !/[*/]/.test(suffix);
  return [writes(file), writes(plain ? file + suffix : { text: "a backup of sed's", prefix: "" })];
}
