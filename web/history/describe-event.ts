import type { Tone } from "../../src/card/words.js";
import { CAUSE_WORDS, STATUS_WORDS } from "../../src/card/words.js";
import type { AuditEvent } from "../../src/core/events.js";

interface Step {
  text: string;
  tone: Tone;
  /** A person's reason, a rule's, or an error's text. */
  quote?: string;
}

const FINDINGS = { happened: "it happened", absent: "it did not happen", unsure: "it cannot tell" };

/** The events of a call's round that are about that call. */
export function eventsOfCall(events: AuditEvent[], call: string): AuditEvent[] {
  const own = events.filter((event) => "call" in event && event.call === call);
  const requests = new Set(own.map((event) => "request" in event && event.request));
  return events.filter((event, index) => {
    if (event.type === "request.voted" && event.approved.includes(call)) return true;
    if ("comment" in event && event.comment) return requests.has(event.request);
    if (event.type === "request.deferred" || event.type === "request.reviewed") return requests.has(event.request);
    if (event.type === "request.reminded" || event.type === "request.escalated") return requests.has(event.request);
    if (event.type === "round.paused" || event.type === "round.unpaused") return true;
    if (event.type !== "grant.created") return "call" in event && event.call === call;
    // A grant is recorded right after the approval that it was made from.
    const approval = events.findLast((each, at) => at < index && each.type !== "grant.created");
    return approval !== undefined && own.includes(approval);
  });
}

/** Why a call that may run has not started, given its events. */
export function describeDelay(events: AuditEvent[]): string {
  const hasStarted = events.some(({ type }) => type === "call.running");
  const isPaused = events.findLast(({ type }) => /^round\.(un)?paused$/.test(type))?.type === "round.paused";
  const state = hasStarted ? "It is to run again, after an earlier attempt." : "It may run, and has not yet.";
  return `${state} It waits for ${isPaused ? "a pause to end" : "its agent to come back for it"}.`;
}

function describeReady({ by, grant, rule, reason }: AuditEvent<"call.ready">, before?: AuditEvent): Step {
  if (before?.type === "call.unknown" || before?.type === "call.running" || before?.type === "call.verified") {
    return { text: by ? `Sent to run again by ${by}` : "To be tried again", tone: "warn", quote: reason };
  }
  if (by) return { text: `Approved by ${by}`, tone: "good" };
  if (grant) return { text: "Allowed by a grant", tone: "good" };
  return { text: rule ? `Allowed by ${rule}` : "Free to run", tone: "good" };
}

export function describeEvent(event: AuditEvent, call: string, before?: AuditEvent): Step {
  const plain = (text: string, quote?: string): Step => ({ text, tone: "plain", quote });
  switch (event.type) {
    case "call.submitted":
      return plain(`Called by ${event.agents.join(" › ") || `an agent of ${event.owner}`}`);
    case "call.reviewing":
      return plain("Sent to the automatic approvers");
    case "request.deferred":
      return plain(`Passed on by ${event.by}`, event.reason);
    case "request.reviewed":
      return event.verdict === "approve"
        ? plain(`Reviewed by ${event.model}`)
        : plain(`Passed on by the reviewer (${event.cause})`, event.reason);
    case "call.waiting":
      return { text: `Held for a person${event.rule ? ` (${event.rule})` : ""}`, tone: "warn", quote: event.reason };
    case "request.reminded":
      return plain("People were reminded");
    case "request.escalated":
      return { text: `Escalated to ${event.to.join(", ")}`, tone: "warn" };
    case "round.paused":
      return { text: `Its round was paused by ${event.by}`, tone: "warn", quote: event.reason };
    case "round.unpaused":
      return plain("The pause ended");
    case "call.held":
      return plain("Allowed, but held until the rest of its round is answered");
    case "call.edited":
      return plain(`Edited by ${event.by}`);
    case "call.edit_refused":
      return { text: "The edit was undone", tone: "warn", quote: event.reason };
    case "request.voted":
      if (!event.approved.includes(call)) return plain(`Comment by ${event.by}`, event.comment);
      return { text: `Approved by ${event.by}, with others still needed`, tone: "good", quote: event.comment };
    case "request.decided":
    case "request.aborted":
      return plain(`Comment by ${event.by}`, event.comment);
    case "grant.created":
      return plain(`Always allowed by ${event.by}, for this ${event.scope}`, event.label);
    case "call.ready":
      return describeReady(event, before);
    case "call.running":
      return plain((event.attempt ?? 1) > 1 ? `Started, attempt ${event.attempt}` : "Started");
    case "call.released":
      return plain(CAUSE_WORDS.released);
    case "call.answered":
      return plain(`Answered ${event.answer} in the agent’s own prompt`);
    case "call.verified":
      return plain(`The tool checked: ${FINDINGS[event.finding]}`);
    case "call.late_result":
      return plain(`Attempt ${event.attempt} reported late: ${CAUSE_WORDS[event.cause].toLowerCase()}`);
    case "call.succeeded":
    case "call.failed":
    case "call.unknown":
    case "call.denied":
    case "call.blocked":
    case "call.expired":
    case "call.cancelled": {
      const [word, tone] = STATUS_WORDS[event.type.slice("call.".length) as keyof typeof STATUS_WORDS];
      const by = event.by ? ` by ${event.by}` : event.cause === "policy" && event.rule ? ` (${event.rule})` : "";
      return { text: (event.cause ? CAUSE_WORDS[event.cause] : word) + by, tone, quote: event.reason };
    }
    default:
      return plain(event.type);
  }
}
