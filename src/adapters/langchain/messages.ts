import { RemoveMessage, type ToolCall } from "@langchain/core/messages";
import { REMOVE_ALL_MESSAGES } from "@langchain/langgraph";
import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from "langchain";
import { isJsonObject, sameJson } from "../../core/json.js";
import { type RefusalCause, refusal, type ToolAnswer } from "../shared/answers.js";
import type { Transcript } from "../shared/call-site.js";
import type { TranscriptFormat } from "../shared/conversation.js";
import type { HeldTurn, TurnCall } from "../shared/turn.js";

/** Kept in an assistant message's metadata, which no provider is sent. */
type Mark = HeldTurn & {
  /** The ids of the calls in the round. */
  calls: string[];
};

const ROLES: Record<string, string> = { human: "user", ai: "assistant" };

export function transcriptOf(messages: BaseMessage[]): Transcript {
  return messages.map(({ type, text }) => ({ role: ROLES[type] ?? type, content: text }));
}

export function callsOf(message: BaseMessage): TurnCall[] {
  const calls = AIMessage.isInstance(message) ? (message.tool_calls ?? []) : [];
  return calls.map(({ id = "", name, args }) => ({ id, tool: name, args }));
}

export function heldIn(message: BaseMessage): (HeldTurn & { calls: TurnCall[] }) | undefined {
  const mark = (message.response_metadata as { holdpoint?: Mark } | undefined)?.holdpoint;
  if (!Array.isArray(mark?.calls)) return undefined;
  return { ...mark, calls: callsOf(message).filter(({ id }) => mark.calls.includes(id)) };
}

function copyOf(message: AIMessage, changes: object): AIMessage {
  const { id, name, content, tool_calls, invalid_tool_calls, additional_kwargs, response_metadata, usage_metadata } =
    message;
  const kept = { id, name, content, tool_calls, invalid_tool_calls, additional_kwargs, usage_metadata };
  return new AIMessage({ ...kept, response_metadata, ...changes });
}

export function withMark(message: AIMessage, holdpoint: Mark): AIMessage {
  return copyOf(message, { response_metadata: { ...message.response_metadata, holdpoint } });
}

type Block = Record<string, unknown>;

/** Providers keep second copies of the calls, in content blocks or `additional_kwargs`, and send those back. */
function rewriteCopies(copies: unknown, before: ToolCall[], after: ToolCall[]): unknown {
  if (!Array.isArray(copies)) return copies;
  const left = [...before.keys()];
  return copies.map((copy: Block | null) => {
    const name = copy?.name ?? (copy?.function as Block | undefined)?.name;
    const place = left.findIndex((index) => before[index]?.id === copy?.id && before[index]?.name === name);
    const call = place < 0 ? undefined : after[left.splice(place, 1)[0] as number];
    if (!copy || !call) return copy;
    const like = (old: unknown): unknown => (typeof old === "string" ? JSON.stringify(call.args) : call.args);
    return {
      ...copy,
      id: call.id,
      ...("input" in copy && { input: like(copy.input) }),
      ...("args" in copy && { args: like(copy.args) }),
      ...("function" in copy && { function: { name, arguments: like("") } }),
    };
  });
}

/** The same message, under the same id, with its calls changed wherever they appear. */
export function rewritten(message: AIMessage, change: (call: ToolCall) => ToolCall): AIMessage {
  const before = message.tool_calls ?? [];
  const after = before.map(change);
  const { tool_calls: raw } = message.additional_kwargs;
  return copyOf(message, {
    tool_calls: after,
    content: rewriteCopies(message.content, before, after),
    additional_kwargs: { ...message.additional_kwargs, ...(raw && { tool_calls: rewriteCopies(raw, before, after) }) },
  });
}

export function messageFor(call: TurnCall, { ok, message }: ToolAnswer): ToolMessage {
  return new ToolMessage({
    tool_call_id: call.id,
    name: call.tool,
    content: message,
    status: ok ? "success" : "error",
  });
}

export const FORMAT: TranscriptFormat<BaseMessage> = {
  userText: (message) => (message.type === "human" ? message.text : undefined),
  callsOf,
  userMessage: (text) => new HumanMessage(text),
  turnOf: (calls) => [
    new AIMessage({ content: [], tool_calls: calls.map(({ id, tool, args }) => ({ id, name: tool, args })) }),
    ...calls.map((call) => messageFor(call, call.answer)),
  ],
};

export function refusalsFor(message: AIMessage, why: RefusalCause): ToolMessage[] {
  return callsOf(message).map((call) => messageFor(call, refusal(call.tool, why)));
}

/** A call can be edited again, or its edit undone, as late as its claim. */
function asItRan(message: AIMessage, answers: Map<string, ToolAnswer>): AIMessage {
  const argsOf = (call: ToolCall): ToolCall["args"] => {
    const stored = answers.get(call.id ?? "")?.args;
    return isJsonObject(stored) ? stored : call.args;
  };
  const same = message.tool_calls?.every((call) => sameJson(call.args, argsOf(call)));
  return same ? message : rewritten(message, (call) => ({ ...call, args: argsOf(call) }));
}

/**
 * Gives a result to each call that the conversation has gone past, as when the user wrote instead of deciding.
 * Gives the update for the state, or nothing if all is in order.
 */
export async function repairTranscript(
  messages: BaseMessage[],
  withdraw: (round: string | undefined) => Promise<Map<string, ToolAnswer>>,
): Promise<BaseMessage[] | undefined> {
  const answered = new Set(messages.filter(ToolMessage.isInstance).map((message) => message.tool_call_id));
  const latest = messages.findLast(AIMessage.isInstance);
  const repaired: BaseMessage[] = [];
  for (const message of messages) {
    const open = callsOf(message).filter(({ id }) => !answered.has(id));
    const held = heldIn(message);
    const round = held && "round" in held ? held.round : undefined;
    // Another middleware may have answered the latest turn's calls itself, which would leave their card open.
    const answers = open.length > 0 || (round && message === latest) ? await withdraw(round) : undefined;
    if (!answers) {
      repaired.push(message);
      continue;
    }
    repaired.push(asItRan(message as AIMessage, answers));
    repaired.push(...open.map((call) => messageFor(call, answers.get(call.id) ?? refusal(call.tool, "unrecorded"))));
  }
  if (repaired.length > messages.length) return [new RemoveMessage({ id: REMOVE_ALL_MESSAGES }), ...repaired];
  const changed = repaired.filter((message, index) => message !== messages[index]);
  return changed.length > 0 ? changed : undefined;
}
