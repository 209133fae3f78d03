import { type Signal, signal } from "@preact/signals";
import type { Answer, RememberOptions } from "../../src/core/inbox.js";
import type { CallCard } from "../../src/core/request.js";
import type { Typed } from "../edit/fields.js";
import type { Edit } from "../edit/use-edits.js";

export interface Wish {
  /** Absent: this exact call. */
  pattern?: string;
  scope: "thread" | "owner";
  /** Empty: until it is revoked. */
  expiresIn: string;
}

export interface CallDraft {
  denied?: boolean;
  reason?: string;
  /** Present while the editor is open. */
  typed?: Typed;
  wish?: Wish;
}

interface Draft {
  reason: string;
  calls: Record<string, CallDraft>;
}

// Outside the views, so that what was typed outlives a look at another card and a new sign-in.
const drafts = new Map<string, Signal<Draft>>();

/** What has been typed and chosen for a request, or for a call to resolve. */
export function draftFor(id: string): Signal<Draft> {
  const draft = drafts.get(id) ?? signal({ reason: "", calls: {} });
  drafts.set(id, draft);
  return draft;
}

export function clearDraft(id: string): void {
  draftFor(id).value = { reason: "", calls: {} };
  drafts.delete(id);
}

export function hasDraft(id: string): boolean {
  const { reason = "", calls = {} } = drafts.get(id)?.value ?? {};
  return reason !== "" || Object.values(calls).some((call) => call.denied || call.typed || call.wish);
}

/** An edit may take a chosen pattern off the card. The exact call, which is narrower, is then what is shown and kept. */
export function patternOf({ pattern }: Wish, { remember }: CallCard): string | undefined {
  return remember.patterns.find((each) => each === pattern);
}

function rememberOf(wish: Wish | undefined, card: CallCard): RememberOptions | undefined {
  if (!wish || !card.remember.exact) return undefined;
  const pattern = patternOf(wish, card);
  return { match: pattern ? "pattern" : "exact", pattern, scope: wish.scope, expiresIn: wish.expiresIn || undefined };
}

export function answerOf({ reason, wish }: CallDraft, { card, args }: Edit, denied: boolean): Answer {
  if (denied) return { call: card.id, decision: "deny", reason: reason?.trim() || undefined };
  return { call: card.id, decision: "approve", args, remember: rememberOf(wish, card) };
}
