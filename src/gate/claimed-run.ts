// How Holdpoint's own shell tools and the gate know each other. None of it is data, so none can be forged or copied.
import { HoldpointError } from "../core/errors.js";
import type { Footprint } from "../core/footprint.js";
import { type JsonObject, sameJson } from "../core/json.js";
import type { ToolDefinition } from "../core/tool.js";
import type { Tool, ToolContext } from "./define-tool.js";
import type { Setting } from "./inspect.js";

/** A call as its claim was granted. */
export interface ClaimedCall extends Setting {
  args: JsonObject;
  footprint?: Footprint;
}

const sandboxes = new WeakMap<object, ToolDefinition["sandbox"]>();
const claims = new WeakMap<ToolContext, { run: unknown; name: string; call: ClaimedCall }>();

/** Kept by `run`, so that a tool which replaces it is no longer taken to confine. */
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
  setting: Omit<ClaimedCall, "args">,
): unknown {
  claims.set(context, { run: tool.run, name: tool.name, call: { args, ...setting } });
  try {
    return tool.run(structuredClone(args), context);
  } finally {
    claims.delete(context);
  }
}

/** Good once, before the tool's first `await`, and only for the function and the arguments that were claimed. */
export function takeClaim({ name, run }: Tool, args: unknown, context: ToolContext): ClaimedCall {
  const claim = claims.get(context);
  claims.delete(context);
  if (claim?.run === run && claim.name === name && sameJson(claim.call.args, args as JsonObject)) return claim.call;
  const mend = "Give it to a gate with its own name and run, and call it through run.execute.";
  throw new HoldpointError("forbidden", `The tool "${name}" runs only under its own call's claim. ${mend}`);
}
