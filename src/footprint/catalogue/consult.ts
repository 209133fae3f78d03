// What the catalogue says of one command where it runs: its form, together with what the project's files add.
import type { Behaviour, Kind, Script, Word } from "../../core/footprint.js";
import { ignoreRulesAbove, isIgnored } from "../ignore-files.js";
import { locate, realPath } from "../paths.js";
import { programName } from "../program-name.js";
import type { Recording } from "../recording.js";
import { isBuildVariable, isHarmlessVariable } from "../variables.js";
import { type Description, describeCommand, union } from "./describe.js";
import { BUILD_OUTPUT } from "./form.js";
import { type Entry, programEntry } from "./lookup.js";
import { existsAbove, type Project } from "./project.js";
import { suggestsMoreThanBuild } from "./script-names.js";
import { planScripts, type ScriptPlan, selectPackages } from "./scripts.js";

export interface Command {
  words: Word[];
  variables: Word[];
  input: Word | undefined;
  /** Where the shell may be. */
  folders: string[] | undefined;
}

/** `does` and `scripts` go into the footprint. `shell/catalogued.ts` follows the rest. */
export interface Catalogued {
  does: Behaviour | undefined;
  scripts: Script[] | undefined;
  /** It only looks at this machine, so it counts as a known program. */
  inspects: boolean;
  description: Description;
  plan: ScriptPlan | undefined;
  /** The real folders that it works in. Undefined where that cannot be told. */
  folders: string[] | undefined;
  /** The command that it is sure to run. */
  inner: Word[] | undefined;
}

/** Where package managers put the programs that they install for the user. */
const INSTALLED = /^(\/usr(\/local(\/go)?)?|\/opt\/homebrew|~\/(go|\.cargo|\.local|\.bun))?\/s?bin\/[^/]+$/;
/** A program here is the project's own copy of the tool with that name. */
const PROJECT_TOOL =
  /(^|\/)(node_modules\/\.bin|\.?venv\/bin|vendor\/bin)\/[^/]+$|^\.\/(gradlew|mvnw|manage\.py)$|^(\.\/)?bin\/(rails|rspec)$/;

export function consultCatalogue(recording: Recording, command: Command): Catalogued | undefined {
  const [program = "", ...args] = command.words as [string?, ...Word[]];
  const entry = programEntry(programName(program));
  if (!entry) return undefined;
  const { disk, home } = recording.query;
  const foldersAfter = (enters: Word[]): string[] | undefined =>
    enters
      .reduce((folders: string[] | undefined, word) => locate({ folders }, word), command.folders)
      ?.map((folder) => realPath(recording, folder));
  const description = describeCommand(entry, args, command.input, (enters, path) =>
    disk ? locate({ folders: foldersAfter(enters) }, path)?.some((each) => disk.kindOf(each)) : undefined,
  );
  const project: Project = { recording, stale: false };
  const folders = foldersAfter(description.enters);
  const plan = planScripts(project, folders ?? [], description);
  const inner = plan?.program ?? description.runner?.command;
  const isProjectTool = PROJECT_TOOL.test(program) && !program.includes("://");
  if (isProjectTool) description.uses.push({ role: "read", word: program });
  if (clearsOutput(recording, entry, args, folders))
    Object.assign(description, { kinds: ["build"], summary: "deletes what a build made" });

  const has = (file: string): boolean | undefined =>
    disk && folders?.every((folder) => existsAbove(project, folder, file));
  const runsProject =
    isProjectTool ||
    isShadowed(recording, command) ||
    (description.loads ?? entry.program.loads)?.some((file) => has(file) !== false);
  const tool = description.runner?.spec.downloads ? inner?.[0] : undefined;
  const isInstalled = typeof tool === "string" && /^[\w-]+$/.test(tool) && has(`node_modules/.bin/${tool}`);
  const downloads = tool !== undefined && !isInstalled;
  const builds = plan?.program || (plan?.unread && plan.conventional) || (runsProject && description.complete);
  const all = union(description.kinds, builds ? ["build"] : [], downloads ? ["install"] : []);
  const kinds = all.length > 1 ? all.filter((kind) => kind !== "inspect") : all;

  const complete =
    description.complete &&
    (program === programName(program) || isProjectTool || INSTALLED.test(program.replace(home, "~"))) &&
    folders !== undefined &&
    !project.stale &&
    (!plan || isAccountedFor(plan)) &&
    command.variables.every((word) => leavesUnchanged(recording, entry, kinds, word));
  const summary = downloads
    ? "downloads a program that the project lacks, and runs it"
    : (description.summary ?? summaryOf(plan, description));
  const does: Behaviour = {
    kinds,
    ...(description.perhaps.length > 0 && { perhaps: description.perhaps }),
    ...(summary && { summary }),
    ...(complete && { complete, folders: [...new Set(folders)] }),
    ...(isConventional(recording, plan, inner) && { conventional: true }),
  };
  const readsScripts = disk && plan && description.script?.spec.from !== "targets";
  return {
    does: kinds.length > 0 || Object.keys(does).length > 1 ? does : undefined,
    scripts: readsScripts ? plan.found.map(({ name, file, text }) => ({ name, file, text })) : undefined,
    inspects: complete && kinds.length === 1 && kinds[0] === "inspect",
    description,
    plan,
    folders: inner ? packageFolders(project, folders, description) : folders,
    inner,
  };
}

/** Whether a script would run the project's own program of this name, which comes first on its `PATH`. */
export function isShadowed(recording: Recording, { words: [program], folders }: Command): boolean {
  if (recording.scripts.open.length === 0) return false;
  const project = { recording, stale: false };
  return folders?.some((folder) => existsAbove(project, folder, `node_modules/.bin/${program}`)) ?? true;
}

/** `rm -rf dist` in a script loses nothing, if git ignores that folder. */
function clearsOutput(recording: Recording, { path }: Entry, args: Word[], folders: string[] | undefined): boolean {
  const { disk } = recording.query;
  if (!disk || recording.scripts.open.length === 0 || !/^(rm|rimraf|del-cli)$/.test(path[0] ?? "")) return false;
  const isOutput = (folder: string, word: Word): boolean =>
    typeof word === "string" &&
    (BUILD_OUTPUT.test(word) || /^(\.\/)?lib\/?$/.test(word)) &&
    isIgnored(ignoreRulesAbove(disk, `${folder}/${word}`) ?? [], realPath(recording, `${folder}/${word}`), true);
  const operands = args.filter((word) => typeof word !== "string" || !/^-[rRf]+$/.test(word));
  return folders?.every((folder) => operands.every((word) => isOutput(folder, word))) ?? false;
}

/** Each script was read, or has a conventional name, and its arguments are known. */
function isAccountedFor({ unread, conventional, program, args }: ScriptPlan): boolean {
  return (!unread || conventional || program !== undefined) && args.every((word) => typeof word === "string");
}

/** What a conventional script runs is conventional too, unless its name says otherwise. */
function isConventional({ scripts }: Recording, plan: ScriptPlan | undefined, inner: Word[] | undefined): boolean {
  if (inner) return scripts.conventional;
  return plan !== undefined && (plan.conventional || (scripts.conventional && !plan.names.some(suggestsMoreThanBuild)));
}

function summaryOf(plan: ScriptPlan | undefined, { script }: Description): string | undefined {
  if (!plan || plan.program || !plan.unread) return undefined;
  if (plan.found.length > 0) return "runs these scripts, and perhaps others that could not be read";
  if (script?.spec.from === "package.json") return undefined;
  return plan.conventional
    ? "by its name, builds, tests or checks the project"
    : "runs a script that could not be read";
}

/** Where a runner's command runs, after a flag such as `pnpm --filter`. */
function packageFolders(project: Project, from: string[] | undefined, { packages }: Description): string[] | undefined {
  if (Array.isArray(packages) && packages.length === 0) return from;
  return from?.flatMap((folder) => {
    const selected = selectPackages(project, folder, packages);
    return selected.exact && selected.packages.length > 0 ? selected.packages.map((each) => each.folder) : [folder];
  });
}

/** Whether the command still does what the catalogue says, under this `NAME=value`. */
function leavesUnchanged({ scripts }: Recording, { program }: Entry, kinds: Kind[], word: Word): boolean {
  if (isHarmlessVariable(word)) return true;
  if (kinds.includes("inspect")) return false;
  // A script that sets a variable for a build is the project's own code, as the build is.
  const onlyBuilds = kinds.every((kind) => kind === "build" || kind === "install");
  if (onlyBuilds && (scripts.open.length > 0 || isBuildVariable(word))) return true;
  return typeof word === "string" && program.variables?.test(word) === true;
}
