// Copilot CLI is no host of ours, but it runs the hooks in a project's Claude Code settings. It ignores Claude Code's
// answers and lets a call through when a hook times out, so it is answered in its own format, and soon.
import type { JsonObject } from "../../core/json.js";
import { denyToolUse } from "../shared/pre-tool-use.js";
import type { Dialect } from "./dialect.js";
import { commonFields } from "./payload.js";

/** Claude Code sends no time, and always its permission mode. */
export function isFromCopilot(payload: JsonObject): boolean {
  return payload.permission_mode === undefined && (payload.timestamp !== undefined || "COPILOT_CLI" in process.env);
}

export const copilot: Dialect = {
  events: { before: "PreToolUse", after: ["PostToolUse", "PostToolUseFailure"] },
  // Its default time-out is 30 s.
  defaultWaitMs: 15_000,
  shellTool: "Bash",
  callIn(payload) {
    const call = commonFields(payload);
    const tool = call.tool === "Bash" && process.platform === "win32" ? "PowerShell" : call.tool;
    return { ...call, tool, bookkeeping: false, uneditable: true };
  },
  outcomeIn: ({ hook_event_name, error, tool_result }) =>
    hook_event_name === "PostToolUseFailure"
      ? { status: "failed", error }
      : { status: "succeeded", output: tool_result },
  allow: () => undefined,
  deny: (reason) => ({ permissionDecision: "deny", permissionDecisionReason: reason, ...denyToolUse(reason) }),
  acknowledge: () => undefined,
};
