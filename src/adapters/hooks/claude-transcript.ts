// Claude Code does not publish this format, so whatever is not plainly the user's or the assistant's is left out.
import { isJsonObject, type Json, type JsonObject, ownValue } from "../../core/json.js";
import type { ChatMessage } from "../../core/request.js";

function entryOn(line: string): JsonObject[] {
  try {
    const entry: unknown = JSON.parse(line);
    return isJsonObject(entry) && typeof entry.uuid === "string" && !entry.isSidechain ? [entry] : [];
  } catch {
    return [];
  }
}

function textsIn(content: Json | undefined): string[] {
  const parts = Array.isArray(content) ? content : [{ type: "text", text: content ?? null }];
  // Text beside a tool's result comes from the tool or the host.
  if (parts.some((part) => ownValue(part, "type") === "tool_result")) return [];
  const texts = parts.filter((part) => ownValue(part, "type") === "text").map((part) => ownValue(part, "text"));
  return texts.filter((text) => typeof text === "string");
}

function messageIn(entry: JsonObject): ChatMessage | undefined {
  // What the user types while the agent works is kept as an attachment.
  const queued = ownValue(entry.attachment, "type") === "queued_command" ? entry.attachment : undefined;
  const role = queued ? "user" : entry.type;
  const origin = ownValue(ownValue(queued, "origin") ?? entry.origin, "kind") ?? "human";
  if (role !== "user" && role !== "assistant") return undefined;
  if (entry.isMeta || ownValue(queued, "isMeta") || entry.isCompactSummary || origin !== "human") return undefined;
  const texts = textsIn(queued ? ownValue(queued, "prompt") : ownValue(entry.message, "content"));
  // The host files commands' output and its own notices under the user's name, in tags.
  const content = texts.filter((text) => role === "assistant" || !/^\s*<[a-z]/i.test(text)).join("\n");
  return content === "" ? undefined : { role, content };
}

/** The conversation that leads to the last line. A branch that the user rewound stays in the file, and is no part of it. */
export function conversationIn(transcript: string): ChatMessage[] {
  const entries = transcript.split("\n").flatMap(entryOn);
  const messages: ChatMessage[] = [];
  let wanted = entries.at(-1)?.uuid;
  for (const entry of entries.reverse()) {
    if (entry.uuid !== wanted) continue;
    wanted = entry.parentUuid;
    const message = messageIn(entry);
    if (message) messages.push(message);
  }
  return messages.reverse();
}
