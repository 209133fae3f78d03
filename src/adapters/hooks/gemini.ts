import { resolve } from "node:path";
import { isJsonObject, type Json, type JsonObject, ownValue } from "../../core/json.js";
import type { HostOutcome } from "../../gate/hosted.js";
import type { Dialect, HostCall } from "./dialect.js";
import { geminiCanPrompt } from "./gemini-process.js";
import { commonFields, pathBeneath, textIn } from "./payload.js";

const BOOKKEEPING = new Set([
  "write_todos",
  "ask_user",
  "enter_plan_mode",
  "exit_plan_mode",
  "update_topic",
  "complete_task",
  "get_internal_docs",
  "tracker_create_task",
  "tracker_update_task",
  "tracker_get_task",
  "tracker_list_tasks",
  "tracker_add_dependency",
  "tracker_visualize",
  "list_background_processes",
  "read_background_output",
]);
/** Their calls come to the hook one by one. An agent of any other name may be a remote one. */
const LOCAL_AGENTS = ["codebase_investigator", "generalist", "cli_help"];

/** Some versions give a server's tool under its bare name, which could pass for a built-in one. */
function mcpName({ mcp_context: context }: JsonObject, tool: string): string | undefined {
  if (!isJsonObject(context)) return undefined;
  return `mcp__${textIn(context, "server_name") ?? ""}__${textIn(context, "tool_name") ?? tool}`;
}

function outcomeIn({ tool_name, tool_response }: JsonObject): HostOutcome {
  const [error, output] = [ownValue(tool_response, "error"), ownValue(tool_response, "llmContent")];
  // Gemini reports a command that failed as a success, and puts its exit code after the output.
  const failed = tool_name === "run_shell_command" && /^(Exit Code|Signal): \S+$/m.test(String(output).slice(-200));
  return error || failed ? { status: "failed", error: error ?? output } : { status: "succeeded", output };
}

/** The transcript is in `chats`, inside the folder that Gemini keeps for the project. */
function ownsFile({ transcript }: HostCall, access: "read" | "write", path: string): boolean {
  const inner = transcript ? pathBeneath(resolve(transcript, "../.."), path) : "";
  return /^(memory|([^/]+\/)?plans)\/.*\.md$/.test(inner) || (access === "read" && /^tool[-_]outputs\//.test(inner));
}

// Gemini merges these over the model's. That loses nothing: an edit of a tool without a schema removes no argument.
function withArguments(args: JsonObject | undefined): JsonObject {
  return args ? { hookSpecificOutput: { hookEventName: "BeforeTool", tool_input: args } } : {};
}

export const gemini: Dialect = {
  events: { before: "BeforeTool", after: ["AfterTool"], message: "BeforeAgent" },
  defaultWaitMs: 45_000,
  shellTool: "run_shell_command",
  callIn(payload) {
    const call = commonFields(payload);
    const tool = mcpName(payload, call.tool) ?? call.tool;
    const given = (name: string): Json | undefined => ownValue(payload.tool_input, name);
    const isLocalAgent = tool === "invoke_agent" && LOCAL_AGENTS.includes(String(given("agent_name")));
    return {
      ...call,
      tool,
      bookkeeping: BOOKKEEPING.has(tool) || isLocalAgent,
      caution: given("additional_permissions") ? "It asks for more than its sandbox gives." : undefined,
      mcpServer: isJsonObject(payload.mcp_context) ? textIn(payload.mcp_context, "server_name") : undefined,
    };
  },
  outcomeIn,
  allow: (_, { edit }) => ({ decision: "allow", ...withArguments(edit?.args) }),
  deny: (reason, stop) => ({ decision: "deny", reason, ...(stop && { continue: false, stopReason: reason }) }),
  acknowledge: (additionalContext): JsonObject =>
    additionalContext ? { hookSpecificOutput: { hookEventName: "AfterTool", additionalContext } } : {},
  prompt: {
    isAttended: () => geminiCanPrompt(process.ppid),
    ask: (systemMessage, args) => ({ decision: "ask", systemMessage, ...withArguments(args) }),
  },
  ownsFile,
  sandboxFor: () => "none",
  hasDropped: (_, lines) => lines.includes('"type":"info","content":"Request cancelled."'),
};
