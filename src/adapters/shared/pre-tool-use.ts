// The answers that Claude Code, its SDK and Codex share. Codex lets a call through if one has a field that it does not know.
import type { JsonObject } from "../../core/json.js";

const hookEventName = "PreToolUse";

type ToolAnswer<Decision> = { hookSpecificOutput: { hookEventName: typeof hookEventName } & Decision };

export function denyToolUse(reason: string): ToolAnswer<{ permissionDecision: "deny" }> {
  const decision = { permissionDecision: "deny", permissionDecisionReason: reason } as const;
  return { hookSpecificOutput: { hookEventName, ...decision } };
}

/** `args` replace the model's, and the model is told `message`. */
export function allowToolUse(change?: {
  args: JsonObject;
  message?: string;
}): ToolAnswer<{ permissionDecision: "allow" }> {
  const changed = change && { updatedInput: change.args, additionalContext: change.message };
  return { hookSpecificOutput: { hookEventName, permissionDecision: "allow", ...changed } };
}
