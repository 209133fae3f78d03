// What the client is given for each way in which a call can end.

import { describeError } from "../../../core/errors.js";
import { shortId } from "../../../core/ids.js";
import { isJsonObject, listAt, ownValue } from "../../../core/json.js";
import type { Round } from "../../../core/round.js";
import { replayNote } from "../../../wording/model-messages.js";
import { pausedMessage } from "../../../wording/pauses.js";
import { editNote } from "../../shared/answers.js";
import { CODE, failure, isModern, type MethodCall, type Reply } from "../protocol.js";

/** What went wrong, if the server's reply says that something did. */
export function errorTextIn(reply: Reply | undefined): string | undefined {
  if (reply?.error) return `${reply.error.message} (JSON-RPC error ${reply.error.code})`;
  if (reply?.result.isError !== true) return undefined;
  const texts = listAt(reply.result, "content").map((block) => ownValue(block, "text"));
  return texts.filter((text) => typeof text === "string").join("\n") || "The tool reported an error.";
}

/** Holdpoint's own words. They are marked as an error, or a client would look for the tool's structured output. */
export function ownReply(call: MethodCall, text: string): Reply {
  // A client that asked for a task can take only a task or an error.
  if (call.params?.task !== undefined) return failure(CODE.internal, text);
  const result = { content: [{ type: "text", text }], isError: true };
  return { result: isModern(call) ? { resultType: "complete", ...result } : result };
}

export function notApproved(call: MethodCall, tool: string, cause: unknown): Reply {
  return ownReply(
    call,
    `The call to ${tool} was not approved and did not run, because it could not be checked. Nobody refused it. Tell the user; it can be called again once this is fixed.\nCause: ${describeError(cause)}`,
  );
}

function stillPending({ request, paused }: Round, tool: string, store: string): string {
  if (paused) return pausedMessage(tool, paused);
  const again = "call it again with exactly the same arguments";
  if (request?.status !== "waiting" && request?.status !== "reviewing")
    return `The call to ${tool} has no result yet: an earlier, identical call may still be running. To get its result, ${again}; it will not run twice.`;
  return `The call to ${tool} is waiting for a person's approval and has not run. It is not approved yet, and nobody has refused it. Tell the user that request ${shortId(request.id)} is in their Holdpoint inbox, on ${store}. To go on waiting, ${again}: that joins the same request. Do not look for another way to do the same thing.`;
}

function withNote({ result, error }: Reply, note: string): Reply {
  if (error) return { error: { ...error, message: `${error.message}\n${note}` } };
  if (result.task !== undefined || result.resultType === "task") return { result };
  return { result: { ...result, content: [...listAt(result, "content"), { type: "text", text: note }] } };
}

/** An earlier caller's reply, unless this one could not make sense of it. */
function replayed(call: MethodCall, output: unknown): Reply | undefined {
  if (!isJsonObject(output)) return undefined;
  const { result, error } = output as unknown as Reply;
  if (error) return { error };
  if ((result.task === undefined) !== (call.params?.task === undefined)) return undefined;
  return { result: isModern(call) ? { resultType: "complete", ...result } : result };
}

/** `answer` is the server's reply, if this very caller ran the tool. `ageMs` is that of a result that it took over. */
export function replyFor(
  call: MethodCall,
  tool: string,
  round: Round,
  { answer, ageMs, store }: { answer: Reply | undefined; ageMs: number | undefined; store: string },
): Reply {
  const [result] = round.results;
  if (!result) return answer ?? ownReply(call, stillPending(round, tool, store));
  const { output, message } = result.resolution ?? result;
  const reply = answer ?? replayed(call, output);
  const age = answer || ageMs === undefined ? undefined : replayNote(ageMs);
  if (!reply) return ownReply(call, age ? `${age}\n${message}` : message);
  const note = [age, editNote(result)].filter(Boolean).join("\n");
  return note ? withNote(reply, note) : reply;
}
