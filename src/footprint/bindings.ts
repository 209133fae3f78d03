import type { Binding, Bindings } from "../core/footprint.js";

/** Cursor shares some of these names, with the second spelling of their arguments. */
const CLAUDE_CODE: Bindings = {
  Bash: { shell: "command" },
  Monitor: { shell: "command" },
  PowerShell: { foreignShell: ["command"] },
  Read: { read: ["file_path", "path"] },
  Write: { write: ["file_path", "path"] },
  Edit: { write: ["file_path"] },
  MultiEdit: { write: ["file_path"] },
  NotebookRead: { read: ["notebook_path"] },
  NotebookEdit: { write: ["notebook_path"] },
  LS: { read: ["path"] },
  Glob: { cwd: ["path", "target_directory"], glob: ["pattern", "glob_pattern"] },
  Grep: { search: ["path", "file_path"], filter: ["glob"] },
  WebFetch: { fetch: ["url"] },
};

const CODEX: Bindings = {
  shell: { shell: "command", cwd: ["workdir"] },
  shell_command: { shell: "command", cwd: ["workdir"] },
  local_shell: { shell: "command", cwd: ["workdir", "working_directory"] },
  exec_command: { shell: "cmd", cwd: ["workdir"], shellProgram: "shell" },
  write_stdin: { foreignShell: ["chars"] },
  apply_patch: { patch: ["command", "input", "patch"] },
  view_image: { read: ["path"] },
  list_dir: { read: ["dir_path"] },
  grep_files: { search: ["path"], filter: ["include"] },
};

const GEMINI_SEARCH: Binding = { search: ["dir_path", "path"], filter: ["include", "include_pattern", "no_ignore"] };
const GEMINI_CLI: Bindings = {
  run_shell_command: { shell: "command", cwd: ["dir_path", "directory"] },
  replace: { write: ["file_path"] },
  glob: { cwd: ["dir_path", "path"], glob: ["pattern"] },
  grep_search: GEMINI_SEARCH,
  search_file_content: GEMINI_SEARCH,
  read_many_files: { readGlob: ["include", "paths"] },
  web_fetch: { links: ["prompt"], fetch: ["url"] },
};

/** The reference MCP filesystem server. Gemini CLI and Codex use three of its names, with other arguments. */
const FILESYSTEM: Bindings = {
  read_file: { read: ["path", "file_path", "absolute_path"] },
  write_file: { write: ["path", "file_path"] },
  list_directory: { read: ["path", "dir_path"] },
  read_text_file: { read: ["path"] },
  read_media_file: { read: ["path"] },
  read_multiple_files: { read: ["paths"] },
  edit_file: { write: ["path"] },
  create_directory: { write: ["path"] },
  list_directory_with_sizes: { read: ["path"] },
  directory_tree: { read: ["path"] },
  search_files: { read: ["path"] },
  get_file_info: { read: ["path"] },
  move_file: { move: ["source", "destination"] },
};

const BUILT_IN: Bindings = {
  exec: { shell: "command" },
  Shell: { shell: "command", cwd: ["working_directory", "cwd"] },
  Delete: { write: ["file_path", "path"] },
  StrReplace: { write: ["file_path", "path"] },
  ...CLAUDE_CODE,
  ...CODEX,
  ...GEMINI_CLI,
  ...FILESYSTEM,
};

const FILESYSTEM_SERVER = /^mcp__(fs|files|file[-_]?system|server[-_]filesystem)__$/i;
/** What comes before an MCP tool's own name: in most hosts, in Cursor, and in Gemini CLI. */
const MCP_PREFIX = /^(mcp__.*__|MCP:|mcp_[^_]+_)/s;

export function bindingFor(tool: string, bindings: Bindings): Binding | undefined {
  // An empty binding is how a policy says that its tool is not the built-in one of that name.
  if (Object.hasOwn(bindings, tool)) return Object.keys(bindings[tool] ?? {}).length > 0 ? bindings[tool] : undefined;
  if (Object.hasOwn(BUILT_IN, tool)) return BUILT_IN[tool];
  // Its paths are another machine's, so being "in the workspace" must not allow them.
  if (/^ssh(_|$)/.test(tool)) return { shell: "command", guessed: true };
  const prefix = MCP_PREFIX.exec(tool)?.[0];
  if (!prefix) return undefined;
  const name = tool.slice(prefix.length);
  const known = Object.hasOwn(FILESYSTEM, name) ? FILESYSTEM[name] : undefined;
  if (known && FILESYSTEM_SERVER.test(prefix)) return known;
  // Another server's `write_file` may write to a bucket, which being "in the workspace" must not allow.
  const likely = boundAsOtherHost(name, bindings) ?? known;
  return likely && { ...likely, guessed: true };
}

/** The policy's binding for an MCP tool of this name, whose server another host may spell differently or leave out. */
function boundAsOtherHost(name: string, bindings: Bindings): Binding | undefined {
  const plain = (text: string): string => text.replace(/\W/g, "_");
  const isSame = (bound: string): boolean =>
    MCP_PREFIX.test(bound) && plain(bound.replace(MCP_PREFIX, "")) === plain(name);
  const bound = Object.keys(bindings).find(isSame);
  return bound === undefined ? undefined : bindingFor(bound, bindings);
}

export function isBuiltIn(binding: Binding): boolean {
  return Object.values(BUILT_IN).includes(binding);
}

export function onlyReads({ shell, foreignShell, write, move, patch, fetch, links }: Binding): boolean {
  return !(shell || foreignShell || write || move || patch || fetch || links);
}

/** The top-level arguments that hold the tool's command, paths or URLs. */
export function boundArguments({ guessed, filter, shellProgram, ...named }: Binding): string[] {
  return [...new Set(Object.values(named).flat())];
}
