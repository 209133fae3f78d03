// Renders a chat's card. The logic of its form and its buttons is in ../card, which the web inbox uses too.
import { type ReactNode, useEffect, useRef, useState } from "react";
import { approveLabel, obstacleTo } from "../card/answering.js";
import { CHAT_WORDS, type ChatCall, describeWait } from "../card/chat.js";
import { answerOf, type CallDraft, NO_DRAFT, withCallDraft } from "../card/draft.js";
import { type Edit, editOf, failedTrial, type Trial } from "../card/edit-check.js";
import type { Statement } from "../card/words.js";
import { sameJson } from "../core/json.js";
import { visible } from "../text/visible.js";
import { CallView, inputOf, Remark } from "./call-view.js";
import type { ChatApproval } from "./use-approvals.js";

export interface ApprovalCardProps {
  /** Without one, nothing is drawn. */
  approval: ChatApproval | undefined;
  /** Added to `holdpoint-card`. */
  className?: string;
  /** By tool, a heading in place of its name. */
  titles?: Record<string, string>;
}

type Failure = Error & { code: string; details?: { call?: string } };

/** A click that was aimed at the card as it was must not approve what has taken its place. */
const ARMING_MS = 600;

/** The server checks an edit when it is sent, so one that it has not refused is taken as it was typed. */
function editFor(call: ChatCall, { typed, denied }: CallDraft, refused: Trial | undefined): Edit {
  const { args = call.args } = editOf(call, denied ? undefined : typed);
  const trial = refused && sameJson(refused.args, args) ? refused : { args, card: { ...call, args } };
  return editOf(call, denied ? undefined : typed, trial);
}

function statusOf(approval: ChatApproval): Statement {
  const { state, calls, reopened } = approval;
  if (state === "asking")
    return { tone: "warn", text: reopened ? "This needs your approval again." : "This needs your approval." };
  if (state === "waiting") return { tone: "warn", text: describeWait(approval) };
  const endings = [...new Set(calls.map(({ status }) => CHAT_WORDS[status]))];
  return endings.length === 1 && endings[0] ? endings[0] : { tone: "plain", text: "Answered." };
}

interface BodyProps extends Pick<ApprovalCardProps, "titles"> {
  approval: ChatApproval;
  /** It has replaced another version of the request on the screen. */
  changed: boolean;
  onAnswered: () => void;
}

function Body({ approval, titles, changed, onAnswered }: BodyProps): ReactNode {
  const { state, calls } = approval;
  const [draft, setDraft] = useState(NO_DRAFT);
  const [refused, setRefused] = useState<Record<string, Trial>>({});
  const [failure, setFailure] = useState<string>();
  const [busy, setBusy] = useState(changed);
  useEffect(() => {
    const timer = changed ? setTimeout(setBusy, ARMING_MS, false) : undefined;
    return () => clearTimeout(timer);
  }, [changed]);

  const isAsking = state === "asking";
  const answering = calls
    .filter(({ you }) => isAsking && you && you.may !== "nothing")
    .map((call) => {
      const edit = editFor(call, draft.calls[call.id] ?? {}, refused[call.id]);
      return { call, edit, answer: answerOf(edit, draft.calls[call.id]) };
    });
  const obstacle = obstacleTo(answering, draft.reason, "Clear the reason to approve.");
  const reason = draft.reason.trim() || undefined;

  function attempt(action: () => Promise<void>): void {
    if (busy) return;
    setBusy(true);
    setFailure(undefined);
    const fail = (error: Failure): void => {
      const { call, edit } = answering.find(({ call }) => call.id === error.details?.call) ?? {};
      if (call && edit?.args) setRefused({ ...refused, [call.id]: failedTrial(edit.args, error) });
      else setFailure(error.message);
    };
    void action()
      .then(onAnswered, fail)
      .finally(() => setBusy(false));
  }
  const approve = (): Promise<void> =>
    approval.decide(answering.map(({ answer }) => ({ ...answer, reason, remember: answer.remember && true })));
  const deny = (): Promise<void> =>
    approval.decide(answering.map(({ call }) => ({ call: call.id, decision: "deny", reason })));
  // `aria-disabled` keeps the focus on a button, which `disabled` would drop.
  const button = (kind: string, label: string, action: () => Promise<void>, off = false): ReactNode => (
    <button type="button" className={kind} aria-disabled={busy || off} onClick={() => off || attempt(action)}>
      {label}
    </button>
  );

  return (
    <>
      {changed && isAsking && <Remark tone="warn" text="This request has changed. Look at it again." />}
      {calls.map((call) => (
        <CallView
          key={call.id}
          call={call}
          title={titles && Object.hasOwn(titles, call.tool) ? titles[call.tool] : undefined}
          isOneOfMany={calls.length > 1}
          edit={answering.find((each) => each.call === call)?.edit}
          draft={draft.calls[call.id] ?? {}}
          onChange={(change) => setDraft(withCallDraft(draft, call.id, change))}
        />
      ))}
      {isAsking && (
        <label className="holdpoint-field">
          <span>Reason, if you deny it</span>
          <input value={draft.reason} onChange={(event) => setDraft({ ...draft, reason: inputOf(event).value })} />
        </label>
      )}
      {isAsking && obstacle && <Remark tone="plain" text={obstacle} />}
      {failure && <Remark tone="bad" text={failure} role="alert" />}
      {state !== "closed" && (
        <div className="holdpoint-actions">
          {isAsking && button("holdpoint-approve", approveLabel(answering), approve, obstacle !== undefined)}
          {isAsking && button("holdpoint-deny", answering.length > 1 ? "Deny all" : "Deny", deny)}
          {!isAsking && button("holdpoint-withdraw", "Cancel request", approval.withdraw)}
        </div>
      )}
    </>
  );
}

function Card({ approval, className, titles }: ApprovalCardProps & { approval: ChatApproval }): ReactNode {
  const { state, fingerprint, calls } = approval;
  const [first] = useState(fingerprint);
  // It stays set, since an edit that is undone brings the first fingerprint back.
  const [changed, setChanged] = useState(false);
  if (fingerprint !== first && !changed) setChanged(true);
  const card = useRef<HTMLElement & { focus(options: { preventScroll: boolean }): void }>(null);
  const { tone, text } = statusOf(approval);
  return (
    <article
      ref={card}
      tabIndex={-1}
      className={`holdpoint-card ${className ?? ""}`.trim()}
      data-state={state}
      aria-label={`Approval: ${visible(calls.map(({ tool }) => tool).join(", "))}`}
    >
      <Remark tone={tone} text={text} role="status" />
      <Body
        key={fingerprint}
        approval={approval}
        titles={titles}
        changed={changed || fingerprint !== first}
        // The button that had the focus is gone.
        onAnswered={() => card.current?.focus({ preventScroll: true })}
      />
    </article>
  );
}

/** One request in a chat: its calls, how it stands, and the user's means of answering. `holdpoint/react.css` styles it. */
export function ApprovalCard({ approval, ...rest }: ApprovalCardProps): ReactNode {
  return approval ? <Card key={approval.id} approval={approval} {...rest} /> : null;
}
