import { OutcomeUnknown } from "../../../core/errors.js";
import type { Json, JsonObject } from "../../../core/json.js";
import { argumentHeaders } from "../headers.js";
import { type Message, type MethodCall, needsInput, type Reply } from "../protocol.js";
import type { Suspended } from "../suspended.js";
import type { Upstream } from "../upstream/upstream.js";
import type { Caller, Leg } from "./caller.js";

/** An approved call whose server has asked the client for input. */
export interface Continuation {
  tool: Json | undefined;
  resume(leg: Leg): void;
  abandon(): void;
}

/** The server that approved calls go to, and those of them that wait for the client's input. */
export interface CallRoute {
  upstream: Upstream;
  continuations: Suspended<Continuation>;
}

/** Named one by one: a stray `Arguments` or `Name` could mean something to a lenient server. */
const PASSED_ON = ["_meta", "task", "inputResponses"];

function outgoing({ params = {} }: MethodCall, approved: JsonObject): MethodCall {
  const kept = Object.entries(params).filter(([key]) => PASSED_ON.includes(key));
  return { method: "tools/call", params: { ...Object.fromEntries(kept), ...approved } };
}

/** Gives the client the server's questions, under a state of ours, and waits for it to come back with answers. */
function nextLeg({ continuations }: CallRoute, caller: Caller, questions: JsonObject, stop: AbortSignal): Promise<Leg> {
  return new Promise((resume, reject) => {
    const abandon = (): void => reject(new OutcomeUnknown("It asked the client for input part way, and got none."));
    const requestState = continuations.keep({ tool: caller.leg.request.params?.name, resume, abandon });
    const giveUp = (): void => continuations.take(requestState)?.abandon();
    if (caller.gone.aborted || stop.aborted) giveUp();
    stop.addEventListener("abort", giveUp);
    caller.leg.answer({ result: { ...questions, requestState } });
  });
}

/**
 * Runs an approved call to its last reply, all under the one claim. The only way to continue it is a state that
 * works once, and every leg carries the approved arguments whatever the client sends.
 */
export async function runUpstream(
  route: CallRoute,
  caller: Caller,
  { listed, args }: { listed: JsonObject; args: JsonObject },
  { signal, adjust }: { signal: AbortSignal; adjust(message: Message): Message },
): Promise<Reply> {
  let state: Json | undefined;
  for (let isFirst = true; ; isFirst = false) {
    const { request, exchange } = caller.leg;
    const approved = {
      name: listed.name ?? null,
      arguments: args,
      ...(state !== undefined && { requestState: state }),
    };
    const headers = argumentHeaders(listed.inputSchema, args);
    const send = (message: Message): void => exchange.send(adjust(message));
    const reply = await route.upstream
      .request(outgoing(request, approved), { signal, headers, send })
      .catch((error: Error) => {
        throw isFirst ? error : new OutcomeUnknown(error.message);
      });
    if (!reply.result || !needsInput(reply)) return reply;
    state = reply.result.requestState;
    caller.follow(await nextLeg(route, caller, reply.result, signal));
  }
}
