import {
  type Agent,
  type FunctionTool,
  tool as makeTool,
  type RunContext,
  ToolInputGuardrailTripwireTriggered,
} from "@openai/agents";
import { HoldpointError, OutcomeUnknown } from "../../core/errors.js";
import type { Json, JsonObject } from "../../core/json.js";
import { isSafeToRepeat } from "../../core/tool.js";
import { asText, refusal, type ToolAnswer } from "../shared/answers.js";
import type { CallSite } from "../shared/call-site.js";
import { entryOf } from "../shared/options.js";
import { runCall } from "../shared/run-call.js";
import type { ForeignTool } from "../shared/tools.js";
import { withOptionals } from "./schema.js";
import { callKey, holdCall, inScope, type Scope, siteFor } from "./scope.js";

type Details = NonNullable<Parameters<FunctionTool["invoke"]>[2]>;

/** What the SDK gives in place of any error that a tool throws, unless the tool has an `errorFunction`. */
const HIDDEN_ERROR = "An error occurred while running the tool. Please try again.";
const MEDIA = new Set(["text", "image", "file"]);

/** The SDK's own default for `needsApproval`. Only with this very function does it not pause at malformed arguments. */
const neverAsks = makeTool({
  name: "none",
  description: "",
  parameters: { type: "object", properties: {}, required: [], additionalProperties: false },
  execute() {},
}).needsApproval as unknown as FunctionTool["needsApproval"];

/** A copy that keeps what the SDK stores under symbols. */
function changed<Original extends object>(original: Original, changes: Partial<Original>): Original {
  const properties = { ...Object.getOwnPropertyDescriptors(original), ...Object.getOwnPropertyDescriptors(changes) };
  return Object.create(Object.getPrototypeOf(original), properties);
}

export function foreignTool(tool: FunctionTool): ForeignTool {
  const symbol = Object.getOwnPropertySymbols(tool).find(({ description }) => description === "functionToolNamespace");
  const namespace: unknown = symbol && Reflect.get(tool, symbol);
  const schema = tool.parameters as unknown as Json;
  return {
    name: namespace ? `${namespace}.${tool.name}` : tool.name,
    description: tool.description,
    schema: (tool.strict ? withOptionals(schema) : schema) as JsonObject,
    timeoutMs: tool.timeoutMs && Math.ceil(tool.timeoutMs),
    // Only what `agent.asTool()` makes has this.
    delegates: "on" in tool,
  };
}

function hiddenError({ options }: CallSite, name: string): Error {
  const reason = "The tool threw an error, which the Agents SDK does not pass on.";
  // It may have been a time-out, after which the effect may have happened.
  const safe = isSafeToRepeat(entryOf(options.tools, name)?.effect ?? "irreversible");
  return safe ? new Error(reason) : new OutcomeUnknown(reason);
}

function outputOf({ own, message }: ToolAnswer, { outputSchema }: FunctionTool): unknown {
  if (!own) return message;
  if (!own.note) return own.output;
  const parts = [own.output].flat() as ({ type?: string } | null)[];
  const isMedia = !outputSchema && parts.length > 0 && parts.every((part) => MEDIA.has(part?.type ?? ""));
  return isMedia ? [{ type: "text", text: own.note }, ...parts] : `${own.note}\nResult: ${asText(own.output)}`;
}

async function invokeHeld(
  scope: Scope,
  { agent, tool, foreign }: { agent: Agent; tool: FunctionTool; foreign: ForeignTool },
  context: RunContext,
  details: Details,
): Promise<unknown> {
  const { toolCall } = details;
  if (!toolCall) throw new HoldpointError("invalid_input", `The tool ${tool.name} was invoked without its call.`);
  const call = { id: toolCall.callId, tool: foreign.name, args: toolCall.arguments };
  const key = callKey(scope.path, call.id);
  const resumed = details.resumeState === undefined ? undefined : scope.journal.delegations.find(([at]) => at === key);
  const heldCall = resumed ? { round: resumed[1] } : await holdCall(scope, agent.name, foreign, call);
  scope.heldCalls.delete(key);
  if ("refused" in heldCall) return refusal(call.tool, heldCall.refused).message;

  const site = siteFor(scope, agent.name);
  const callWith = (args: JsonObject) => ({ ...toolCall, arguments: JSON.stringify(args) });
  let pausedInside = false;
  let tripped: unknown;
  const answer = await runCall(site, heldCall, {
    call,
    tool: foreign,
    messages: scope.journal.said,
    signal: details.signal,
    nesting: foreign.delegates ? { reenter: resumed !== undefined, paused: () => pausedInside } : undefined,
    // The tool's input guardrails judge the arguments that will run, which an edit may have changed.
    async check(args) {
      for (const guardrail of tool.inputGuardrails ?? []) {
        const output = await guardrail.run({ context, agent, toolCall: callWith(args) });
        const { behavior } = output;
        if (behavior.type === "rejectContent") return behavior.message;
        if (behavior.type !== "throwException") continue;
        tripped = new ToolInputGuardrailTripwireTriggered(`Tool input guardrail triggered: ${guardrail.name}`, {
          guardrail,
          output,
        });
        return `The guardrail ${guardrail.name} stopped the run.`;
      }
      return undefined;
    },
    async invoke(args, signal, child) {
      const inner: Scope = {
        ...scope,
        site: child,
        name: foreign.name,
        path: `${scope.path}/${child.parentCall}`,
        batch: undefined,
      };
      // The SDK finds a sub-agent's result by the identity of the call.
      const given = foreign.delegates ? details : changed(details, { toolCall: callWith(args), signal });
      if (foreign.delegates && !resumed) scope.journal.delegations.push([key, heldCall.round]);
      const output = await inScope(inner, () => tool.invoke(context, JSON.stringify(args), given));
      pausedInside = output === "" || scope.journal.paused.some(({ path }) => path.startsWith(inner.path));
      if (output === HIDDEN_ERROR) throw hiddenError(site, foreign.name);
      return output;
    },
  });
  if (tripped) throw tripped;
  if (answer.edit) scope.journal.edits.push([key, call.args, JSON.stringify(answer.edit)]);
  return outputOf(answer, tool);
}

export function heldTool(scope: Scope, agent: Agent, tool: FunctionTool): FunctionTool {
  const foreign = foreignTool(tool);
  const pauses: FunctionTool["needsApproval"] = async (_, args, id = "") => {
    if (scope.journal.delegations.some(([at]) => at === callKey(scope.path, id))) return false;
    const heldCall = await holdCall(scope, agent.name, foreign, { id, tool: foreign.name, args });
    return "waiting" in heldCall && heldCall.waiting;
  };
  return changed(tool, {
    needsApproval: scope.site.waitMs === Infinity ? neverAsks : pauses,
    invoke: (context, _, details = {}) =>
      invokeHeld(scope, { agent, tool, foreign }, context, details) as Promise<string>,
    // Both now apply under the claim, so that a wait for a person is not timed.
    inputGuardrails: [],
    timeoutMs: undefined,
  });
}
