// Codex runs a command that one of its own rules allows outside its sandbox, and tells no hook. It writes such a
// rule whenever its user answers "don't ask again". The files are Starlark, so a rule that is not plain matches all.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { foldersUpFrom } from "./payload.js";

/** Each word of a rule is one text, or a list of alternatives. */
type Pattern = (string | string[])[];

const RULE = /prefix_rule(?:\(\s*pattern\s*=\s*(\[(?:"(?:[^"\\]|\\.)*"|[\s,[\]])*\])\s*[,)])?/g;

function patternsIn(folder: string): Pattern[] {
  const files = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".rules")) : [];
  return files.flatMap((name) => {
    const text = readFileSync(join(folder, name), "utf8").replace(/^\s*#.*/gm, "");
    return [...text.matchAll(RULE)].map(([, pattern = "[]"]) => JSON.parse(pattern));
  });
}

/** True if the line has each of the pattern's words anywhere, which holds for every line that Codex would match. */
function mayMatch(pattern: Pattern, line: string): boolean {
  const unquoted = (text: string): string => text.replace(/\\\n|["'\\]/g, "");
  // Codex matches a script that it cannot split as `bash -lc SCRIPT`, and the hook is shown only the script.
  const isShellWord = (word: string): boolean => /^((ba|z)?sh|-l?c)$/.test(word);
  const text = unquoted(line);
  return pattern.every((alternatives, index) =>
    [alternatives]
      .flat()
      .map((word) => (index === 0 ? basename(word) : word))
      .some((word) => (index < 2 && isShellWord(word)) || text.includes(unquoted(word))),
  );
}

export function mayMatchCodexRule(line: string, codexHome: string, project: string): boolean {
  const layers = ["/etc/codex", codexHome, ...foldersUpFrom(project).map((folder) => join(folder, ".codex"))];
  try {
    return layers.flatMap((layer) => patternsIn(join(layer, "rules"))).some((pattern) => mayMatch(pattern, line));
  } catch {
    return true;
  }
}
