import { Agent, type FunctionTool, type Tool } from "@openai/agents";
import { HoldpointError } from "../../core/errors.js";
import { checkNamedTools } from "../shared/named-tools.js";
import { isDelegation } from "../shared/tools.js";
import { foreignTool, heldTool } from "./held-tool.js";
import { hookModel } from "./models.js";
import { currentScope, type Scope } from "./scope.js";

/** Whether the tool would run on this machine without passing the gate. */
function bypassesGate(tool: Exclude<Tool, FunctionTool>): boolean {
  if (tool.type === "hosted_tool")
    return tool.providerData?.type === "tool_search" && tool.providerData.execution === "client";
  return tool.type !== "shell" || tool.shell !== undefined;
}

/** The options serve every agent of a run, so only an agent that is alone in its run shows all that they may name. */
function checkOptionsFor({ site, path, name }: Scope, agent: Agent, enabled: Tool[]): void {
  const tools = [...enabled, ...agent.tools].flatMap((tool) => (tool.type === "function" ? foreignTool(tool) : []));
  const alone = path === "" && agent.name === name && agent.handoffs.length === 0;
  const handoffs = agent.handoffs.map((next) => ({ name: "agentName" in next ? next.agentName : next.name }));
  const complete = alone && !tools.some((tool) => isDelegation(site, tool));
  checkNamedTools(site.options, [...tools, ...handoffs], { complete });
}

const hooked = new WeakSet<object>();

/**
 * Has agents of this class give held tools while they run in a scope, and their own at any other time.
 * The agent behind `asTool()` is known to the SDK alone, and MCP servers list their tools anew on each turn,
 * so `getAllTools` is the one place that every tool passes.
 */
export function holdToolsOf(agent: Agent): void {
  if (typeof agent?.getAllTools !== "function") throw new HoldpointError("invalid_input", "That is not an Agent.");
  // The agent's own class too, which differs from ours where it came from the SDK's CommonJS build.
  const owners: Agent[] = [Agent.prototype];
  for (let at: Agent | null = agent; at; at = Object.getPrototypeOf(at)) owners.push(at);
  for (const owner of owners.filter((each) => Object.hasOwn(each, "getAllTools"))) {
    if (hooked.has(owner)) continue;
    hooked.add(owner);
    const own = owner.getAllTools;
    owner.getAllTools = async function (this: Agent, ...given) {
      const scope = currentScope();
      if (scope) hookModel(this.model);
      const tools = await own.apply(this, given);
      if (!scope) return tools;
      checkOptionsFor(scope, this, tools);
      return tools.map((tool) => hold(scope, this, tool));
    };
  }
}

const held = new WeakSet<object>();

function hold(scope: Scope, agent: Agent, tool: Tool): Tool {
  if (tool.type !== "function") {
    if (!bypassesGate(tool)) return tool;
    throw new HoldpointError(
      "invalid_tool",
      `The ${tool.type} tool "${tool.name}" cannot be held. Make it a function tool.`,
    );
  }
  // A subclass's `getAllTools` may pass on what its parent's gave.
  if (held.has(tool.invoke)) return tool;
  const wrapped = heldTool(scope, agent, tool);
  held.add(wrapped.invoke);
  return wrapped;
}
