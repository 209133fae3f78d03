// The answers that Claude Code and Codex share. Codex lets a call through if one has a field that it does not know.
import type { JsonObject } from "../../core/json.js";
import type { Release } from "./dialect.js";

export function denyToolUse(reason: string): JsonObject {
  return {
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: reason },
  };
}

export function allowToolUse({ edit }: Release): JsonObject {
  const change = edit && { updatedInput: edit.args, additionalContext: edit.message };
  return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow", ...change } };
}
