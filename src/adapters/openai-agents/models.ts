import type { AgentOutputItem, Model, ModelProvider, ModelRequest } from "@openai/agents";
import { idMaker } from "../shared/call-ids.js";
import { currentScope, type Scope } from "./scope.js";
import { withEdits } from "./transcript.js";

const hooked = new WeakSet<object>();

function firstSight(value: unknown): value is object {
  if (typeof value !== "object" || value === null || hooked.has(value) || !Object.isExtensible(value)) return false;
  hooked.add(value);
  return true;
}

function edited({ journal, path }: Scope, request: ModelRequest): ModelRequest {
  return typeof request.input === "string" ? request : { ...request, input: withEdits(request.input, journal, path) };
}

/** The SDK throws at an empty or reused id, and silently drops a call that repeats an earlier one under its id. */
function withOwnIds<Response extends { output: AgentOutputItem[] }>(
  { input }: ModelRequest,
  response: Response,
): Response {
  const earlier = typeof input === "string" ? [] : input;
  const newId = idMaker(earlier.map((item) => (item.type === "function_call" ? item.callId : undefined)));
  const output = response.output.map((item) =>
    item.type === "function_call" ? { ...item, callId: newId(item.callId) } : item,
  );
  return { ...response, output };
}

/** In a scope, and at no other time, the model is sent edited calls, and its new calls get ids of their own. */
export function hookModel(given: string | Model | undefined): void {
  if (!firstSight(given)) return;
  const model: Model = given;
  const { getResponse, getStreamedResponse } = model;
  model.getResponse = async function (request) {
    const scope = currentScope();
    if (!scope) return getResponse.call(this, request);
    return withOwnIds(request, await getResponse.call(this, edited(scope, request)));
  };
  model.getStreamedResponse = async function* (request) {
    const scope = currentScope();
    for await (const event of getStreamedResponse.call(this, scope ? edited(scope, request) : request)) {
      yield scope && event.type === "response_done"
        ? { ...event, response: withOwnIds(request, event.response) }
        : event;
    }
  };
}

/** For models that agents give by name. */
export function hookProvider(provider: ModelProvider): void {
  if (!firstSight(provider)) return;
  const { getModel } = provider;
  provider.getModel = async function (name) {
    const model = await getModel.call(this, name);
    hookModel(model);
    return model;
  };
}
