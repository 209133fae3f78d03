import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import type { HostCall } from "../../adapters/hooks/dialect.js";
import type { ChatMessage } from "../../core/request.js";
import { parsePolicy } from "../../policy/parse-policy.js";
import { findPolicyFile, readPolicyFile } from "../../wiring/policy-file.js";

const TAIL_BYTES = 2 * 1024 * 1024;

function tailOf(file: string): string {
  // Opening a pipe would hang.
  if (!statSync(file).isFile()) return "";
  const descriptor = openSync(file, "r");
  try {
    const { size } = fstatSync(descriptor);
    const bytes = Buffer.alloc(Math.min(size, TAIL_BYTES));
    return bytes.toString("utf8", 0, readSync(descriptor, bytes, 0, bytes.length, size - bytes.length));
  } finally {
    closeSync(descriptor);
  }
}

async function namesReviewer(file: string | undefined): Promise<boolean> {
  const source = file === undefined ? undefined : readPolicyFile(file);
  // Spares nearly every call a second parse.
  return source?.text.includes("reviewer") === true && (await parsePolicy(source)).reviewer !== undefined;
}

/** The conversation is read only for a reviewer. Without it, a held call goes to a person. */
export async function conversationFor(call: HostCall, policy: string | undefined): Promise<ChatMessage[] | undefined> {
  try {
    if (!call.transcript || !(await namesReviewer(policy ?? findPolicyFile(process.cwd())))) return undefined;
    return (await import("../../adapters/hooks/claude-transcript.js")).conversationIn(tailOf(call.transcript));
  } catch {
    return undefined;
  }
}
