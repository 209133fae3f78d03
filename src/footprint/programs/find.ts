import type { Word } from "../../core/footprint.js";
import type { TreeFilter } from "../tree.js";
import { UNKNOWN_WORD, UNLISTED_FLAG } from "./options.js";
import {
  type Effect,
  explicit,
  type FoundWord,
  isSeveral,
  known,
  mayBeFlag,
  mayUse,
  type Program,
  reads,
  writes,
} from "./reading.js";
import { DELETES_RECURSIVELY } from "./writers.js";

const words = (text: string): Set<Word> => new Set(text.split(/\s+/));

const ALTERNATIVES = words("! -not -o -or , ( )");
const BARE = words(`-a -and -true -false -empty -readable -writable -executable -nouser -nogroup -depth -xdev -mount
  -daystart -noleaf -print -print0 -ls -prune -quit`);
const WITH_TEXT = words(`-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type
  -xtype -size -perm -user -group -uid -gid -links -inum -maxdepth -mindepth -mtime -mmin -atime -amin -ctime -cmin
  -newermt -newerat -newerct -fstype -printf`);
const WITH_FILE = words("-newer -anewer -cnewer -samefile");
const WRITING = words("-fprint -fprint0 -fls -fprintf");
const RUNNING = words("-exec -execdir -ok -okdir");
const FOLLOWS = "it follows links out of the folder";
/** Each start multiplies the commands that -exec runs. */
const MAX_STARTS = 16;

export const find: Program = (args) => {
  let at = 0;
  while (args[at] === "-H" || args[at] === "-L" || args[at] === "-P" || args[at] === "-E") at++;
  const links = args.includes("-L") || args.includes("-follow");
  let caution = links ? FOLLOWS : args.some(isSeveral) ? UNKNOWN_WORD : undefined;
  const starts: Word[] = [];
  for (; at < args.length && !endsStarts(args[at] as Word); at++) starts.push(args[at] as Word);
  if (starts.some(mayBeFlag)) caution ??= UNKNOWN_WORD;
  if (starts.length === 0) starts.push(".");

  // An unknown word could be an action such as `-exec`.
  const unsure = [...starts.filter(mayBeFlag), ...args.filter(isSeveral)];
  const effects: Effect[] = [...starts.map((start) => reads(start)), ...unsure.map(explicit)];
  // A name narrows what an action gets only while every test must hold.
  const plain = !args.some((word) => ALTERNATIVES.has(word));
  let unlisted = false;
  let filter: TreeFilter = { links: true };
  while (at < args.length) {
    const word = args[at++] as Word;
    const value = args[at] ?? "";
    if (WITH_TEXT.has(word)) {
      if (plain && (word === "-name" || word === "-iname") && typeof value === "string")
        filter = { ...filter, only: [value] };
      if (plain && !links && word === "-type" && value === "f") filter = { ...filter, links: false };
      at++;
    } else if (WITH_FILE.has(word) || WRITING.has(word)) {
      effects.push(WRITING.has(word) ? writes(value) : reads(value));
      at += word === "-fprintf" ? 2 : 1;
    } else if (word === "-delete") {
      caution = DELETES_RECURSIVELY;
      // With -H or -L, a start that is a link stands for the folder that it leads to.
      const accesses = links || args.includes("-H") ? (["remove", "write"] as const) : (["remove"] as const);
      for (const start of starts)
        for (const access of accesses) effects.push({ kind: "path", word: start, access, tree: { ...filter, links } });
    } else if (RUNNING.has(word)) {
      const command = commandFrom(args, at);
      at += command.length + 1;
      // An unknown word could be the `;` that ends the command.
      for (const each of command.filter((each) => typeof each !== "string")) {
        caution ??= UNKNOWN_WORD;
        effects.push(explicit(each));
      }
      if (word !== "-exec") caution ??= "it runs a command in each folder, or after a prompt";
      for (const start of starts.length > MAX_STARTS ? [undefined] : starts) {
        const filled = command.map((each) => fill(each, start, filter, args[at - 1] === "+"));
        effects.push({ kind: "run", words: filled, elsewhere: word === "-execdir" || word === "-okdir" });
      }
    } else if (word === "-files0-from") {
      caution ??= "it starts from whichever paths a list names";
      effects.push(reads(args[at++] ?? ""), mayUse("read"), mayUse("write"), explicit(word));
    } else if (!BARE.has(word) && !ALTERNATIVES.has(word)) {
      caution ??= typeof word === "string" ? UNLISTED_FLAG : UNKNOWN_WORD;
      unlisted = true;
      if (typeof word !== "string") effects.push(explicit(word));
    }
  }
  // An unlisted test may take a value, and then an action can stand where a value or a narrowed search was seen.
  if (unlisted) for (const word of args) if (isAction(word)) effects.push(explicit(word));
  return known(effects, caution);
};

function isAction(word: Word): boolean {
  return typeof word !== "string" || word === "-delete" || WRITING.has(word) || RUNNING.has(word);
}

function endsStarts(word: Word): boolean {
  return typeof word === "string" && (mayBeFlag(word) || word === "!" || word === "(");
}

function commandFrom(args: Word[], start: number): Word[] {
  let end = start;
  while (end < args.length && args[end] !== ";" && !(args[end] === "+" && args[end - 1] === "{}")) end++;
  return args.slice(start, end);
}

function fill(word: Word, start: Word | undefined, filter: TreeFilter, several: boolean): Word | FoundWord {
  if (typeof word !== "string") return { ...word, prefix: word.prefix.split("{")[0] ?? "" };
  if (!word.includes("{}")) return word;
  if (word !== "{}" || typeof start !== "string")
    return { text: word, prefix: word.slice(0, word.indexOf("{}")), several };
  return { text: word, prefix: start, several, beneath: { folder: start, filter } };
}
