import { clip } from "./visible.js";

/** Stable, and the same in the library, over HTTP and in the CLI. */
export type ErrorCode =
  | "invalid_input"
  | "invalid_tool"
  | "invalid_policy"
  | "invalid_decision"
  | "invalid_edit"
  | "limit_exceeded"
  | "unknown_tool"
  | "not_found"
  | "unauthenticated"
  | "forbidden"
  | "too_many_attempts"
  | "too_many_requests"
  | "already_exists"
  | "round_conflict"
  | "run_cancelled"
  | "already_decided"
  | "stale_fingerprint"
  | "request_expired"
  | "request_cancelled"
  | "not_unknown"
  | "store_unavailable"
  | "store_corrupt"
  | "store_too_new"
  | "internal_error"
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
