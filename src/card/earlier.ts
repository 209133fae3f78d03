import type { EarlierCall } from "../core/request.js";
import type { CallStatus } from "../core/states.js";
import { formatDuration } from "../text/duration.js";
import type { Statement } from "./words.js";

const ENDED: Partial<Record<CallStatus, string>> = {
  succeeded: "ran",
  failed: "failed",
  denied: "was denied",
  blocked: "was blocked",
  expired: "expired",
  cancelled: "was cancelled",
};
const UNDER_WAY: Partial<Record<CallStatus, string>> = {
  ready: "is about to run",
  running: "is running",
  released: "may have run",
  unknown: "may have run",
};

/** It warns unless the earlier call is known to have had no effect, since approving may then do the thing twice. */
export function describeEarlier({ status, createdAt, edited }: EarlierCall, now = Date.now()): Statement {
  const age = now - Date.parse(createdAt);
  const when = age < 60_000 ? "just now" : `${formatDuration(age)} ago`;
  const how = ENDED[status] ?? UNDER_WAY[status] ?? "is still waiting";
  return {
    tone: status !== "succeeded" && ENDED[status] ? "plain" : "warn",
    text: `The same call was made ${when}, and ${how}${edited ? " after an edit" : ""}.`,
  };
}
