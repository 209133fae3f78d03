// Finds the lines that `npm run NAME` and its like would run.

import { posix } from "node:path";
import type { Word } from "../../core/footprint.js";
import { isJsonObject, ownValue } from "../../core/json.js";
import { isBuildVariable } from "../variables.js";
import { matchesWildcard, parseStars } from "../wildcard.js";
import type { Description } from "./describe.js";
import type { ScriptRunner } from "./form.js";
import { programEntry } from "./lookup.js";
import { miseTasks } from "./mise-tasks.js";
import type { FoundScript, ScriptSearch } from "./project.js";
import { nearestPackage, type Package, type Project, packagesBeneath, rootPackage } from "./project.js";
import { isConventional } from "./script-names.js";

export interface ScriptPlan extends ScriptSearch {
  /** Every name that was asked for is a conventional one. */
  conventional: boolean;
  names: string[];
  args: Word[];
  /** The command that it runs for want of such a script. */
  program?: Word[];
}

/** Given after a script's name, these may still choose other packages. */
const SELECTING = /^(--filter|-F$|-r$|--recursive|--workspaces?|-w$|-C$|--dir|--cwd)/;

const MAX_SCRIPTS = 64;
const DEEPEST_SCRIPT = 5;

export function planScripts(project: Project, folders: string[], description: Description): ScriptPlan | undefined {
  if (!description.script) return undefined;
  const { spec, operands } = description.script;
  const { names, args } = namesAndArguments(spec, operands);
  const known = names.filter((name) => typeof name === "string");
  const conventional = known.length > 0 && known.length === names.length && known.every(isConventional);
  const selects = spec.passesFlags && args.some((word) => typeof word === "string" && SELECTING.test(word));
  const searches = folders.flatMap((folder) =>
    known.map((name): ScriptSearch => {
      if (spec.from === "targets") return { found: [], unread: true };
      if (spec.from === "mise") return miseTasks(project, folder, name);
      const { packages, exact } = selectPackages(project, folder, selects ? "all" : description.packages);
      const found = packages.flatMap((each) => packageScripts(each, name));
      return { found, unread: !exact || found.length === 0 };
    }),
  );
  const all = searches.flatMap((search) => search.found);
  const found = withinLimits(project, all);
  const unread =
    searches.length === 0 ||
    known.length < names.length ||
    found.length < all.length ||
    searches.some((search) => search.unread);
  const [name] = known;
  const isProgram = spec.orProgram && all.length === 0 && name !== undefined && (!conventional || programEntry(name));
  return { found, unread, conventional, names: known, args, ...(isProgram && { program: [name, ...args] }) };
}

/** Without the scripts that are being followed already. */
function withinLimits({ recording: { scripts } }: Project, all: FoundScript[]): FoundScript[] {
  const most = scripts.open.length < DEEPEST_SCRIPT ? MAX_SCRIPTS - scripts.count : 0;
  const found = all.filter(({ key }) => !scripts.open.includes(key)).slice(0, most);
  scripts.count += found.length;
  return found;
}

function namesAndArguments(spec: ScriptRunner, operands: Word[]): { names: Word[]; args: Word[] } {
  // `make -j 4 V=1 test` has one target.
  const isSetting = (word: Word): boolean =>
    typeof word === "string" && (/^\d+$/.test(word) || isBuildVariable(word) || word === spec.also);
  if (spec.several) return { names: operands.filter((word) => !isSetting(word)), args: [] };
  const [name, ...rest] = spec.name ? [spec.name, ...operands] : operands;
  const args = rest[0] === "--" ? rest.slice(1) : rest;
  // mise takes further tasks after `:::`.
  const more = spec.from === "mise" ? args.filter((_, at) => args[at - 1] === ":::") : [];
  return {
    names: name === undefined ? [] : [name, ...more],
    args: more.length > 0 ? args.filter((word) => word !== ":::") : args,
  };
}

/** `exact`: these are the very packages. A selector that is no plain name or folder stands for all of them. */
export function selectPackages(
  project: Project,
  folder: string,
  selectors: Description["packages"],
): { packages: Package[]; exact: boolean } {
  const nearest = nearestPackage(project, folder);
  if (!nearest || (selectors !== "all" && selectors.length === 0))
    return { packages: nearest ? [nearest] : [], exact: true };
  const root = rootPackage(project, folder) ?? nearest;
  if (selectors === "root") return { packages: [root], exact: true };
  const all = packagesBeneath(project, root.folder);
  const chosen = (selectors === "all" ? [] : selectors).map((selector) =>
    all.filter(
      (each) =>
        typeof selector === "string" &&
        (each.folder === posix.resolve(folder, selector) ||
          each.manifest.name === selector ||
          String(each.manifest.name).endsWith(`/${selector}`)),
    ),
  );
  if (chosen.length > 0 && chosen.every((each) => each.length > 0)) return { packages: chosen.flat(), exact: true };
  // The root's script of that name usually starts this very command.
  return { packages: all.length > 0 ? all : [root], exact: false };
}

/** With its `pre` and `post` scripts. npm-run-all takes `*` in a name. */
function packageScripts({ folder, manifest }: Package, wanted: string): FoundScript[] {
  const scripts = isJsonObject(manifest.scripts) ? manifest.scripts : {};
  const pattern = wanted.includes("*") ? parseStars(wanted) : undefined;
  const names = Object.keys(scripts).filter((name) => (pattern ? matchesWildcard(pattern, name) : name === wanted));
  return names.flatMap((main) =>
    [`pre${main}`, main, `post${main}`].flatMap((name) => {
      const text = ownValue(scripts, name);
      if (typeof text !== "string") return [];
      const file = `${folder}/package.json`;
      return [{ key: `${file}:${name}`, name, file, text, folder: folder || "/", takesArguments: name === main }];
    }),
  );
}
