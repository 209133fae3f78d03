// What the approvals route accepts from a browser, and what it says when it refuses.
import { z } from "zod";
import type { ChatAction } from "../../card/chat.js";
import type { Issue } from "../../card/issues.js";
import { type ErrorCode, HoldpointError } from "../../core/errors.js";
import { isName } from "../../core/names.js";

const MAX_BODY_BYTES = 1024 * 1024;

const name = z.string().refine(isName);
const answer = z.strictObject({
  call: name,
  decision: z.enum(["approve", "deny"]),
  args: z.record(z.string(), z.unknown()).optional(),
  reason: z.string().optional(),
  // Only this exact call in this chat, since a chat has nowhere to revoke a wider grant.
  remember: z.boolean().optional(),
});
const ACTION = z.discriminatedUnion("action", [
  z.object({ thread: name, action: z.literal("list"), after: name.optional() }),
  z.object({ thread: name, action: z.literal("decide"), request: name, fingerprint: name, answers: z.array(answer) }),
  z.object({ thread: name, action: z.literal("withdraw"), request: name }),
]);

export class RouteError extends Error {
  readonly status: number;
  readonly code: string;
  readonly details?: { call?: unknown; issues: Issue[] };

  constructor(status: number, code: string, message: string, details?: RouteError["details"]) {
    super(message);
    [this.status, this.code, this.details] = [status, code, details];
  }
}

export async function readAction(request: Request): Promise<ChatAction & { thread: string }> {
  // Another site's page cannot send this type with the user's cookies, unless the app's CORS settings invite it.
  const isJson = /^application\/json\s*(;|$)/i.test(request.headers.get("content-type") ?? "");
  if (request.method !== "POST" || !isJson) throw new RouteError(415, "invalid_input", "Send JSON with POST.");
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body ?? []) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new RouteError(413, "limit_exceeded", "That is too large to send.");
    chunks.push(chunk);
  }
  const parsed = ACTION.safeParse(await new Response(Buffer.concat(chunks)).json().catch(() => undefined));
  if (!parsed.success) throw new RouteError(400, "invalid_input", z.prettifyError(parsed.error));
  return parsed.data;
}

/** The inbox's own messages may quote a rule or name an approver. */
const WORDS: Partial<Record<ErrorCode, [status: number, message: string]>> = {
  not_found: [404, "This request is not yours to answer."],
  forbidden: [403, "This request is not yours to answer."],
  stale_fingerprint: [409, "This request has changed. Look at it again."],
  already_decided: [409, "This request has been answered already."],
  request_expired: [409, "This request has expired."],
  request_cancelled: [409, "This request was cancelled."],
  invalid_decision: [400, "That answer does not fit this request."],
  invalid_edit: [400, "That change is not allowed."],
  limit_exceeded: [413, "That is too large to send."],
};

/** Any other error is the app's to log, so it is thrown on. */
export function routeErrorFor(error: unknown): RouteError {
  if (error instanceof RouteError) return error;
  const words = error instanceof HoldpointError && WORDS[error.code];
  if (!words) throw error;
  const [status, message] = words;
  if (error.code !== "invalid_edit") return new RouteError(status, error.code, message);
  // An issue with one argument comes from its schema. One with the whole edit may come from the policy.
  const issues = ((error.details.issues ?? []) as Issue[]).map((issue) =>
    issue.path.length > 0 ? issue : { path: [], message },
  );
  return new RouteError(status, error.code, message, { call: error.details.call, issues });
}
