import type { CanUseTool, HookCallback, HookCallbackMatcher, HookEvent, Options } from "@anthropic-ai/claude-agent-sdk";
import { HoldpointError } from "../../core/errors.js";
import { type Json, sameJson } from "../../core/json.js";
import type { HostedTool } from "../../gate/hosted.js";
import type { Run } from "../../gate/run.js";
import { checkPeers } from "../../runtime/peers.js";
import { checkOptions, is } from "../../schema/options.js";
import { warnUnrecorded } from "../shared/answers.js";
import { claudeAsksItself } from "../shared/claude-tools.js";
import { warnOfUnusedOption } from "../shared/named-tools.js";
import { checkHoldOptions, type HoldOptions, type ToolTraits } from "../shared/options.js";
import { allowToolUse, denyToolUse } from "../shared/pre-tool-use.js";
import { siteOf } from "../shared/site.js";
import { LONGEST_WAIT_MS, Session, type Verdict } from "./session.js";

export interface ClaudeAgentOptions extends Omit<HoldOptions, "tools"> {
  /** By tool name. The SDK shows no schemas, so give `input` to let approvers edit more than a command, path or URL. */
  tools?: Record<string, Omit<HostedTool, "name">>;
}

/** The SDK's own deadline for the hook lies beyond ours, so that our answer always comes first. */
const HOOK_TIMEOUT_SECONDS = LONGEST_WAIT_MS / 1000 + 3600;

/** Claude Code's own tools have capitalised names, and all others come from MCP servers. */
const TOOL_NAME = /^([A-Z][A-Za-z]*|mcp__.+__.+)$/;

function preToolUse(session: Session): HookCallback {
  return async (input, _, { signal }) => {
    if (input.hook_event_name !== "PreToolUse") return {};
    const { tool_use_id: id, tool_name: tool, tool_input: args, cwd, agent_id, agent_type } = input;
    const agent = agent_id === undefined ? undefined : { id: agent_id, type: agent_type };
    const verdict = await session.ask({ id, tool, args, cwd, agent }, signal);
    if (!verdict.allowed) {
      return { ...(verdict.stop && { continue: false, stopReason: verdict.message }), ...denyToolUse(verdict.message) };
    }
    if (!verdict.approved && claudeAsksItself(args, input.permission_mode)) return {};
    return allowToolUse({ args: verdict.args, message: verdict.note });
  };
}

/** Hears what was said, and how each call ended. */
function listener(session: Session): HookCallback {
  return async (input) => {
    try {
      if (input.hook_event_name === "UserPromptSubmit") {
        // Wake-ups and notifications arrive in the same way, and are not the user's words.
        if (["user", "sdk", undefined].includes(input.source)) session.hear("user", input.prompt);
      } else if (input.hook_event_name === "Stop") session.hear("assistant", input.last_assistant_message);
      else if (input.hook_event_name === "PostToolUse") {
        await session.report(input.tool_use_id, { status: "succeeded", output: input.tool_response });
      } else if (input.hook_event_name === "PostToolUseFailure") {
        // An interrupted tool may have had its effect, so it stays as it is: released, with no outcome.
        await session.report(
          input.tool_use_id,
          input.is_interrupt ? undefined : { status: "failed", error: input.error },
        );
      }
    } catch (error) {
      warnUnrecorded(error);
    }
    return {};
  };
}

/** A session that is not resumed has none of the thread's history, so its first prompt brings what the store has. */
function recalling(session: Session): HookCallback {
  let told = false;
  return async () => {
    const additionalContext = told ? undefined : await session.earlierRequests();
    told = true;
    return additionalContext ? { hookSpecificOutput: { hookEventName: "UserPromptSubmit", additionalContext } } : {};
  };
}

/** The SDK asks here after the hook's "allow" if one of its own rules wants a person, or if the hook did not run. */
function permission(session: Session, own: CanUseTool | undefined): CanUseTool {
  return async (tool, args, options) => {
    const { toolUseID: id, agentID, signal } = options;
    const call = { id, tool, args, agent: agentID === undefined ? undefined : { id: agentID } };
    const confirmed = session.confirm(call);
    const verdict: Verdict = confirmed ?? (await session.ask(call, signal));
    if (!verdict.allowed) return { behavior: "deny", message: verdict.message, interrupt: verdict.stop };
    if (!confirmed) session.confirm({ ...call, args: verdict.args });
    const answer = own && (await own(tool, verdict.args, options));
    const unchanged =
      answer?.behavior === "allow" && sameJson((answer.updatedInput ?? verdict.args) as Json, verdict.args as Json);
    if (unchanged) return { ...answer, updatedInput: verdict.args };
    if (!own && (verdict.approved || !(confirmed || options.matchedAskRule))) {
      return { behavior: "allow", updatedInput: verdict.args };
    }
    if (answer === null) return null;
    const why = answer
      ? "the program's canUseTool changed its input, which Holdpoint had not judged"
      : "Claude Code's own settings want a person to confirm it, and Holdpoint's policy asked nobody";
    const message = `The call to ${tool} did not run: ${why}.`;
    const denial = answer?.behavior === "deny" ? answer : ({ behavior: "deny", message } as const);
    await session.report(id, { status: "failed", error: denial.message });
    return denial;
  };
}

/** The options for one `query`, with hooks and a `canUseTool` that put every tool behind the run's gate. */
export function withHoldpoint(run: Run, given: Options = {}, options: ClaudeAgentOptions = {}): Options {
  checkPeers("holdpoint/claude-agent", "@anthropic-ai/claude-agent-sdk");
  checkHoldOptions("withHoldpoint", options);
  checkOptions("withHoldpoint", { options: given }, { options: is.object });
  for (const [name, { verify, retry, timeoutMs }] of Object.entries<ToolTraits>(options.tools ?? {})) {
    if (!TOOL_NAME.test(name)) warnOfUnusedOption("tools", name, "An MCP tool's name is mcp__SERVER__TOOL.");
    if (!verify && !retry && !timeoutMs) continue;
    const message = `Tool "${name}": Claude Code runs it, so Holdpoint cannot verify, retry or time it.`;
    throw new HoldpointError("invalid_tool", message);
  }
  const session = new Session(siteOf(run, options), given.cwd);
  const listening = { hooks: [listener(session)] };
  const ours: [HookEvent, HookCallbackMatcher][] = [
    ["PreToolUse", { hooks: [preToolUse(session)], timeout: HOOK_TIMEOUT_SECONDS, onFailure: "block" }],
    ["PostToolUse", listening],
    ["PostToolUseFailure", listening],
    [
      "UserPromptSubmit",
      given.resume || given.continue ? listening : { hooks: [...listening.hooks, recalling(session)] },
    ],
    ["Stop", listening],
  ];
  const hooks = { ...given.hooks };
  for (const [event, matcher] of ours) hooks[event] = [...(hooks[event] ?? []), matcher];
  return { ...given, hooks, canUseTool: permission(session, given.canUseTool) };
}
