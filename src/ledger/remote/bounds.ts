// The server enforces the gate's size limits again, since an HTTP client need not be the library.
import type { Ending } from "../../core/ending.js";
import { HoldpointError } from "../../core/errors.js";
import type { Json, JsonObject } from "../../core/json.js";
import { type Limits, limitExceeded } from "../../core/limits.js";
import type { ChatMessage } from "../../core/request.js";
import type { ToolDefinition } from "../../core/tool.js";
import { toPlainJson } from "../../schema/plain-json.js";

/** Far short of what would overflow the stack of whoever reads the value back. */
const MAX_DEPTH = 500;

function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth >= MAX_DEPTH || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}

export function requireShallow<Value>(value: Value, what: string): Value {
  if (isTooDeep(value)) throw new HoldpointError("limit_exceeded", `${what} is nested more than ${MAX_DEPTH} deep.`);
  return value;
}

export function boundedTool(tool: ToolDefinition, limits: Limits): ToolDefinition {
  if (!tool.schema) return tool;
  return { ...tool, schema: toPlainJson(tool.schema, { ...limits, argumentDepth: MAX_DEPTH }) as JsonObject };
}

export function boundedState(state: unknown, limits: Limits): string | undefined {
  const text: string | undefined = JSON.stringify(requireShallow(state, "The round's state"));
  if (Buffer.byteLength(text ?? "") <= limits.stateBytes) return text;
  throw limitExceeded(limits, "stateBytes", "The size of the round's state");
}

/** The newest that fit. */
export function boundedMessages(messages: ChatMessage[], limits: Limits): ChatMessage[] {
  let room = limits.messageBytes;
  const nonEmpty = messages.filter(({ content }) => content !== "");
  const lastLeftOut = nonEmpty.findLastIndex(({ content }) => {
    room -= Buffer.byteLength(content);
    return room < 0;
  });
  return nonEmpty.slice(lastLeftOut + 1);
}

/** Never refused, since the effect has happened: one that is too large is kept in part. */
export function boundedResult(
  { output, truncated }: { output?: unknown; truncated?: boolean },
  { resultBytes }: Limits,
): Pick<Ending, "output" | "truncated"> {
  if (isTooDeep(output)) return { output: "(It is nested too deeply to keep.)", truncated: true };
  const fits = (value: unknown): boolean => Buffer.byteLength(JSON.stringify(value) ?? "") <= resultBytes;
  if (fits(output)) return { output: output as Json | undefined, truncated };
  let start = (typeof output === "string" ? output : JSON.stringify(output)).slice(0, resultBytes);
  while (start !== "" && !fits(start)) start = start.slice(0, Math.floor(start.length * 0.9));
  return { output: start.toWellFormed(), truncated: true };
}
