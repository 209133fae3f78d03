import { describeError, type ErrorCode, HoldpointError } from "../core/errors.js";
import { visible } from "../text/visible.js";

export const EXIT = { failed: 1, usage: 2, waiting: 75, unknown: 76, notRun: 77 } as const;

/** What to do about it here, where the error's own text cannot know. */
const HINTS: Partial<Record<ErrorCode, string>> = {
  unauthenticated: "A person signs in with: holdpoint login",
  already_decided: "See what is still open with: holdpoint list",
  request_expired: "The agent has to ask again.",
  request_cancelled: "The agent has to ask again.",
  stale_fingerprint: "Use: holdpoint show ID, then --fingerprint",
  not_unknown: "See the unknown calls with: holdpoint resolve",
};

/** Prints one line on standard error, with control characters escaped. */
export function printNotice(text: string): void {
  process.stderr.write(`holdpoint: ${visible(text.replaceAll("\n", " "))}\n`);
}

/** Prints an error in one line, and gives the exit code. */
export function reportFailure(error: unknown): number {
  if (error instanceof HoldpointError)
    printNotice([error.message, HINTS[error.code], `[${error.code}]`].filter(Boolean).join(" "));
  else printNotice(describeError(error));
  return EXIT.failed;
}
