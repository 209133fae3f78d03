// OpenCode has plugins in place of hooks. Ours, opencode-plugin.ts, starts the hook and sends it this input.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { isJsonObject, type JsonObject, listAt } from "../../core/json.js";
import type { Dialect } from "./dialect.js";
import { commonFields, pathBeneath, textIn } from "./payload.js";

const BOOKKEEPING = new Set(["todowrite", "todoread", "task", "question", "skill", "plan_enter", "plan_exit"]);

/** Its tools go by the names of other hosts' tools, so that rules and cards need no third spelling. */
const TOOLS = new Map<string, [tool: string, renamed?: Record<string, string>]>([
  ["bash", ["Bash"]],
  ["read", ["Read", { filePath: "file_path" }]],
  ["write", ["Write", { filePath: "file_path" }]],
  ["edit", ["Edit", { filePath: "file_path", oldString: "old_string", newString: "new_string" }]],
  ["glob", ["Glob"]],
  ["grep", ["Grep", { include: "glob" }]],
  ["webfetch", ["WebFetch"]],
  ["apply_patch", ["apply_patch", { patchText: "patch" }]],
]);

/** Swaps the names of each pair, so that it undoes itself and no argument can hide behind another. */
function swapNames(args: JsonObject, pairs: Record<string, string> = {}): JsonObject {
  const swaps = new Map(Object.entries(pairs).flatMap(([a, b]) => [[a, b] as const, [b, a] as const]));
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [swaps.get(name) ?? name, value]));
}

/** OpenCode names a server's tool SERVER_TOOL. The longest name that fits is the server's. */
function serverOf(payload: JsonObject, tool: string): string | undefined {
  const fits = (name: string): boolean => tool.startsWith(`${name.replace(/[^\w-]/g, "_")}_`);
  const servers = listAt(payload, "mcp_servers").map(String);
  return servers.filter(fits).sort((a, b) => b.length - a.length)[0];
}

export const opencode: Dialect = {
  events: { before: "tool.execute.before", after: ["tool.execute.after"], message: "chat.message" },
  defaultWaitMs: 540_000,
  shellTool: "Bash",
  callIn(payload) {
    const call = commonFields(payload);
    const [known, renamed] = TOOLS.get(call.tool) ?? [];
    const bookkeeping = BOOKKEEPING.has(call.tool);
    const mcpServer = known || bookkeeping ? undefined : serverOf(payload, call.tool);
    const args = isJsonObject(call.args) ? call.args : undefined;
    return {
      ...call,
      tool: known ?? (mcpServer ? `mcp__${mcpServer}__${call.tool.slice(mcpServer.length + 1)}` : call.tool),
      args: args ? swapNames(args, renamed) : call.args,
      cwd: resolve(call.cwd, (known === "Bash" && args && textIn(args, "workdir")) || "."),
      bookkeeping,
      mcpServer,
    };
  },
  outcomeIn({ error, exit, output }) {
    if (error) return { status: "failed", error };
    return exit ? { status: "failed", error: `Exit code ${exit}\n${output}` } : { status: "succeeded", output };
  },
  allow({ tool }, { edit }) {
    const renamed = [...TOOLS.values()].find(([name]) => name === tool)?.[1];
    return { decision: "allow", ...(edit && { args: swapNames(edit.args, renamed) }) };
  },
  deny: (reason, stop) => ({ decision: "deny", reason, ...(stop && { stop }) }),
  acknowledge: (context): JsonObject => (context ? { context } : {}),
  ownsFile({ project }, access, path) {
    const data = pathBeneath(join(process.env.XDG_DATA_HOME || join(homedir(), ".local/share"), "opencode"), path);
    const isPlan = [data, pathBeneath(join(project, ".opencode"), path)].some((at) => /^plans\/[^/]+\.md$/.test(at));
    return isPlan || (access === "read" && data.startsWith("tool-output/"));
  },
  sandboxFor: () => "none",
  cancelsBySignal: true,
};
