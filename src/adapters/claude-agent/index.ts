import type { CanUseTool, HookCallback, HookCallbackMatcher, HookEvent, Options } from "@anthropic-ai/claude-agent-sdk";
import { HoldpointError } from "../../core/errors.js";
import { type Json, sameJson } from "../../core/json.js";
import type { HostedTool } from "../../gate/hosted.js";
import type { Run } from "../../gate/run.js";
import { checkPeers } from "../../runtime/peers.js";
import { checkOptions, is } from "../../schema/options.js";
import { warnUnrecorded } from "../shared/answers.js";
import { siteOf } from "../shared/call-site.js";
import { claudeAsksItself } from "../shared/claude-tools.js";
import { warnOfUnusedOption } from "../shared/named-tools.js";
import { checkHoldOptions, type HoldOptions, type ToolTraits } from "../shared/options.js";
import { allowToolUse, denyToolUse } from "../shared/pre-tool-use.js";
import { type CallDecision, MAX_WAIT_MS, Session } from "./session.js";

export interface ClaudeAgentOptions extends Omit<HoldOptions, "tools"> {
  /** By tool name. The SDK shows no schemas, so give `input` to let approvers edit more than a command, path or URL. */
  tools?: Record<string, Omit<HostedTool, "name">>;
}

/** The SDK's own deadline for the hook lies beyond ours, so that our answer always comes first. */
const HOOK_TIMEOUT_SECONDS = MAX_WAIT_MS / 1000 + 3600;

/** Claude Code's own tools have capitalised names, and all others come from MCP servers. */
const TOOL_NAME = /^([A-Z][A-Za-z]*|mcp__.+__.+)$/;

function preToolUse(session: Session): HookCallback {
  return async (input, _, { signal }) => {
    if (input.hook_event_name !== "PreToolUse") return {};
    const { tool_use_id: id, tool_name: tool, tool_input: args, cwd, agent_id, agent_type } = input;
    const agent = agent_id === undefined ? undefined : { id: agent_id, type: agent_type };
    const decision = await session.ask({ id, tool, args, cwd, agent }, signal);
    if (!decision.allowed) {
      return {
        ...(decision.stop && { continue: false, stopReason: decision.message }),
        ...denyToolUse(decision.message),
      };
    }
    if (!decision.approved && claudeAsksItself(args, input.permission_mode)) return {};
    return allowToolUse({ args: decision.args, message: decision.note });
  };
}

/** Records the conversation for cards, and reports how each call ended. */
function recordingHook(session: Session): HookCallback {
  return async (input) => {
    try {
      if (input.hook_event_name === "UserPromptSubmit") {
        // Wake-ups and notifications arrive in the same way, and are not the user's words.
        if (["user", "sdk", undefined].includes(input.source)) session.addMessage("user", input.prompt);
      } else if (input.hook_event_name === "Stop") session.addMessage("assistant", input.last_assistant_message);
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
function earlierRequestsHook(session: Session): HookCallback {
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
    const decision: CallDecision = confirmed ?? (await session.ask(call, signal));
    if (!decision.allowed) return { behavior: "deny", message: decision.message, interrupt: decision.stop };
    if (!confirmed) session.confirm({ ...call, args: decision.args });
    const answer = own && (await own(tool, decision.args, options));
    const unchanged =
      answer?.behavior === "allow" && sameJson((answer.updatedInput ?? decision.args) as Json, decision.args as Json);
    if (unchanged) return { ...answer, updatedInput: decision.args };
    if (!own && (decision.approved || !(confirmed || options.matchedAskRule))) {
      return { behavior: "allow", updatedInput: decision.args };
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
  const recording = { hooks: [recordingHook(session)] };
  const ours: [HookEvent, HookCallbackMatcher][] = [
    ["PreToolUse", { hooks: [preToolUse(session)], timeout: HOOK_TIMEOUT_SECONDS, onFailure: "block" }],
    ["PostToolUse", recording],
    ["PostToolUseFailure", recording],
    [
      "UserPromptSubmit",
      given.resume || given.continue ? recording : { hooks: [...recording.hooks, earlierRequestsHook(session)] },
    ],
    ["Stop", recording],
  ];
  const hooks = { ...given.hooks };
  for (const [event, matcher] of ours) hooks[event] = [...(hooks[event] ?? []), matcher];
  return { ...given, hooks, canUseTool: permission(session, given.canUseTool) };
}
