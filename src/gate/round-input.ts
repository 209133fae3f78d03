// What `execute` is given, checked before anything is stored.
import { describeError, HoldpointError } from "../core/errors.js";
import { type Limits, limitExceeded } from "../core/limits.js";
import type { ChatMessage } from "../core/request.js";
import type { ToolCall } from "./inspect.js";

const LONGEST_CALL_ID = 1024;

/** A mistake in the program is thrown. A model's mistake, such as bad arguments, becomes that call's result. */
export function checkCalls(calls: readonly ToolCall[], limits: Limits): void {
  if (!Array.isArray(calls)) throw new HoldpointError("invalid_input", "execute: the calls must be an array.");
  if (calls.length > limits.calls) throw limitExceeded(limits, "calls", `A round of ${calls.length} calls`);
  for (const [index, call] of (calls as (Partial<ToolCall> | undefined)[]).entries()) {
    const id = call?.id ?? "";
    if (typeof call?.tool === "string" && typeof id === "string" && id.length <= LONGEST_CALL_ID) continue;
    const shape = `{ id, tool, args }, with tool and id as text and id within ${LONGEST_CALL_ID} characters`;
    throw new HoldpointError("invalid_input", `execute: calls[${index}] must be ${shape}.`);
  }
}

export function stateAsText(state: unknown, limits: Limits): string | undefined {
  if (state === undefined) return undefined;
  const tooLarge = (): HoldpointError => limitExceeded(limits, "stateBytes", "The size of the round's state");
  // A lower bound on the size, spent on the way, so that a huge value is refused before it is written out.
  let room = limits.stateBytes;
  const spend = (_: string, value: unknown): unknown => {
    if (value !== undefined) room -= typeof value === "string" ? value.length : 1;
    if (room < 0) throw tooLarge();
    return value;
  };
  let text: string | undefined;
  try {
    text = JSON.stringify(state, spend);
  } catch (cause) {
    if (room < 0) throw cause;
    const [problem] = describeError(cause).split("\n");
    throw new HoldpointError("invalid_input", `execute: state must have a JSON form (${problem}).`, { cause });
  }
  if (Buffer.byteLength(text ?? "") > limits.stateBytes) throw tooLarge();
  return text;
}

function textOf(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  const parts = content as ({ type?: unknown; text?: unknown } | null)[];
  return parts
    .flatMap((part) => (part?.type === "text" && typeof part.text === "string" ? [part.text] : []))
    .join("\n");
}

/** What the user and the assistant said aloud, newest first until one does not fit. Never tool output or reasoning. */
export function visibleMessages(
  messages: readonly { role: string; content?: unknown }[],
  limits: Limits,
): ChatMessage[] {
  const kept: ChatMessage[] = [];
  let room = limits.messageBytes;
  for (const message of messages.toReversed()) {
    const { role } = message;
    const content = role === "user" || role === "assistant" ? textOf(message.content) : "";
    if (content === "") continue;
    room -= Buffer.byteLength(content);
    if (room < 0) break;
    kept.push({ role: role as ChatMessage["role"], content });
  }
  return kept.reverse();
}
