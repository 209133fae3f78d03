// What the user has said, for the card and the reviewer. A host sends it in an event of its own.
import type { HostCall } from "../../adapters/hooks/dialect.js";
import { clearOldNotes, readNoteFile, writeNoteFile } from "../../adapters/hooks/notes.js";
import { textIn } from "../../adapters/hooks/payload.js";
import { tailOf } from "../../adapters/hooks/transcript.js";
import type { JsonObject } from "../../core/json.js";
import type { ChatMessage } from "../../core/request.js";
import { parsePolicy } from "../../policy/parse-policy.js";
import { findPolicyFile, readPolicyFile } from "../../wiring/policy-file.js";
import { sha256 } from "./cache-file.js";
import { notesFolder } from "./hook-files.js";

const TAIL_BYTES = 2 * 1024 * 1024;
const KEPT_MESSAGES = 8;
const LONGEST_MESSAGE = 64 * 1024;

function nameOf(conversation: string): string {
  return `said-${sha256(conversation).toString("hex", 0, 16)}`;
}

function keptMessages(conversation: string | undefined): ChatMessage[] | undefined {
  return conversation ? readNoteFile(notesFolder(), nameOf(conversation)) : undefined;
}

/** Hosts send their own notices, and other agents' words, by the same event. Those come in tags, or name a source. */
export function keepUserMessage(payload: JsonObject): void {
  const [conversation, text] = [textIn(payload, "session_id"), textIn(payload, "prompt")];
  const isUsers = ["user", "sdk"].includes(String(payload.source ?? "user")) && !payload.agent_id;
  if (!conversation || !text || !isUsers || /^\s*<[a-z]/i.test(text)) return;
  const all = [...(keptMessages(conversation) ?? []), { role: "user", content: text.toWellFormed() }];
  // A message is never cut, since its end may withdraw an earlier instruction. An overlong one drops them all.
  const messages = text.length > LONGEST_MESSAGE ? [] : all.slice(-KEPT_MESSAGES);
  writeNoteFile(notesFolder(), nameOf(conversation), JSON.stringify(messages));
  clearOldNotes(notesFolder());
}

async function namesReviewer(file: string | undefined): Promise<boolean> {
  const source = file === undefined ? undefined : readPolicyFile(file);
  // Spares nearly every call a second parse.
  return source?.text.includes("reviewer") === true && (await parsePolicy(source)).reviewer !== undefined;
}

/** Claude Code's settings may date from before that event was installed. A reviewer then gets its transcript. */
export async function conversationFor(
  host: string,
  call: HostCall,
  policy: string | undefined,
): Promise<ChatMessage[] | undefined> {
  const kept = keptMessages(call.conversation);
  if (kept || host !== "claude-code") return kept;
  try {
    if (!call.transcript || !(await namesReviewer(policy ?? findPolicyFile(process.cwd())))) return undefined;
    const { conversationIn } = await import("../../adapters/hooks/claude-transcript.js");
    return conversationIn(tailOf(call.transcript, TAIL_BYTES));
  } catch {
    return undefined;
  }
}
