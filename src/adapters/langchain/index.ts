import { interrupt } from "@langchain/langgraph";
import { type AgentMiddleware, AIMessage, createMiddleware, type Runtime } from "langchain";
import type { ApprovalRequest } from "../../core/request.js";
import { internalsOf, type Run } from "../../gate/run.js";
import { checkPeers } from "../../runtime/peers.js";
import { checkOptions, is } from "../../schema/options.js";
import { idMaker } from "../shared/call-ids.js";
import { type CallSite, siteOf } from "../shared/call-site.js";
import { reconcile, withLostRounds } from "../shared/conversation.js";
import { checkNamedTools } from "../shared/named-tools.js";
import { checkHoldOptions, type HoldOptions } from "../shared/options.js";
import { awaitDecision, holdAndAwait, holdTurn, reattach, withdraw } from "../shared/turn.js";
import {
  callsOf,
  FORMAT,
  heldIn,
  refusalsFor,
  repairTranscript,
  rewritten,
  transcriptOf,
  withMark,
} from "./messages.js";
import { foreignTool, runTool } from "./tools.js";

export { toolContext } from "../shared/call-site.js";
export type { HoldOptions, ToolTraits } from "../shared/options.js";

type Invocation = Pick<Runtime, "configurable" | "context">;

export interface LangChainOptions extends Omit<HoldOptions, "key"> {
  /** Names the user's turn. A middleware outlives its turns, so it may be a function. */
  key?: string | ((runtime: Invocation) => string | undefined);
}

/** Whatever the agent is resumed with, the decision is then read from the store. */
function pause(request: ApprovalRequest): void {
  interrupt({ type: "holdpoint", request });
}

/**
 * A middleware for `createAgent` that puts its tools behind a gate. List it last. For an agent that serves many
 * threads, give a function that makes each one's run.
 */
export function holdpointMiddleware(
  run: Run | ((runtime: Invocation) => Run),
  given: LangChainOptions = {},
): AgentMiddleware {
  checkPeers("holdpoint/langchain", "langchain", "@langchain/core", "@langchain/langgraph");
  const options = (typeof given?.key === "function" ? { ...given, key: undefined } : given) as HoldOptions;
  checkHoldOptions("holdpointMiddleware", options);
  if (typeof run !== "function") internalsOf(run);
  const siteFor = (runtime: Invocation): CallSite => {
    const key = typeof given.key === "function" ? given.key(runtime) : given.key;
    checkOptions("holdpointMiddleware", { key }, { key: is.name });
    return siteOf(typeof run === "function" ? run(runtime) : run, { ...options, key }, true);
  };

  return createMiddleware({
    name: "Holdpoint",

    async beforeModel({ messages }, runtime) {
      const site = siteFor(runtime);
      const repaired = await repairTranscript(messages, (round) => withdraw(site, round));
      return repaired && { messages: repaired };
    },

    // Only here are the tools known. The round's id then goes into the checkpoint with the message.
    async wrapModelCall(request, handler) {
      const known = request.tools.flatMap((tool) => foreignTool(tool) ?? []);
      checkNamedTools(options, known, { complete: true });
      const site = siteFor(request.runtime);
      const reconciled = await reconcile(site, FORMAT, request.messages);
      site.conversation = reconciled.conversation;
      const messages = withLostRounds(FORMAT, request.messages, reconciled, { tools: known.map(({ name }) => name) });
      const response = await handler({ ...request, messages });
      if (!AIMessage.isInstance(response) || !response.tool_calls?.length) return response;
      const newId = idMaker(
        request.state.messages.flatMap(callsOf).map(({ id }) => id),
        site.conversation,
      );
      const message = rewritten(response, (call) => ({ ...call, id: newId(call.id) }));
      const calls = callsOf(message).filter((call) => known.some(({ name }) => name === call.tool));
      if (calls.length === 0) return message;
      const tools = known.filter(({ name }) => calls.some(({ tool }) => tool === name));
      const transcript = transcriptOf(request.state.messages);
      // An abort between two of the graph's steps reaches neither, so an agent that cannot pause waits in this one.
      const held =
        site.waitMs === Infinity
          ? (await holdAndAwait(site, { tools, calls, messages: transcript }, request.runtime.signal)).held
          : await holdTurn(site, { tools, calls, messages: transcript });
      return withMark(message, { ...held, calls: calls.map(({ id }) => id) });
    },

    afterModel: {
      canJumpTo: ["model"],
      async hook({ messages }, runtime) {
        const message = messages.findLast(AIMessage.isInstance);
        const held = message && heldIn(message);
        if (!held) return undefined;
        if ("refused" in held) return { messages: refusalsFor(message, held.refused), jumpTo: "model" };
        const site = siteFor(runtime);
        const refused = await reattach(site, held.round, held.calls);
        if (refused) return { messages: refusalsFor(message, refused), jumpTo: "model" };
        // An earlier resume's value is handed back at once, so a resume that came too soon pauses again here.
        let decided = await awaitDecision(site, held.round, runtime.signal);
        const quiet = { ...site, waitMs: 0, options: { ...site.options, onPause: undefined } };
        for (; decided.request; decided = await awaitDecision(quiet, held.round, runtime.signal))
          pause(decided.request);
        const { edits } = decided;
        if (edits.size === 0) return undefined;
        return { messages: [rewritten(message, (call) => ({ ...call, args: edits.get(call.id ?? "") ?? call.args }))] };
      },
    },

    wrapToolCall: (request, handler) => runTool(siteFor(request.runtime), request, handler, pause),
  });
}
