import { type Json, type JsonObject, ownValue } from "../../core/json.js";
import type { Dialect } from "./dialect.js";
import { commonFields, textIn } from "./payload.js";

const BOOKKEEPING = new Set([
  "Task",
  "TodoWrite",
  "AskQuestion",
  "CreatePlan",
  "SwitchMode",
  "ReadLints",
  "ListMcpResources",
]);

function parsed(output: Json | undefined): Json | undefined {
  try {
    return typeof output === "string" ? JSON.parse(output) : output;
  } catch {
    return output;
  }
}

/** Cursor also runs the hooks in Claude Code's settings, and gives them its own input. */
export function isFromCursor(payload: JsonObject): boolean {
  return typeof payload.cursor_version === "string";
}

export const cursor: Dialect = {
  events: { before: "preToolUse", after: ["postToolUse", "postToolUseFailure"] },
  // Cursor does not publish its default time-out.
  defaultWaitMs: 15_000,
  shellTool: "Shell",
  callIn(payload) {
    // A user's hooks run in ~/.cursor, and `cwd` is often empty.
    const [root] = Array.isArray(payload.workspace_roots) ? payload.workspace_roots : [];
    const call = commonFields(payload, typeof root === "string" ? root : undefined);
    return {
      ...call,
      conversation: textIn(payload, "conversation_id") ?? call.conversation,
      bookkeeping: BOOKKEEPING.has(call.tool),
      // Cursor ignores `updated_input` for some servers, and does not say which server a tool is from.
      uneditable: call.tool.startsWith("MCP:"),
    };
  },
  outcomeIn({ hook_event_name, error_message, failure_type, tool_output }) {
    if (hook_event_name === "postToolUseFailure") return { status: "failed", error: error_message ?? failure_type };
    const output = parsed(tool_output);
    const failed = ownValue(output, "exitCode") || ownValue(output, "isError");
    return failed ? { status: "failed", error: output } : { status: "succeeded", output };
  },
  // With `failClosed`, silence is a failure.
  allow: (_, { edit }) => ({ permission: "allow", ...(edit && { updated_input: edit.args }) }),
  deny: (reason) => ({ permission: "deny", user_message: reason, agent_message: reason }),
  acknowledge: (context): JsonObject => (context ? { additional_context: context } : {}),
};
