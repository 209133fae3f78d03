// What the `*` of an allow rule does not stand for. `Shell(git log *)` is written to let an agent read history, not to
// let it replace `.git/config` with `--output`.
import { posix } from "node:path";
import type { CommandPart, Part, PathPart, Word } from "../core/footprint.js";
import { fold, isWithin } from "../footprint/path-pattern.js";
import { isSensitive } from "../footprint/sensitive-paths.js";
import { matchesWildcard, parseStars, prefixOf } from "../footprint/wildcard.js";
import { type CommandPattern, isExact, type PatternWord } from "./command-pattern.js";
import type { JudgedCall } from "./judged-call.js";
import { whySensitive } from "./modes.js";
import type { Rule } from "./rule.js";
import { isInWorkspace, rootNear, type Workspace } from "./workspace.js";

/** Whether an allow rule that matches a command, or the command that a part belongs to, goes as far as the part. */
export function starsCover({ target }: Rule, part: Part, call: JudgedCall, workspace: Workspace): boolean {
  if (target?.kind !== "Shell") return true;
  if (part.kind === "command") return target.commands.some((pattern) => spellsExplicitWords(pattern, part));
  if (part.kind !== "write") return true;
  const guarded = whySensitive(part, rootNear(workspace, part.real)) !== undefined;
  if (!guarded && isInWorkspace(workspace, part.real)) return true;
  return target.commands.some(
    (pattern) => isExact(pattern) || pathsIn(pattern, call, workspace).some((path) => names(path, part, guarded, call)),
  );
}

function spellsExplicitWords(pattern: CommandPattern, { explicit, words }: CommandPart): boolean {
  if (!explicit || isExact(pattern)) return true;
  // Each word of the pattern is used once, so that `git -c color.ui=never *` allows no second `-c`.
  const unused = [...pattern.words];
  return explicit.every((index) => {
    const at = unused.findIndex((each) => spells(each, words[index] ?? ""));
    return at >= 0 && unused.splice(at, 1).length > 0;
  });
}

function spells({ raw, literal, wildcard }: PatternWord, word: Word): boolean {
  if (typeof word !== "string") return raw === word.text;
  if (literal !== undefined) return literal === word;
  // `--pre=*` and `alias.*` say what they are for. `--*` does not.
  return /^(-\w$|-.+=|\w.*\.)/.test(prefixOf(wildcard)) && matchesWildcard(wildcard, word);
}

/** The absolute paths that a pattern's words could be, with their `*`s. One that holds the workspace names nothing. */
function pathsIn({ words }: CommandPattern, { run }: JudgedCall, { root }: Workspace): string[] {
  return words.slice(1).flatMap(({ raw, literal }) => {
    const text = (literal ?? raw.replace(/["'\\]/g, ""))
      .replace(/^[\w-]+=/, "")
      .replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => run.home);
    const paths = /^(-|\*$)/.test(text) ? [] : [root, run.cwd].map((folder) => posix.resolve(folder, text));
    return paths.filter((path) => path.includes("*") || !isWithin(path, root));
  });
}

function names(path: string, part: PathPart, guarded: boolean, { footprint }: JudgedCall): boolean {
  if (path === part.path) return true;
  const wildcards = [path, `${path}/*`].map(parseStars);
  // On macOS, /tmp and /var are links into /private.
  const places = [part.real, part.real.replace(/^\/private(?=\/(tmp|var)\/)/, "")];
  if (!places.some((place) => wildcards.some((wildcard) => matchesWildcard(wildcard, place)))) return false;
  if (!guarded || isSensitive("write", fold(path))) return true;
  // A guarded file goes with its folder only when the rule names that folder, and all of it is removed or replaced.
  const isWhole = (other: Part): boolean =>
    other.kind === "write" && other.tree !== undefined && other.parent === part.parent && other.path === path;
  return footprint?.parts.some(isWhole) ?? false;
}
