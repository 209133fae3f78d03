import { STATUS_CODES } from "node:http";
import { type ErrorCode, HoldpointError } from "../core/errors.js";

export const STATUS_OF: Record<ErrorCode, number> = {
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  already_decided: 409,
  already_exists: 409,
  stale_fingerprint: 409,
  request_expired: 409,
  request_cancelled: 409,
  round_conflict: 409,
  run_cancelled: 409,
  not_unknown: 409,
  limit_exceeded: 413,
  invalid_input: 422,
  invalid_tool: 422,
  invalid_policy: 422,
  invalid_decision: 422,
  invalid_edit: 422,
  unknown_tool: 422,
  too_many_attempts: 429,
  too_many_requests: 429,
  internal_error: 500,
  store_unavailable: 503,
  store_corrupt: 503,
  store_too_new: 503,
  closed: 503,
};

/** What the caller may be told. A store's own errors name its path or host, which is for the log. */
function forCaller(error: unknown): HoldpointError {
  if (!(error instanceof HoldpointError))
    return new HoldpointError("internal_error", "The server failed. See its log.");
  if (error.code === "closed") return new HoldpointError("store_unavailable", "The server is stopping.");
  if (STATUS_OF[error.code] !== 503) return error;
  return new HoldpointError(error.code, "The server cannot use its store. See its log.");
}

/** An error as RFC 9457 has it, with the library's `code` and `details`. */
export function problem(error: unknown, given: { status?: number; headers?: Record<string, string> } = {}): Response {
  const { code, message, details } = forCaller(error);
  const { status = STATUS_OF[code] } = given;
  const headers: Record<string, string> = { "content-type": "application/problem+json", ...given.headers };
  if (status === 401) headers["www-authenticate"] = "Bearer";
  if (status === 429 || status === 503) {
    headers["retry-after"] = String(Math.ceil(Number(details.retryAfterMs ?? 1000) / 1000));
  }
  const body = { type: "about:blank", title: STATUS_CODES[status], status, code, detail: message, details };
  return new Response(JSON.stringify(body), { status, headers });
}
