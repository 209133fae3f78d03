import { clip } from "../text/visible.js";

/** Stable, and the same in the library, over HTTP and in the CLI. */
export type ErrorCode =
  /** An option or argument of Holdpoint's own is wrong. */
  | "invalid_input"
  /** A tool's definition or schema is wrong. */
  | "invalid_tool"
  /** The policy is wrong. The message has the file and line. */
  | "invalid_policy"
  /** The decision is malformed, or does not answer each call once. */
  | "invalid_decision"
  /** The schema or the policy refuses the edit. `details.issues` has a `path` and `message` for each fault. */
  | "invalid_edit"
  /** `details.limit` names the limit. */
  | "limit_exceeded"
  /** A stored round needs a tool that this gate lacks. */
  | "unknown_tool"
  /** There is no such request, round, call or grant, or it is somebody else's. */
  | "not_found"
  /** The server knows no such key, sign-in or password. */
  | "unauthenticated"
  /** It is not this caller's to do, or the HTTP request's origin or host is wrong. */
  | "forbidden"
  /** Too many wrong passwords. `details.retryAfterMs` says how long to wait. */
  | "too_many_attempts"
  /** A key or person is at a limit. Nothing was done: try again after `details.retryAfterMs`. */
  | "too_many_requests"
  /** A user or a key has that name. */
  | "already_exists"
  /** The key names a round with other calls, or a pruned one. Or an erasure met a running or unknown call. */
  | "round_conflict"
  /** The run or round was stopped. */
  | "run_cancelled"
  /** Another decision won. `details` has `by`, `status` and `answers`. */
  | "already_decided"
  /** The request has changed since it was shown. */
  | "stale_fingerprint"
  /** The request's deadline passed before it was answered. */
  | "request_expired"
  /** The request was withdrawn before it was answered. */
  | "request_cancelled"
  /** The call has no unknown outcome to resolve. */
  | "not_unknown"
  /** The store is out of reach, full or locked. The last write may have been kept. */
  | "store_unavailable"
  /** The file or schema is damaged, or is not a Holdpoint store. It is left as it was. */
  | "store_corrupt"
  /** A newer Holdpoint wrote the store. */
  | "store_too_new"
  /** The server failed. Its log says where. */
  | "internal_error"
  /** The gate has been closed. */
  | "closed";

/** Every error that Holdpoint raises. Branch on `code`; the message is for people. */
export class HoldpointError extends Error {
  override readonly name = "HoldpointError";
  readonly code: ErrorCode;
  /** Plain data about the cause, such as the outcome that another decision already gave. */
  readonly details: Readonly<Record<string, unknown>>;

  constructor(code: ErrorCode, message: string, options: { details?: Record<string, unknown>; cause?: unknown } = {}) {
    super(message, "cause" in options ? { cause: options.cause } : undefined);
    this.code = code;
    this.details = options.details ?? {};
  }
}

/** Thrown by a tool that cannot tell whether its effect happened. The call ends `unknown`, not `failed`. */
export class OutcomeUnknown extends Error {
  override readonly name = "OutcomeUnknown";
}

export function notFound(what: string, id: unknown): HoldpointError {
  return new HoldpointError("not_found", `There is no ${what} ${clip(String(id), 80)}.`);
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is HoldpointError {
  return error instanceof HoldpointError && codes.includes(error.code);
}

/** The text of anything that was thrown. */
export function describeError(error: unknown): string {
  try {
    const { message, name } = Object(error) as { message?: unknown; name?: unknown };
    if (typeof message === "string") return message || String(name);
    return typeof error === "object" ? JSON.stringify(error) : String(error);
  } catch {
    return "an error that cannot be printed";
  }
}
