// The allow rules that could be proposed for a call. Their text is built only from words that need no quoting.
import { posix } from "node:path";
import type { CommandPart, Part, PathPart } from "../core/footprint.js";
import { isWithin } from "../footprint/path-pattern.js";
import { commandPrefixes, isRunner, plainWords } from "./command-prefixes.js";
import { isWeb } from "./host-pattern.js";
import { whySensitive } from "./modes.js";

export interface Candidate {
  text: string;
  /** Of two that cover the same part, the narrower has the lower width. */
  width: number;
}

const PLAIN_WORD = /^([a-z][a-z:_-]{0,23}|--[a-z][a-z-]{1,23}|-[a-zA-Z]|\.)$/;
const NAMES_SECRET = /pass|secret|token|key|auth|cred|login|^-p$/i;
const PLAIN_PATH = /^[\p{L}\p{N}_./@+-]{1,200}$/u;
/** A long run of letters and digits, as in a key or a signed address. */
const LOOKS_RANDOM = /(?=[a-z]*\d)[a-z\d]{16}/i;
const MAX_EXACT_WORDS = 6;
const WIDEST = 1000;

/** Narrowest first. None for an interpreter, a wrapper, a sensitive file, or what cannot be read. */
export function candidatesFor(part: Part, workspace: string): Candidate[] {
  return rulesFor(part, workspace).filter(({ text }) => !LOOKS_RANDOM.test(text));
}

function rulesFor(part: Part, workspace: string): Candidate[] {
  if (part.kind === "command") return commandRules(part, workspace);
  if (part.kind === "unreadable") return [];
  if (part.kind !== "fetch") return pathRules(part, workspace);
  const port = part.port === undefined || part.port === 443 ? "" : `:${part.port}`;
  return isWeb(part) && /^[a-z\d][a-z\d.-]*$/.test(part.host) ? [{ text: `Fetch(${part.host}${port})`, width: 0 }] : [];
}

function commandRules(part: CommandPart, workspace: string): Candidate[] {
  const [prefixes, words] = [commandPrefixes(part, workspace), plainWords(part, workspace)];
  if (typeof prefixes === "string" || typeof words === "string" || isRunner(part)) return [];
  const args = words.slice(1);
  const isPlain = (word: unknown): boolean =>
    typeof word === "string" && PLAIN_WORD.test(word) && !NAMES_SECRET.test(word);
  const exact = words.length <= MAX_EXACT_WORDS && args.every(isPlain);
  // An allowed command's operands are allowed with it, so `cat *` would read any file.
  const open = part.standing === "unknown" ? prefixes : [];
  return [
    ...(exact ? [{ text: `Shell(${words.join(" ")})`, width: 0 }] : []),
    ...open
      .filter((prefix) => !prefix.slice(0, -1).some((word) => NAMES_SECRET.test(word)))
      .map((prefix) => ({ text: `Shell(${prefix.join(" ")} *)`, width: WIDEST - prefix.length })),
  ];
}

/** The file, then each folder above it, short of the workspace. Outside it, or under a hidden name, the file alone. */
function pathRules(part: PathPart, workspace: string): Candidate[] {
  const inside = isWithin(workspace, part.real);
  const path = inside ? posix.relative(workspace, part.real) : part.real;
  if (part.tree || whySensitive(part, workspace) || !PLAIN_PATH.test(path)) return [];
  const kind = part.kind === "read" ? "Read" : "Write";
  const folders = inside && !/(^|\/)\./.test(path) ? path.split("/").slice(0, -1) : [];
  return [
    // A bare name would match in every folder.
    { text: `${kind}(${path.includes("/") ? "" : "./"}${path})`, width: 0 },
    ...folders
      .map((_, at) => ({ text: `${kind}(${folders.slice(0, at + 1).join("/")}/**)`, width: WIDEST - at }))
      .reverse(),
  ];
}
