import type { AuditEvent, Grounds } from "../core/events.js";
import { shortId } from "../core/ids.js";
import { clip } from "../text/visible.js";
import { describeChange } from "../wording/access.js";
import { describeScope } from "../wording/pauses.js";
import { counted } from "./print.js";

function json(value: unknown): string {
  return clip(JSON.stringify(value), 300);
}

function withReason(text: string, reason: string | undefined): string {
  return reason ? `${text}: ${clip(reason, 300)}` : text;
}

function describeMove(move: string, { by, rule, grant, cause, reason, attempt }: Grounds): string {
  const notes = [
    cause && !["returned", "threw", "refused", "policy"].includes(cause) && cause.replaceAll("_", " "),
    by && `${move === "ready" || move === "running" ? "approved by" : "by"} ${by}`,
    grant ? `grant ${shortId(grant)}` : rule,
    attempt !== undefined && attempt > 1 && `attempt ${attempt}`,
  ].filter(Boolean);
  return withReason(notes.length > 0 ? `${move} (${notes.join("; ")})` : move, reason);
}

function withComment(text: string, { comment }: { comment?: string }): string {
  return comment ? `${text}. Comment: ${comment}` : text;
}

function describeTally({ approved, denied }: { approved: string[]; denied: string[] }): string {
  if (approved.length > 0 && denied.length > 0)
    return `approved ${approved.length} and denied ${denied.length} calls of`;
  if (approved.length + denied.length === 0) return "edited";
  return denied.length > 0 ? "denied" : "approved";
}

function describeRequestEvent(event: Extract<AuditEvent, { type: `request.${string}` }>): string {
  const request = `request ${shortId(event.request)}`;
  switch (event.type) {
    case "request.reviewing":
      return `${request} went to the automatic approvers`;
    case "request.deferred":
      return withReason(`${event.by} deferred ${request}`, event.reason);
    case "request.review_started":
      return `the reviewer asked ${event.model} about ${request}`;
    case "request.reviewed": {
      const { inputTokens = "?", outputTokens = "?" } = event.usage ?? {};
      const used = event.usage ? `, using ${inputTokens} + ${outputTokens} tokens` : "";
      if (event.verdict === "approve") return `the reviewer found ${request} in order${used}`;
      return withReason(`the reviewer deferred ${request} (${event.cause})${used}`, event.reason);
    }
    case "request.waiting":
      return withReason(`${request} ${event.repeated ? "still waits" : "waits"} for a person`, event.note);
    case "request.reminded":
      return `people were reminded of ${request}`;
    case "request.escalated":
      return `${request} was escalated to ${event.to.join(", ")} (${event.rule})`;
    case "request.voted":
      return withComment(`${event.by} ${describeTally(event)} ${request}, which waits for others`, event);
    case "request.decided":
      return withComment(`${event.by} ${describeTally(event)} ${request}`, event);
    case "request.aborted":
      return withComment(withReason(`${event.by} aborted ${request}`, event.reason), event);
    case "request.expired":
      return `${request} expired unanswered`;
    case "request.cancelled":
      return `${request} was cancelled`;
  }
}

function describeCallEvent(event: Extract<AuditEvent, { type: `call.${string}` }>): string {
  const { tool } = event;
  switch (event.type) {
    case "call.submitted": {
      const caller = event.agents.length > 0 ? `${event.agents.join(" > ")}, for ${event.owner},` : event.owner;
      return `${caller} called ${tool} ${event.args ? json(event.args) : "(arguments not parsed)"}`;
    }
    case "call.edited":
      return `${event.by} edited ${tool} from ${json(event.before)} to ${json(event.after)}${event.secrets ? `, changing the secret ${event.secrets.join(", ")}` : ""}`;
    case "call.edit_refused":
      return withReason(`the edit of ${tool} was undone`, event.reason);
    case "call.answered":
      return `${tool} was answered ${event.answer} in the agent's own prompt (${event.by})`;
    case "call.verified":
      return `${tool} was checked: ${event.finding}`;
    case "call.late_result":
      return `attempt ${event.attempt} at ${tool} reported late: it ${event.cause}`;
    default:
      return `${tool} ${describeMove(event.type.slice("call.".length), event)}`;
  }
}

function erasedBy({ erasure, rounds, events }: AuditEvent<"store.pruned" | "owner.erased">): string {
  return `${counted(rounds, "round")} and ${counted(events, "event")} (erasure ${erasure})`;
}

/** An event as a sentence. Long values are cut, and the caller escapes control characters. */
export function describeEvent(event: AuditEvent): string {
  switch (event.type) {
    case "round.stopped":
      return `the round was stopped (${event.cause.replaceAll("_", " ")})`;
    case "round.paused":
      return withReason(`the round waits for the pause by ${event.by}`, event.reason);
    case "round.unpaused":
      return "the round's pause is over";
    case "pause.started":
      return withReason(
        `${event.by} paused ${describeScope({ agent: event.agent, owner: event.owner || undefined })}`,
        event.reason,
      );
    case "pause.ended":
      return `${event.by} unpaused ${describeScope({ agent: event.agent, owner: event.owner || undefined })}`;
    case "budget.reset":
      return withReason(
        `${event.by} reset total ${shortId(event.total)} of the budget "${event.budget}" from ${event.used}`,
        event.reason,
      );
    case "grant.created":
      return `${event.by} always allowed ${event.tool} ${clip(event.label, 300)} for this ${event.scope} (grant ${shortId(event.grant)})`;
    case "grant.revoked":
      return `grant ${shortId(event.grant)} for ${event.tool} was revoked${event.by ? ` by ${event.by}` : ""}`;
    case "run.cancelled":
      return withReason(`run ${event.run} was cancelled`, event.reason);
    case "thread.deleted":
      return `${event.owner}'s thread ${event.thread} was deleted`;
    case "policy.changed":
      return `the policy of ${event.source} changed from ${event.previous} to ${event.policy}`;
    case "access.changed": {
      const { deed, fields } = describeChange(event);
      return withReason(`${event.by} ${deed}`, fields.join("; "));
    }
    case "store.pruned":
      return `${event.by} pruned ${erasedBy(event)} from before ${event.before}`;
    case "owner.erased":
      return `${event.by ?? "a program"} erased an owner's ${erasedBy(event)}`;
    case "events.erased":
      return `erasure ${event.erasure} took ${counted(event.events, "event")} off the trail`;
    default:
      return "call" in event ? describeCallEvent(event) : describeRequestEvent(event);
  }
}
