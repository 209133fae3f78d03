// What a person has typed and chosen on a card, and the answers that result from it.
import type { Answer, RememberOptions } from "../core/inbox.js";
import type { CallCard } from "../core/request.js";
import type { Edit } from "./edit-check.js";
import { type Typed, withoutSecrets } from "./fields.js";

/** What was chosen under "Always allow". */
export interface RememberChoice {
  /** Absent: this exact call. */
  pattern?: string;
  scope: "thread" | "owner";
  /** Empty: until it is revoked. */
  expiresIn: string;
}

export interface CallDraft {
  denied?: boolean;
  /** It is on screen, and counts, only while `denied` is set. */
  reason?: string;
  /** Present while the editor is open. */
  typed?: Typed;
  remember?: RememberChoice;
}

export interface Draft {
  /** For every denial that has none of its own. The model is told it. */
  reason: string;
  /** For the audit trail. The model is not told it. */
  comment: string;
  calls: Record<string, CallDraft>;
  /** By call, the edits that were sent. A tool may still refuse one, which reopens the request. */
  sent?: Record<string, Typed>;
}

export const NO_DRAFT: Draft = { reason: "", comment: "", calls: {} };

export function hasTyping({ reason, comment, calls }: Draft): boolean {
  return (
    reason !== "" || comment !== "" || Object.values(calls).some((call) => call.denied || call.typed || call.remember)
  );
}

export function withCallDraft(draft: Draft, call: string, change: CallDraft): Draft {
  return { ...draft, calls: { ...draft.calls, [call]: { ...draft.calls[call], ...change } } };
}

/** What is kept once these answers have been accepted. */
export function afterSending(draft: Draft, answers: Answer[]): Draft {
  const sent = answers.flatMap(({ call, args }) => (args ? [[call, draft.calls[call]?.typed ?? {}] as const] : []));
  return sent.length > 0 ? { ...NO_DRAFT, sent: Object.fromEntries(sent) } : NO_DRAFT;
}

/** Puts a sent edit back in its form if its call waits again without it. The same draft if there is none. */
export function withUndoneEdits(draft: Draft, waiting: CallCard[]): Draft {
  return waiting.reduce((current, { id, edit }) => {
    const { [id]: typed, ...sent } = current.sent ?? {};
    return typed && !edit ? { ...withCallDraft(current, id, { typed }), sent } : current;
  }, draft);
}

function mapByCall<Value>(
  values: Record<string, Value>,
  change: (value: Value, call: string) => Value,
): Record<string, Value> {
  return Object.fromEntries(Object.entries(values).map(([call, value]) => [call, change(value, call)]));
}

/** The draft as it may be written to a browser's storage. */
export function storable(draft: Draft, calls: Pick<CallCard, "id" | "secrets">[]): Draft {
  const safe = (typed: Typed, id: string): Typed => {
    const call = calls.find((each) => each.id === id);
    return call ? withoutSecrets(typed, call.secrets) : {};
  };
  return {
    ...draft,
    calls: mapByCall(draft.calls, (call, id) => ({ ...call, typed: call.typed && safe(call.typed, id) })),
    sent: draft.sent && mapByCall(draft.sent, safe),
  };
}

/** An edit may take a chosen pattern off the card. The exact call, which is narrower, is then what is shown and kept. */
export function patternOf({ pattern }: RememberChoice, card: CallCard): string | undefined {
  return card.remember.patterns.find((each) => each === pattern);
}

function rememberOf(choice: RememberChoice | undefined, card: CallCard): RememberOptions | undefined {
  if (!choice || !card.remember.exact) return undefined;
  const pattern = patternOf(choice, card);
  return {
    match: pattern ? "pattern" : "exact",
    pattern,
    scope: choice.scope,
    expiresIn: choice.expiresIn || undefined,
  };
}

export function denialOf(call: string, { denied, reason }: CallDraft = {}): Answer {
  return { call, decision: "deny", reason: (denied && reason?.trim()) || undefined };
}

export function answerOf({ state, card, args }: Edit, draft: CallDraft = {}): Answer {
  if (draft.denied) return denialOf(card.id, draft);
  return {
    call: card.id,
    decision: "approve",
    args: state === "accepted" ? args : undefined,
    remember: rememberOf(draft.remember, card),
  };
}
