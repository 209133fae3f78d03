// What passes between the gate and Holdpoint's own shell tools: whether a tool confines, and which call was claimed.
// It is kept in WeakMaps and not in fields, so that other code cannot forge or copy it.
import { HoldpointError } from "../core/errors.js";
import type { Footprint } from "../core/footprint.js";
import { type JsonObject, sameJson } from "../core/json.js";
import type { ToolDefinition } from "../core/tool.js";
import type { Tool, ToolContext } from "./define-tool.js";
import type { CallEnvironment } from "./run-context.js";

/** A call as it was when its claim was granted. */
export interface ClaimedCall extends CallEnvironment {
  args: JsonObject;
  footprint?: Footprint;
}

const sandboxes = new WeakMap<object, ToolDefinition["sandbox"]>();
const claims = new WeakMap<ToolContext, { run: unknown; name: string; call: ClaimedCall }>();

/** Keyed by the `run` function, so that a copy of the tool with another `run` does not count as confined. */
export function declareSandbox<Declared extends Tool>(tool: Declared, state: ToolDefinition["sandbox"]): Declared {
  sandboxes.set(tool.run, state);
  return tool;
}

export function sandboxOf(run: Tool["run"]): ToolDefinition["sandbox"] {
  return sandboxes.get(run);
}

export function runUnderClaim(
  tool: Tool<JsonObject>,
  args: JsonObject,
  context: ToolContext,
  environment: Omit<ClaimedCall, "args">,
): unknown {
  claims.set(context, { run: tool.run, name: tool.name, call: { args, ...environment } });
  try {
    return tool.run(structuredClone(args), context);
  } finally {
    claims.delete(context);
  }
}

/** Works once, before the tool's first `await`, and only for the function and the arguments that were claimed. */
export function takeClaim({ name, run }: Tool, args: unknown, context: ToolContext): ClaimedCall {
  const claim = claims.get(context);
  claims.delete(context);
  if (claim?.run === run && claim.name === name && sameJson(claim.call.args, args as JsonObject)) return claim.call;
  const advice = "Give it to a gate with its own name and run, and call it through run.execute.";
  throw new HoldpointError("forbidden", `The tool "${name}" runs only under its own call's claim. ${advice}`);
}
