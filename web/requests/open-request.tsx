import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Answering, approveLabel, describeSent, obstacleTo } from "../../src/card/answering.js";
import {
  afterSending,
  answerOf,
  type CallDraft,
  type Draft,
  denialOf,
  NO_DRAFT,
  withCallDraft,
  withUndoneEdits,
} from "../../src/card/draft.js";
import type { Edit } from "../../src/card/edit-check.js";
import { hasChanged } from "../../src/card/outcome.js";
import { toolsOf } from "../../src/card/words.js";
import type { ApprovalRequest } from "../../src/core/request.js";
import { isOpen } from "../../src/core/states.js";
import { api } from "../api/routes.js";
import { OriginView } from "../call/origin-view.js";
import { useEdits } from "../edit/use-edits.js";
import { queue } from "../state/lists.js";
import { go, isWide, route } from "../state/route.js";
import { useShortcuts } from "../state/shortcuts.js";
import { useAction } from "../state/use-action.js";
import { useArmed } from "../ui/button.js";
import { DetailPane } from "../ui/detail-pane.js";
import { Text } from "../ui/text.js";
import { Age, TimeLeft } from "../ui/time.js";
import { toast } from "../ui/toast.js";
import { CommentBox } from "./comment-box.js";
import { DecisionBar } from "./decision-bar.js";
import { draftFor, saveDraft } from "./drafts.js";
import { isEditable, OpenCall } from "./open-call.js";
import { remarkOn } from "./remarks.js";
import { useUnseen } from "./use-unseen.js";

interface Props {
  /** What is on screen, and so what a decision is about. */
  seen: ApprovalRequest;
  latest: ApprovalRequest;
  deleted: boolean;
  show: (request: ApprovalRequest) => void;
  reload: () => void;
}

function moveOn(id: string): void {
  const next = isWide() ? queue.neighbourOf(id) : undefined;
  if (route.value.id === id) go("requests", next, "replace");
  queue.remove(id);
}

export function OpenRequest({ seen, latest, deleted, show, reload }: Props): VNode {
  const { id, fingerprint } = seen;
  // Votes come and go under one fingerprint, and change nothing that a decision is about.
  const { calls } = isOpen(latest.status) && !hasChanged(seen, latest) ? latest : seen;
  const draft = draftFor(id);
  const draftOf = (call: string): CallDraft => draft.calls[call] ?? {};
  const save = (next: Draft): void => saveDraft(id, next, calls);
  const change = (call: string, part: CallDraft): void => save(withCallDraft(draftFor(id), call, part));
  useLayoutEffect(() => {
    // A request that is asked again always says why.
    if (seen.note && draft.sent) save(withUndoneEdits(draft, calls));
  }, [fingerprint]);

  const closed = deleted || !isOpen(latest.status);
  const version = `${fingerprint}:${calls.length}`;
  const scroller = useRef<HTMLElement | null>(null);
  const armed = useArmed(version);
  const notYetSeen = useUnseen(scroller, version);
  // Until it is armed nothing can be sent anyway, and a short card is seen by then.
  const unseen = armed ? notYetSeen : undefined;
  const action = useAction();
  const edits = useEdits(
    { ...seen, calls },
    (call) => (draftOf(call).denied ? undefined : draftOf(call).typed),
    !closed,
  );
  const editOf = (call: string): Edit => edits.get(call) as Edit;

  const answering = calls
    .filter((call) => call.you?.may !== "nothing")
    .map((call) => ({ call, edit: editOf(call.id), answer: answerOf(editOf(call.id), draftOf(call.id)) }));
  const obstacle = obstacleTo(answering, draft.reason);
  const stuck = closed || hasChanged(seen, latest) || action.busy || answering.length === 0;
  const words = { reason: draft.reason.trim() || undefined, comment: draft.comment.trim() || undefined };

  const decide = (given: Answering[]): void =>
    action.run(async () => {
      const answers = given.map(({ answer }) => answer);
      const after = await api.decide(id, { fingerprint, answers, ...words }).finally(reload);
      save(afterSending(draft, answers));
      toast(...describeSent(given, after));
      if (isOpen(after.status) && after.calls.some((call) => call.you?.may !== "nothing")) show(after);
      else moveOn(id);
    });
  const abort = (): void =>
    action.run(async () => {
      await api.abort(id, words).finally(reload);
      save(NO_DRAFT);
      toast("Aborted the round.");
      moveOn(id);
    });

  useShortcuts({
    e: () => {
      const first = calls.find((call) => isEditable(call) && !draftOf(call.id).denied);
      if (!first || closed) return;
      if (!draftOf(first.id).typed) change(first.id, { typed: {} });
      else scroller.current?.querySelector<HTMLElement>(".field :is(textarea, input, select)")?.focus();
    },
  });

  const bar = (
    <DecisionBar
      remark={remarkOn({ seen, latest, deleted, answering, action, obstacle, unseen, show })}
      reason={draft.reason}
      onReason={(reason) => save({ ...draft, reason })}
      mixed={new Set(answering.map(({ answer }) => answer.decision)).size > 1}
      armed={armed}
      reveal={unseen?.reveal}
      closed={closed}
      approve={{
        label: approveLabel(answering),
        off: stuck || obstacle !== undefined || Boolean(unseen),
        run: () => decide(answering),
      }}
      deny={{
        label: answering.length > 1 ? "Deny all" : "Deny",
        off: stuck,
        run: () =>
          decide(answering.map((each) => ({ ...each, answer: denialOf(each.call.id, draftOf(each.call.id)) }))),
      }}
      abort={{ off: stuck, run: abort }}
    />
  );
  const aside = (
    <span class="when">
      {latest.expiresAt && !closed && <TimeLeft until={latest.expiresAt} />}
      <Age at={seen.createdAt} phrase />
    </span>
  );
  return (
    <DetailPane title={<Text>{toolsOf(calls)}</Text>} aside={aside} bar={bar} scroller={scroller}>
      {seen.note && (
        <p class="remark warn">
          <Text>{seen.note}</Text>
        </p>
      )}
      <OriginView origin={seen} />
      {calls.map((call, index) => (
        <OpenCall
          key={version + call.id}
          request={seen}
          call={call}
          number={calls.length > 1 ? index + 1 : undefined}
          draft={draftOf(call.id)}
          edit={editOf(call.id)}
          outcome={isOpen(latest.status) ? undefined : latest.calls.find((each) => each.id === call.id)}
          frozen={closed || action.busy}
          onChange={(part) => change(call.id, part)}
        />
      ))}
      <CommentBox
        value={draft.comment}
        frozen={closed || action.busy}
        onInput={(comment) => save({ ...draft, comment })}
      />
    </DetailPane>
  );
}
