// Reads mise's tasks: the tables in its configuration files, and the scripts in its task folders.
import { posix } from "node:path";
import { parse } from "smol-toml";
import { isJsonObject, type Json, type JsonObject } from "../../core/json.js";
import { matchesWildcard, parseStars } from "../wildcard.js";
import type { FoundScript, ScriptSearch } from "./project.js";
import { fileExists, foldersUp, listFolder, type Project, readFile } from "./project.js";

const CONFIG_FILES = [
  "mise.local.toml",
  ".mise.local.toml",
  "mise.toml",
  ".mise.toml",
  "mise/config.toml",
  ".mise/config.toml",
  ".config/mise.toml",
  ".config/mise/config.toml",
];
const TASK_FOLDERS = ["mise-tasks", ".mise-tasks", ".mise/tasks", ".config/mise/tasks", "mise/tasks"];
/** Any other key, such as `shell` or `extends`, changes what the task runs. */
const UNDERSTOOD =
  /^(run|run_windows|file|dir|depends|depends_post|wait_for|alias|description|hide|sources|outputs|env|quiet|silent|raw|confirm)$/;
const SHELL_SCRIPT = /^(?!#!)|^#!.*\b(ba|z|da)?sh\b/;
const MAX_TASKS = 64;

interface Task {
  name: string;
  file: string;
  root: string;
  settings: JsonObject;
}

/** Every definition counts, in this folder and above, whichever of them would win. */
export function miseTasks(project: Project, folder: string, wanted: string): ScriptSearch {
  const search: ScriptSearch = { found: [], unread: false };
  const tasks = foldersUp(folder).flatMap((root) => [
    ...CONFIG_FILES.flatMap((name) => tasksInConfig(project, root, `${root}/${name}`, search)),
    ...TASK_FOLDERS.flatMap((name) => tasksInFolder(project, root, `${root}/${name}`, [])),
  ]);
  const seen = new Set<Task>();

  function add(reference: Json | undefined, takesArguments: boolean): void {
    // A reference may have arguments after its name, which are not followed.
    const [name = "", ...args] = typeof reference === "string" ? reference.split(" ") : [];
    const pattern = parseStars(name);
    const named = tasks.filter((task) =>
      [task.name, ...listOf(task.settings.alias)].some(
        (each) => typeof each === "string" && matchesWildcard(pattern, each),
      ),
    );
    search.unread ||= named.length === 0 || args.length > 0 || seen.size + named.length > MAX_TASKS;
    for (const task of named.filter((each) => !seen.has(each)).slice(0, Math.max(0, MAX_TASKS - seen.size))) {
      seen.add(task);
      const { depends, depends_post: after, run, file } = task.settings;
      search.unread ||= !Object.keys(task.settings).every((key) => UNDERSTOOD.test(key));
      for (const each of listOf(depends)) add(isJsonObject(each) ? each.task : each, false);
      const lines = listOf(run).filter((step) => typeof step === "string");
      for (const step of listOf(run).filter(isJsonObject))
        for (const each of listOf(step.task ?? step.tasks)) add(each, false);
      if (lines.length > 0) addText(task, task.file, lines.join("\n"), takesArguments);
      const path = typeof file === "string" ? posix.resolve(task.root || "/", file) : undefined;
      if (path) addText(task, path, readFile(project, path), false);
      for (const each of listOf(after)) add(isJsonObject(each) ? each.task : each, false);
    }
  }

  function addText(
    { name, root, settings: { dir = "." } }: Task,
    file: string,
    text: string | undefined,
    takesArguments: boolean,
  ): void {
    // Templates are filled in by mise, and can run commands of their own.
    search.unread ||= text === undefined || !SHELL_SCRIPT.test(text) || /\{[{%]/.test(text);
    if (text === undefined || !SHELL_SCRIPT.test(text)) return;
    const folder = typeof dir === "string" && !/[{~$]/.test(dir) ? posix.resolve(root || "/", dir) : undefined;
    search.found.push({
      key: `${file}:${name}`,
      name,
      file,
      text: text.trim(),
      folder,
      takesArguments,
    } satisfies FoundScript);
  }

  add(wanted, true);
  return search;
}

function listOf(value: Json | undefined): Json[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value];
}

function parseToml(text: string | undefined): JsonObject | undefined {
  try {
    return text === undefined ? undefined : (parse(text) as JsonObject);
  } catch {
    return undefined;
  }
}

function tasksInConfig(project: Project, root: string, file: string, search: ScriptSearch): Task[] {
  if (!fileExists(project, file)) return [];
  const config = parseToml(readFile(project, file));
  // `task_config` can move tasks to other folders and files.
  search.unread ||= !config || config.task_config !== undefined;
  return Object.entries(isJsonObject(config?.tasks) ? config.tasks : {}).map(([name, task]) => ({
    name,
    file,
    root,
    settings: isJsonObject(task) ? task : { run: task },
  }));
}

/** `lint/go.sh` is the task `lint:go`, and `lint/_default` is `lint`. Its `#MISE` comments are its settings. */
function tasksInFolder(project: Project, root: string, folder: string, above: string[]): Task[] {
  return listFolder(project, folder).flatMap(({ name, kind }) => {
    const file = `${folder}/${name}`;
    if (kind === "folder") return above.length < 4 ? tasksInFolder(project, root, file, [...above, name]) : [];
    const comments = readFile(project, file)?.matchAll(/^(?:#|\/\/) ?(?:\[MISE\]|MISE|mise) (.*)/gm) ?? [];
    const settings = parseToml([...comments].map(([, line]) => line).join("\n")) ?? { unreadable: true };
    const names = name === "_default" ? above : [...above, name.replace(/\.\w+$/, "")];
    return [{ name: names.join(":"), file, root, settings: { ...settings, file } }];
  });
}
