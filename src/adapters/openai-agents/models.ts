import type { AgentOutputItem, Model, ModelProvider, ModelRequest } from "@openai/agents";
import { idMaker } from "../shared/call-ids.js";
import { conversationAt, reconcile, withLostRounds } from "../shared/conversation.js";
import { currentScope, type Scope } from "./scope.js";
import { FORMAT, toolNameOf, withEdits } from "./transcript.js";

const hooked = new WeakSet<object>();

function markHooked(value: unknown): value is object {
  if (typeof value !== "object" || value === null || hooked.has(value) || !Object.isExtensible(value)) return false;
  hooked.add(value);
  return true;
}

/** The request with edited calls as they ran, and with the thread's calls that its input has lost. */
async function corrected({ site, journal, path }: Scope, request: ModelRequest): Promise<ModelRequest> {
  const given = request.input;
  const items = typeof given === "string" ? [FORMAT.userMessage(given)] : withEdits(given, journal, path);
  const edited = typeof given === "string" ? request : { ...request, input: items };
  if (path !== "") return edited;
  // The provider keeps such a conversation, so the input is only its newest part.
  if (request.conversationId || request.previousResponseId) {
    site.conversation ??= conversationAt(site);
    for (const item of items)
      if (item.type === "function_call_result") site.conversation.seenCalls.set(item.callId, toolNameOf(item));
    return edited;
  }
  const reconciled = await reconcile(site, FORMAT, items);
  site.conversation = reconciled.conversation;
  const input = withLostRounds(FORMAT, items, reconciled, { tools: request.tools.map(toolNameOf) });
  return input.length > items.length ? { ...request, input } : edited;
}

/** The SDK throws at an empty or reused id, and silently drops a call that repeats an earlier one under its id. */
function withOwnIds<Response extends { output: AgentOutputItem[] }>(
  { site }: Scope,
  { input }: ModelRequest,
  response: Response,
): Response {
  const earlier = typeof input === "string" ? [] : input;
  const used = earlier.map((item) => (item.type === "function_call" ? item.callId : undefined));
  const newId = idMaker(used, site.conversation);
  const output = response.output.map((item) =>
    item.type === "function_call" ? { ...item, callId: newId(item.callId) } : item,
  );
  return { ...response, output };
}

/** In a scope, and at no other time, the model is sent a corrected input, and its new calls get ids of their own. */
export function hookModel(given: string | Model | undefined): void {
  if (!markHooked(given)) return;
  const model: Model = given;
  const { getResponse, getStreamedResponse } = model;
  model.getResponse = async function (request) {
    const scope = currentScope();
    if (!scope) return getResponse.call(this, request);
    return withOwnIds(scope, request, await getResponse.call(this, await corrected(scope, request)));
  };
  model.getStreamedResponse = async function* (request) {
    const scope = currentScope();
    for await (const event of getStreamedResponse.call(this, scope ? await corrected(scope, request) : request)) {
      yield scope && event.type === "response_done"
        ? { ...event, response: withOwnIds(scope, request, event.response) }
        : event;
    }
  };
}

/** For models that agents give by name. */
export function hookProvider(provider: ModelProvider): void {
  if (!markHooked(provider)) return;
  const { getModel } = provider;
  provider.getModel = async function (name) {
    const model = await getModel.call(this, name);
    hookModel(model);
    return model;
  };
}
