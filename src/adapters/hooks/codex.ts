import { ownValue } from "../../core/json.js";
import { allowToolUse, denyToolUse } from "../shared/pre-tool-use.js";
import type { Dialect } from "./dialect.js";
import { commonFields } from "./payload.js";

const BOOKKEEPING = new Set([
  "update_plan",
  "request_user_input",
  "tool_search",
  "list_mcp_resources",
  "list_mcp_resource_templates",
  // A sub-agent's own calls come to the hook one by one.
  "spawn_agent",
  "send_input",
  "wait_agent",
  "list_agents",
  "resume_agent",
  "close_agent",
]);

export const codex: Dialect = {
  events: { before: "PreToolUse", after: ["PostToolUse"], start: "SessionStart" },
  defaultWaitMs: 540_000,
  callIn(payload) {
    const call = commonFields(payload);
    return { ...call, bookkeeping: BOOKKEEPING.has(call.tool) };
  },
  outcomeIn: ({ tool_response }) =>
    ownValue(tool_response, "isError") === true
      ? { status: "failed", error: tool_response }
      : { status: "succeeded", output: tool_response },
  // Codex takes an "allow" without an edit for a broken hook.
  allow: (_, release) => (release.edit ? allowToolUse(release.edit) : undefined),
  deny: denyToolUse,
  acknowledge: () => undefined,
};
