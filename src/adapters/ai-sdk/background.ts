// Approvals that outlive their turn. No process waits for them: whichever request comes next runs what may run.
import type { ModelMessage } from "ai";
import { hasResult } from "../../core/states.js";
import { isAsking } from "../../gate/round-handle.js";
import { isBackground, turnsOf } from "../shared/conversation.js";
import { entryOf } from "../shared/options.js";
import { type Generation, isHeld } from "./generation.js";
import { runHeld } from "./tools.js";

/** What the SDK would give a tool. Version 6 has one context for all tools, and 7 has one for each. */
export interface ToolSurroundings {
  messages?: ModelMessage[];
  experimental_context?: unknown;
  toolsContext?: Record<string, unknown>;
}

export async function runBackground(generation: Generation, settings: ToolSurroundings): Promise<void> {
  const { site, tools } = generation;
  const { messages = [], experimental_context, toolsContext } = settings;
  for (const round of await site.dependencies.track(() => turnsOf(site))) {
    if (round.status !== "pending" || isAsking(round) || !isBackground(round)) continue;
    for (const { callId, tool, args, status, verifyDue } of round.calls) {
      if (hasResult(status) && !verifyDue) continue;
      const own = entryOf(tools, tool.name);
      // Calls run in order, so the rest wait for a request that has this tool.
      if (!own || !isHeld(generation, { toolName: tool.name })) break;
      const options = { toolCallId: callId, messages, experimental_context, context: entryOf(toolsContext, tool.name) };
      const call = { name: tool.name, tool: own, input: structuredClone(args), options };
      if ((await runHeld(generation, { round: round.id }, call)).status === "pending") break;
    }
  }
}
