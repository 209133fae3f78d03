import { join, resolve } from "node:path";
import { type Json, type JsonObject, ownValue } from "../../core/json.js";
import { CLAUDE_DIALOGS, claudeAsksItself, isClaudeBookkeeping } from "../shared/claude-tools.js";
import { allowToolUse, denyToolUse } from "../shared/pre-tool-use.js";
import type { Dialect, HostCall } from "./dialect.js";
import { commonFields, foldersUpFrom, pathBeneath, permissionAnswer, textIn } from "./payload.js";

const CONFIGURED_IN_FILES = ["user", "project", "local"];
/** Other programs load Claude Code's settings too. One that names no such mode may take our `ask` for an allow. */
const MODES_THAT_PROMPT: unknown[] = ["default", "acceptEdits", "plan", "auto", "bypassPermissions"];

function cautionFor({ args }: Pick<HostCall, "args">): string | undefined {
  const given = (name: string): Json | undefined => ownValue(args as Json, name);
  if ([given("allowed_domains") ?? []].flat().length > 0)
    return "It asks for more of the network than its sandbox has.";
  return given("ws") ? "It opens a WebSocket." : undefined;
}

/** The transcript is CONFIG/projects/SLUG/SESSION.jsonl. Memory is filed under the repository's root. */
function ownsFile({ transcript, conversation, project }: HostCall, access: "read" | "write", path: string): boolean {
  if (!transcript || !conversation) return false;
  const config = resolve(transcript, "../../..");
  if (/^[^/]+\.md$/.test(pathBeneath(join(config, "plans"), path))) return true;
  const [slug = "", folder] = pathBeneath(join(config, "projects"), path).split("/");
  const slugs = foldersUpFrom(project).map((each) => each.replace(/[^a-zA-Z0-9]/g, "-"));
  if (folder === "memory" && slugs.includes(slug)) return access === "read" || path.endsWith(".md");
  if (folder === conversation) return access === "read";
  const temporary = join(process.env.CLAUDE_CODE_TMPDIR || "/tmp", `claude-${process.getuid?.()}`);
  const [, session, kind] = pathBeneath(temporary, path).split("/");
  return session === conversation && (kind === "scratchpad" || (kind === "tasks" && access === "read"));
}

function mcpServerIn({ mcp_server: server }: JsonObject, tool: string): string | undefined {
  const source = ownValue(server, "source");
  if (source !== undefined && !CONFIGURED_IN_FILES.includes(String(source))) return undefined;
  return /^mcp__(.+?)__/.exec(tool)?.[1];
}

export const claudeCode: Dialect = {
  events: {
    before: "PreToolUse",
    after: ["PostToolUse", "PostToolUseFailure"],
    message: "UserPromptSubmit",
    permission: "PermissionRequest",
    inline: "PreSkillShellCommand",
  },
  defaultWaitMs: 540_000,
  shellTool: "Bash",
  callIn(payload) {
    const call = commonFields(payload, process.env.CLAUDE_PROJECT_DIR || undefined);
    const caution = cautionFor(call);
    return {
      ...call,
      // A session that was started with --agent has a type too.
      subagent: textIn(payload, "agent_id") && (call.subagent ?? "sub-agent"),
      hostKeepsProject: Boolean(process.env.CLAUDE_PROJECT_DIR),
      bookkeeping: isClaudeBookkeeping(call.tool, call.args) || CLAUDE_DIALOGS.has(call.tool),
      hostAsks: claudeAsksItself(call.args, payload.permission_mode),
      uneditable: payload.hook_event_name === "PreSkillShellCommand",
      caution,
      mcpServer: mcpServerIn(payload, call.tool),
    };
  },
  outcomeIn: ({ hook_event_name, error, tool_response }) =>
    hook_event_name === "PostToolUseFailure"
      ? { status: "failed", error }
      : { status: "succeeded", output: tool_response },
  // "allow" skips Claude Code's own prompt, and with it the dialog that a question or a plan consists of.
  allow: ({ bookkeeping, hostAsks }, release) =>
    release.edit || !(bookkeeping || (hostAsks && !release.approved)) ? allowToolUse(release.edit) : undefined,
  deny: (reason, stop) => ({ ...denyToolUse(reason), ...(stop && { continue: false, stopReason: reason }) }),
  acknowledge: (additionalContext, hookEventName = "PostToolUse") =>
    additionalContext ? { hookSpecificOutput: { hookEventName, additionalContext } } : undefined,
  permission: {
    allow: (_, { edit }) => permissionAnswer({ behavior: "allow", ...(edit && { updatedInput: edit.args }) }),
    deny: (message, stop) => permissionAnswer({ behavior: "deny", message, ...(stop && { interrupt: true }) }),
  },
  inline: {
    allow: () => undefined,
    deny: (reason) => ({
      hookSpecificOutput: { ...denyToolUse(reason).hookSpecificOutput, hookEventName: "PreSkillShellCommand" },
    }),
  },
  prompt: {
    // Under `claude -p` or an SDK, a program would answer the prompt.
    isAttended: ({ permission_mode }) =>
      MODES_THAT_PROMPT.includes(permission_mode) && !process.env.CLAUDE_CODE_ENTRYPOINT?.startsWith("sdk"),
    ask: (permissionDecisionReason, updatedInput) => ({
      hookSpecificOutput: {
        hookEventName: "PreToolUse",
        permissionDecision: "ask",
        permissionDecisionReason,
        ...(updatedInput && { updatedInput }),
      },
    }),
  },
  ownsFile,
  sandboxFor: () => "none",
  keepsFolder: true,
  cancelsBySignal: true,
  hasDropped: (id, lines) => lines.includes(`"tool_use_id":${JSON.stringify(id)}`),
};
