import { coerceMessageLikeToMessage } from "@langchain/core/messages";
import { toJsonSchema } from "@langchain/core/utils/json_schema";
import { type InteropZodType, interopParseAsync, isInteropZodSchema } from "@langchain/core/utils/types";
import { Command, isCommand, isGraphInterrupt } from "@langchain/langgraph";
import { AIMessage, type ToolCallRequest, ToolMessage } from "langchain";
import { describeError } from "../../core/errors.js";
import type { ApprovalRequest } from "../../core/request.js";
import { asText, refusal } from "../shared/answers.js";
import type { CallSite } from "../shared/call-site.js";
import { runCall } from "../shared/run-call.js";
import { type ForeignTool, isDelegation } from "../shared/tools.js";
import type { TurnCall } from "../shared/turn.js";
import { heldIn, messageFor, transcriptOf } from "./messages.js";

type Reply = ToolMessage | Command;

/** Undefined for a tool that the provider runs. */
export function foreignTool(tool: unknown): ForeignTool | undefined {
  const { name, description, schema, invoke } = Object(tool) as Record<string, unknown>;
  if (typeof name !== "string" || typeof invoke !== "function") return undefined;
  return {
    name,
    description: typeof description === "string" ? description : undefined,
    schema: schema ? toJsonSchema(schema as InteropZodType) : undefined,
    parse: isInteropZodSchema(schema) ? (args) => interopParseAsync(schema, args) : undefined,
  };
}

/** The JSON form of a reply, from which `fromStored` rebuilds it for a replay. */
function toStored(reply: Reply): unknown {
  if (isCommand(reply)) return { command: { update: reply.update, goto: reply.goto, graph: reply.graph } };
  const { content, artifact } = reply;
  return typeof content === "string" && artifact === undefined ? content : { content, artifact };
}

function fromStored(stored: unknown, { id, tool }: TurnCall): Reply {
  const {
    command,
    content = asText(stored),
    artifact,
  } = Object(stored) as Partial<ToolMessage> & { command?: Command };
  if (!command) return new ToolMessage({ tool_call_id: id, name: tool, content, artifact, status: "success" });
  const { messages } = Object(command.update) as { messages?: Parameters<typeof coerceMessageLikeToMessage>[0][] };
  if (!Array.isArray(messages)) return new Command(command);
  return new Command({ ...command, update: { ...command.update, messages: messages.map(coerceMessageLikeToMessage) } });
}

function addNote(reply: Reply, note: string, { id }: TurnCall): void {
  const messages: unknown = isCommand(reply) ? Object(reply.update).messages : reply;
  const message = [messages].flat().find((each) => ToolMessage.isInstance(each) && each.tool_call_id === id);
  if (!ToolMessage.isInstance(message)) return;
  const { content } = message;
  message.content =
    typeof content === "string" ? `${note}\nResult: ${content}` : [{ type: "text", text: note }, ...content];
  message.lc_kwargs.content = message.content;
}

function ownInterrupt(name: string): Error {
  return new Error(`It called interrupt(), which a held tool may do only if it is listed as an agent: agents.${name}.`);
}

/** Nothing that the tool throws escapes, since the graph would run it again. */
export async function runTool(
  site: CallSite,
  request: ToolCallRequest,
  handler: (request: ToolCallRequest) => Reply | Promise<Reply>,
  pause: (request: ApprovalRequest) => void,
): Promise<Reply> {
  const { toolCall, state, runtime } = request;
  const call = { id: toolCall.id ?? "", tool: toolCall.name, args: toolCall.args };
  const tool = foreignTool(request.tool);
  // Not passed on: a later middleware could supply a tool for it, which would then run unjudged.
  if (!tool) return messageFor(call, refusal(call.tool, "unknown"));
  const turn = state.messages.findLast(AIMessage.isInstance);
  const held = turn && heldIn(turn);

  let reply: Reply | undefined;
  const answer = await runCall(site, held?.calls.some(({ id }) => id === call.id) ? held : undefined, {
    tool,
    call,
    pause,
    messages: transcriptOf(state.messages),
    signal: runtime.signal,
    // A sub-agent has checkpoints of its own, so to call it again is to resume it.
    nesting: { reenter: true, paused: ({ error }) => isGraphInterrupt(error) },
    async invoke(args) {
      try {
        reply = await handler({ ...request, toolCall: { ...toolCall, args } });
      } catch (error) {
        throw isGraphInterrupt(error) && !isDelegation(site, tool) ? ownInterrupt(tool.name) : error;
      }
      if (!isCommand(reply) && reply.status === "error") throw new Error(reply.text || describeError(reply.content));
      return toStored(reply);
    },
  });
  if (!answer.own) return messageFor(call, answer);
  const own = !answer.own.replayed && reply ? reply : fromStored(answer.own.output, call);
  if (answer.own.note) addNote(own, answer.own.note, call);
  return own;
}
