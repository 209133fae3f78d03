// `mode: sandbox` for a host's shell tool. The host runs its commands itself, so each is rewritten to a short script
// that has the call's bounds, and starts confined-main.ts with them.
import { basename, dirname, join } from "node:path";
import type { HostCall } from "../../adapters/hooks/dialect.js";
import type { Confinement, HookGate } from "../../adapters/hooks/host-calls.js";
import { writeNoteFile } from "../../adapters/hooks/notes.js";
import { type Json, type JsonObject, ownValue } from "../../core/json.js";
import { parse } from "../../footprint/shell/parser.js";
import { counterparts, findWorktrees, innermost } from "../../footprint/worktrees.js";
import { boundsOf, isWithin } from "../../gate/bounds.js";
import { localDisk } from "../../gate/disk.js";
import { footprintOf } from "../../gate/inspect.js";
import type { CallEnvironment } from "../../gate/run-context.js";
import { extend } from "../../runtime/extend.js";
import { commandLine } from "../exec/command-line.js";
import { sha256 } from "./cache-file.js";
import type { ConfinedJob } from "./confined-main.js";
import { notesFolder } from "./hook-files.js";

/** A host's tool has no argument for it, so a command asks for more in a comment on its first line. */
const ASKS_FOR_MORE = /^\s*#\s*holdpoint:\s*(network|host)\s*$/;
const OUR_HINT =
  'This command ran in Holdpoint\'s sandbox: no network, no secret files, and writes only in the workspace. If it failed for that reason, run it again with "# holdpoint: network" as its first line, or "# holdpoint: host" to leave the sandbox. A person is then asked.';
/** By its path: PATH may have a folder of the workspace, where a confined command could have left its own `sh`. */
const SHELL = "/bin/sh";
const SOURCE = "source";
const SCRIPT_NAME = /^sandbox-[\da-f]{16}\.holdpoint-note$/;

function askedFor(command: Json | undefined): string | undefined {
  return ASKS_FOR_MORE.exec(String(command).split("\n", 1)[0] ?? "")?.[1];
}

/** In a linked worktree, that worktree is the workspace. git there must be able to read the main repository. */
function inWorktree(setting: CallEnvironment): { setting: CallEnvironment; readable: string[] } {
  const { run, workspaces, watched } = setting;
  const worktrees = findWorktrees(localDisk, [run.cwd]);
  const [roots = []] = worktrees;
  const own = innermost(roots, run.cwd);
  if (!own) return { setting, readable: [] };
  const moved = (folder: string): string | undefined =>
    counterparts(folder, worktrees).find((each) => innermost(roots, each) === own);
  const rules = watched.flatMap((path) => [path, { ...path, root: moved(path.root) ?? path.root }]);
  return {
    setting: { ...setting, workspaces: workspaces.map((each) => moved(each) ?? each), watched: rules },
    readable: own === roots[0] ? [] : [join(String(roots[0]), ".git")],
  };
}

function scriptFor(job: ConfinedJob): string {
  const main = join(dirname(localDisk.realPath(process.argv[1] ?? "")), "hook/confined-main.js");
  const start = commandLine([process.execPath, main, JSON.stringify(job)]);
  // Descriptor 3 brings back the folder where the command ended, for a shell that has sourced this script.
  const text = `{ holdpoint_folder=$(${start} "$1" 3>&1 >&4 4>&-); } 4>&1 && cd -- "\${holdpoint_folder:-.}"\n`;
  return writeNoteFile(notesFolder(), `sandbox-${sha256(text).toString("hex", 0, 8)}`, text);
}

/** Undefined where the command cannot be confined. It is then judged as in `edit` mode. */
export async function confinementFor(
  { dialect, run }: HookGate,
  call: HostCall,
  payload: JsonObject,
  terms: Omit<CallEnvironment, "run">,
): Promise<Confinement | undefined> {
  const command = ownValue(call.args as Json, "command");
  if (call.tool !== dialect.shellTool || typeof command !== "string") return undefined;
  if (call.hostAsks || call.uneditable || call.caution || call.leavesSandbox !== undefined) return undefined;
  const hostSandbox = dialect.sandboxFor?.(payload, call) ?? "unknown";
  if (hostSandbox === "unknown") return undefined;

  const { setting, readable } = inWorktree(extend(terms, { run }));
  const { workspace, writable } = boundsOf({ ...setting, args: {} });
  // A run outside the workspace would be shown a folder of the model's choice.
  if (!writable || isWithin(workspace, run.home)) return undefined;
  if (hostSandbox === "confines") return { asks: {}, rewrite: async (args) => String(args.command) };
  const sandbox = (await import("../../tools/sandbox/open-sandbox.js")).openSandbox([]);
  if (sandbox.state !== "ready" || sandbox.faultAt(run.cwd, {})) return undefined;

  const asked = askedFor(command);
  return {
    asks: asked ? { [asked]: true } : {},
    hint: OUR_HINT,
    async rewrite(args) {
      // An edit may take the comment or its argument away. One that adds the comment gives nothing, since the call
      // was judged without it.
      const granted = asked && args[asked] && askedFor(args.command) === asked ? asked : undefined;
      if (granted === "host") return String(args.command);
      const footprint = await footprintOf({ name: call.tool }, args, extend(terms, { run }));
      const bounds = boundsOf({ ...setting, args, footprint });
      const script = scriptFor({ bounds, readable, network: granted === "network" });
      return commandLine([dialect.keepsFolder ? SOURCE : SHELL, script, String(args.command)]);
    },
  };
}

/** The model's own command, from a line that may have been rewritten. */
export function unconfinedCommand(line: string): string {
  const node = line.includes(".holdpoint-note") ? parse(line).commands[0]?.command : undefined;
  const words = node?.type === "Command" ? [node.name, ...node.suffix] : [];
  const [runner = "", script = "", command] = words.map((word) => (word?.type === "Word" ? word.value : ""));
  const isOurs =
    [SHELL, SOURCE].includes(runner) && dirname(script) === notesFolder() && SCRIPT_NAME.test(basename(script));
  return isOurs && command !== undefined && commandLine([runner, script, command]) === line ? command : line;
}
