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

const FILESYSTEM_SERVER = /^(fs|files|file[-_]?system|server-filesystem)$/i;

export function bindingFor(tool: string, bindings: Bindings): Binding | undefined {
  if (Object.hasOwn(bindings, tool)) return bindings[tool];
  if (Object.hasOwn(BUILT_IN, tool)) return BUILT_IN[tool];
  // Its paths are another machine's, so being "in the workspace" must not allow them.
  if (/^ssh(_|$)/.test(tool)) return { shell: "command", guessed: true };
  const cut = tool.lastIndexOf("__");
  const name = tool.slice(cut + 2);
  if (!tool.startsWith("mcp__") || !Object.hasOwn(FILESYSTEM, name)) return undefined;
  // Another server's `write_file` may write to a bucket, which being "in the workspace" must not allow.
  return FILESYSTEM_SERVER.test(tool.slice(5, cut)) ? FILESYSTEM[name] : { ...FILESYSTEM[name], guessed: true };
}

/** The top-level arguments that hold the tool's command, paths or URLs. */
export function boundArguments({ guessed, filter, shellProgram, ...named }: Binding): string[] {
  return [...new Set(Object.values(named).flat())];
}
