import { CLAUDE_BOOKKEEPING, CLAUDE_DIALOGS, claudeAsksItself } from "../shared/claude-tools.js";
import { allowToolUse, denyToolUse } from "../shared/pre-tool-use.js";
import type { Dialect } from "./dialect.js";
import { commonFields } from "./payload.js";

export const claudeCode: Dialect = {
  events: { before: "PreToolUse", after: ["PostToolUse", "PostToolUseFailure"] },
  defaultWaitMs: 540_000,
  callIn(payload) {
    const call = commonFields(payload, process.env.CLAUDE_PROJECT_DIR || undefined);
    return {
      ...call,
      hostKeepsProject: Boolean(process.env.CLAUDE_PROJECT_DIR),
      bookkeeping: CLAUDE_BOOKKEEPING.has(call.tool) || CLAUDE_DIALOGS.has(call.tool),
      hostAsks: claudeAsksItself(call.args, payload.permission_mode),
    };
  },
  outcomeIn: ({ hook_event_name, error, tool_response }) =>
    hook_event_name === "PostToolUseFailure"
      ? { status: "failed", error }
      : { status: "succeeded", output: tool_response },
  // "allow" skips Claude Code's own prompt, and with it the dialog that a question or a plan consists of.
  allow: ({ bookkeeping, hostAsks }, release) =>
    release.edit || !(bookkeeping || (hostAsks && !release.approved)) ? allowToolUse(release.edit) : undefined,
  deny: denyToolUse,
  acknowledge: () => undefined,
};
