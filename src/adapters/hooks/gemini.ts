import { isJsonObject, type JsonObject, ownValue } from "../../core/json.js";
import type { Dialect } from "./dialect.js";
import { commonFields, textIn } from "./payload.js";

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
]);

/** Some versions give a server's tool under its bare name, which could pass for a built-in one. */
function mcpName({ mcp_context: context }: JsonObject, tool: string): string | undefined {
  if (!isJsonObject(context)) return undefined;
  return `mcp__${textIn(context, "server_name") ?? ""}__${textIn(context, "tool_name") ?? tool}`;
}

export const gemini: Dialect = {
  events: { before: "BeforeTool", after: ["AfterTool"] },
  defaultWaitMs: 45_000,
  callIn(payload) {
    const call = commonFields(payload);
    const tool = mcpName(payload, call.tool) ?? call.tool;
    return { ...call, tool, bookkeeping: BOOKKEEPING.has(tool) };
  },
  outcomeIn({ tool_response }) {
    const error = ownValue(tool_response, "error");
    return error ? { status: "failed", error } : { status: "succeeded", output: ownValue(tool_response, "llmContent") };
  },
  // Gemini merges these over the model's. That loses nothing: an edit of a tool without a schema removes no argument.
  allow: (_, { edit }) => ({
    decision: "allow",
    ...(edit && { hookSpecificOutput: { hookEventName: "BeforeTool", tool_input: edit.args } }),
  }),
  deny: (reason) => ({ decision: "deny", reason }),
  acknowledge: (additionalContext): JsonObject =>
    additionalContext ? { hookSpecificOutput: { hookEventName: "AfterTool", additionalContext } } : {},
};
