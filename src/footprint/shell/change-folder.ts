import type { Word } from "../../core/footprint.js";
import { locate, normalize, realPath, recordPath } from "../paths.js";
import { knownPrefix } from "../programs/reading.js";
import { boundFolders, type Scope } from "./scope.js";
import { placeOf, type Shell } from "./shell.js";

const ELSEWHERE = { text: "the previous folder", prefix: "" };

/** `cd`, `pushd` and `popd`. Returns the state if the move fails. */
export function changeFolder(shell: Shell, name: string, args: Word[], parent: number, variables: Word[]): Scope {
  const { recording, scope } = shell;
  const target = targetOf(scope, name, args);
  const place = placeOf(shell, parent);
  // `CDPATH` and `cdable_vars` would send it anywhere.
  const usual = !scope.settingsChanged && !variables.some((word) => /^(CDPATH|HOME|PWD)\b/.test(knownPrefix(word)));
  const spellings =
    usual || (typeof target === "string" && /^\.{0,2}\//.test(target)) ? locate(place, target) : undefined;
  const folders = boundFolders(spellings?.flatMap((spelt) => destinations(shell, spelt, args.includes("-P"))));
  for (const folder of folders ?? [typeof target === "string" ? { text: target, prefix: "" } : target])
    recordPath(recording, place, folder, { access: "enter" });
  shell.scope = { ...scope, folders };
  const sure = folders && [...folders, ...(spellings ?? [])].every((folder) => isSureToOpen(shell, folder));
  return sure ? { ...scope, ended: true } : scope;
}

function targetOf({ variables }: Scope, name: string, args: Word[]): Word {
  let at = 0;
  while (name === "cd" && (args[at] === "-L" || args[at] === "-P")) at++;
  const [target, extra] = args.slice(args[at] === "--" ? at + 1 : at);
  if (name === "popd" || extra !== undefined || (typeof target === "string" && /^[-+]/.test(target))) return ELSEWHERE;
  const home = name === "cd" ? variables.get("HOME") : undefined;
  return target ?? (typeof home === "string" ? home : ELSEWHERE);
}

/** Bash removes `..` from the path as written, and asks the kernel only if that leads nowhere. */
function destinations(shell: Shell, spelt: string, physical: boolean): string[] {
  const logical = normalize(spelt);
  const real = realPath(shell.recording, spelt);
  if (physical) return [...new Set([real, logical])];
  return real === realPath(shell.recording, logical) ? [logical] : [logical, real];
}

/** If it might not, the commands after `cd x;` are judged in both folders. */
function isSureToOpen({ recording, diskMayDiffer }: Shell, folder: string): boolean {
  const { disk } = recording.query;
  const untouched =
    !diskMayDiffer && recording.unordered === 0 && recording.changes.every(({ kind }) => kind === "write");
  return untouched && (!disk || disk.kindOf(`${folder}/.`) === "folder");
}
