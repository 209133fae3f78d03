import { homedir } from "node:os";
import { join } from "node:path";
import { type Json, type JsonObject, listAt, ownValue } from "../../core/json.js";
import type { HostOutcome } from "../../gate/hosted.js";
import { allowToolUse, denyToolUse } from "../shared/pre-tool-use.js";
import { mayMatchCodexRule } from "./codex-rules.js";
import { exitCodeIn, hiddenArgumentsIn, sessionHeader, turnSettings } from "./codex-transcript.js";
import type { Dialect, HostCall } from "./dialect.js";
import { isOlderThan } from "./host-version.js";
import { commonFields, pathBeneath, permissionAnswer } from "./payload.js";

/** By namespace, which Codex joins to a tool's name with nothing between. */
const OWN_TOOLS = {
  "": `update_plan tool_search list_mcp_resources list_mcp_resource_templates list_agent_models wait
    request_user_input_async send_message_to_user_async`,
  message_user: "request_user_input",
  clock: "sleep curr_time",
  goals: "create_goal get_goal update_goal",
  // A sub-agent's own calls come to the hook one by one.
  collaboration: "spawn_agent followup_task send_message interrupt_agent wait_agent list_agents",
  multi_agent_v1: "spawn_agent send_input wait_agent resume_agent close_agent",
};
/** An app may have a tool of one of these names, so they count only with their namespace. */
const TOO_GENERAL = ["send_message", "sleep"];
const BOOKKEEPING = new Set(
  Object.entries(OWN_TOOLS).flatMap(([namespace, names]) =>
    names.split(/\s+/).flatMap((name) => [namespace + name, ...(TOO_GENERAL.includes(name) ? [] : [name])]),
  ),
);

/** The policy reads a command as one of these shells would. */
const KNOWN_SHELL = /^((\/usr(\/local)?|\/opt\/homebrew)?\/bin\/)?(ba|z)?sh$/;

/** Earlier versions may ignore the line that is rewritten for our sandbox, and run the command unconfined. */
const KNOWN_TO_TAKE_EDITS = "0.144.0";

function codexHome(): string {
  return process.env.CODEX_HOME || join(homedir(), ".codex");
}

function cautionFor(payload: JsonObject, shells: string[]): string | undefined {
  if (payload.tool_target_is_remote === true) return "It acts on another machine, where these paths may mean anything.";
  const other = shells.find((shell) => !KNOWN_SHELL.test(shell));
  return other && `It is run by ${other.slice(0, 100).toWellFormed()}, which may read it in another way than bash.`;
}

function outcomeIn(payload: JsonObject): HostOutcome {
  const output = payload.tool_response;
  if (ownValue(output, "isError") === true) return { status: "failed", error: output };
  const exitCode = payload.tool_name === "Bash" && exitCodeIn(payload);
  return exitCode ? { status: "failed", error: `Exit code ${exitCode}\n${output}` } : { status: "succeeded", output };
}

/** Our sandbox cannot start inside Codex's. Codex's is enough if it has no network, and writes only the workspace. */
function sandboxFor(payload: JsonObject, { args, project, transcript }: HostCall): "none" | "confines" | "unknown" {
  const policy = turnSettings(payload)?.sandbox_policy;
  const type = ownValue(policy, "type");
  if (type === "danger-full-access")
    return isOlderThan(sessionHeader(transcript)?.cli_version?.toString(), KNOWN_TO_TAKE_EDITS) ? "unknown" : "none";
  const isWidened = ownValue(policy, "network_access") === true || listAt(policy, "writable_roots").length > 0;
  if ((type !== "workspace-write" && type !== "read-only") || isWidened) return "unknown";
  return mayMatchCodexRule(String(ownValue(args as Json, "command")), codexHome(), project) ? "unknown" : "confines";
}

export const codex: Dialect = {
  events: {
    before: "PreToolUse",
    after: ["PostToolUse"],
    start: "SessionStart",
    message: "UserPromptSubmit",
    permission: "PermissionRequest",
    interrupt: "Interrupt",
  },
  defaultWaitMs: 540_000,
  shellTool: "Bash",
  callIn(payload) {
    const call = commonFields(payload);
    const isCommand = call.tool === "Bash";
    const common = {
      ...call,
      bookkeeping: BOOKKEEPING.has(call.tool),
      mcpServer: /^mcp__(.+?)__/.exec(call.tool)?.[1],
    };
    if (isCommand && payload.hook_event_name === "PermissionRequest") {
      const reason = ownValue(payload.tool_input, "description") || "No reason given.";
      const args = { command: ownValue(payload.tool_input, "command") };
      return { ...common, args, leavesSandbox: String(reason), uneditable: true };
    }
    const hidden = isCommand && payload.hook_event_name === "PreToolUse" ? hiddenArgumentsIn(payload) : undefined;
    return { ...common, caution: cautionFor(payload, hidden?.shells ?? []), leavesSandbox: hidden?.escalation };
  },
  outcomeIn,
  // Codex takes an "allow" without an edit for a broken hook.
  allow: (_, release) => (release.edit ? allowToolUse(release.edit) : undefined),
  // It takes `continue: false` for a broken hook too, and would run the call.
  deny: (reason) => denyToolUse(reason),
  acknowledge: (additionalContext) =>
    additionalContext ? { hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext } } : undefined,
  permission: {
    allow: () => permissionAnswer({ behavior: "allow" }),
    deny: (message) => permissionAnswer({ behavior: "deny", message }),
  },
  asksAPerson: (payload) => turnSettings(payload)?.approvals_reviewer === "user",
  ownsFile: (_, access, path) => access === "read" && /^(memories|skills)\//.test(pathBeneath(codexHome(), path)),
  sandboxFor,
};
