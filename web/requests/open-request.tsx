import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Answer } from "../../src/core/inbox.js";
import type { ApprovalRequest } from "../../src/core/request.js";
import { isOpen } from "../../src/core/states.js";
import { api } from "../api/routes.js";
import { OriginView } from "../call/origin-view.js";
import { toolsOf } from "../call/words.js";
import { type Edit, useEdits } from "../edit/use-edits.js";
import { queue } from "../state/lists.js";
import { go, isWide, route } from "../state/route.js";
import { useShortcuts } from "../state/shortcuts.js";
import { useAction } from "../state/use-action.js";
import { useArmed } from "../ui/button.js";
import { DetailPane } from "../ui/detail-pane.js";
import { Text } from "../ui/text.js";
import { Age, TimeLeft } from "../ui/time.js";
import { toast } from "../ui/toast.js";
import { DecisionBar } from "./decision-bar.js";
import { answerOf, type CallDraft, clearDraft, draftFor } from "./draft.js";
import { isEditable, OpenCall } from "./open-call.js";
import { approveLabel, obstacleTo, remarkOn } from "./remarks.js";
import { describeTally, hasChanged } from "./standing.js";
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
  const draftOf = (call: string): CallDraft => draft.value.calls[call] ?? {};
  const change = (call: string, part: CallDraft): void => {
    draft.value = { ...draft.value, calls: { ...draft.value.calls, [call]: { ...draftOf(call), ...part } } };
  };
  const version = `${fingerprint}:${calls.length}`;
  const scroller = useRef<HTMLElement | null>(null);
  const armed = useArmed(version);
  const notYetSeen = useUnseen(scroller, version);
  // Until it is armed nothing can be sent anyway, and a short card is seen by then.
  const unseen = armed ? notYetSeen : undefined;
  const action = useAction();
  const edits = useEdits({ ...seen, calls }, (call) => (draftOf(call).denied ? undefined : draftOf(call).typed));
  const editOf = (call: string): Edit => edits.get(call) as Edit;

  const closed = deleted || !isOpen(latest.status);
  const mine = calls.filter((call) => call.you?.may !== "nothing");
  const answers = mine.map(({ id }) => answerOf(draftOf(id), editOf(id), Boolean(draftOf(id).denied)));
  const obstacle = obstacleTo(answers, calls, edits, draft.value.reason);
  const stuck = closed || hasChanged(seen, latest) || action.busy || mine.length === 0;
  const reason = draft.value.reason.trim() || undefined;

  const send = (job: () => Promise<[ApprovalRequest, string, ...string[]]>): void =>
    action.run(async () => {
      const [after, ...said] = await job().finally(reload);
      clearDraft(id);
      toast(...said);
      if (isOpen(after.status)) show(after);
      else moveOn(id);
    });
  const decide = (given: Answer[]): void =>
    send(async () => {
      const after = await api.decide(id, { fingerprint, answers: given, reason });
      const denied = given.filter((answer) => answer.decision === "deny").length;
      return [after, `${describeTally(given.length - denied, denied)}: ${toolsOf(mine)}`, ...after.notices];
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
      remark={remarkOn({ seen, latest, deleted, action, obstacle, unseen, show })}
      reason={draft.value.reason}
      onReason={(text) => {
        draft.value = { ...draft.value, reason: text };
      }}
      armed={armed}
      reveal={unseen?.reveal}
      closed={closed}
      approve={{
        label: approveLabel(answers),
        off: stuck || obstacle !== undefined || Boolean(unseen),
        run: () => decide(answers),
      }}
      deny={{
        label: mine.length > 1 ? "Deny all" : "Deny",
        off: stuck,
        run: () => decide(mine.map(({ id }) => answerOf(draftOf(id), editOf(id), true))),
      }}
      abort={{ off: stuck, run: () => send(async () => [await api.abort(id, reason), "Aborted the round."]) }}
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
          frozen={closed || action.busy}
          onChange={(part) => change(call.id, part)}
        />
      ))}
    </DetailPane>
  );
}
