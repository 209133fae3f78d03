export type { ShellResult } from "./output.js";
export { type ShellOptions, shellTool } from "./shell-tool.js";
export { type SshOptions, sshTool } from "./ssh-tool.js";
