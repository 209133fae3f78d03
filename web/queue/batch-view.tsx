import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { REASON_WITHOUT_DENIAL } from "../../src/card/answering.js";
import { NO_DRAFT } from "../../src/card/draft.js";
import { counted, toolsOf } from "../../src/card/words.js";
import type { ApprovalRequest } from "../../src/core/request.js";
import { Problem } from "../api/http.js";
import { api } from "../api/routes.js";
import { CallView } from "../call/call-view.js";
import { OriginView } from "../call/origin-view.js";
import { CommentBox } from "../requests/comment-box.js";
import { DecisionBar } from "../requests/decision-bar.js";
import { draftFor, saveDraft } from "../requests/drafts.js";
import { RightsNote } from "../requests/open-call.js";
import { useUnseen } from "../requests/use-unseen.js";
import { queue, waitingEntry } from "../state/lists.js";
import { go, route } from "../state/route.js";
import { describeFailure, useAction } from "../state/use-action.js";
import { Button, useArmed } from "../ui/button.js";
import { DetailPane, type Remark } from "../ui/detail-pane.js";
import { Dialog } from "../ui/dialog.js";
import { Tag } from "../ui/facts.js";
import { Text } from "../ui/text.js";
import { toast } from "../ui/toast.js";
import { describeAnswered, leftOutBecause, sendEach } from "./batch-answers.js";
import { PAGE_SIZE, useRequests } from "./use-requests.js";

const SELECTION = "selection";

function Batched({ request, place }: { request: ApprovalRequest; place: string }): VNode {
  const leftOut = leftOutBecause(request.id, request);
  // There may be hundreds, and each arrival in the queue draws this view again.
  const body = useMemo(
    () => (
      <>
        {request.note && (
          <p class="remark warn">
            <Text>{request.note}</Text>
          </p>
        )}
        <OriginView origin={request} />
        {request.calls.map((call) => (
          <CallView key={call.id} call={call}>
            <RightsNote call={call} />
          </CallView>
        ))}
      </>
    ),
    [request],
  );
  return (
    <div class="batched">
      <p class="batched-head">
        <strong>
          {place}: <Text>{toolsOf(request.calls)}</Text>
        </strong>
        {leftOut && <Tag tone="warn">{leftOut}</Tag>}
      </p>
      {body}
    </div>
  );
}

/** Stands after the last request that is drawn, and asks for more when it comes near the screen. */
function MoreToLoad({ count, onNear }: { count: number; onNear: () => void }): VNode {
  const line = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => entries.some((each) => each.isIntersecting) && onNear(), {
      root: line.current?.closest(".detail-scroll"),
      rootMargin: "200% 0px",
    });
    if (line.current) observer.observe(line.current);
    return () => observer.disconnect();
  }, [count]);
  return <p ref={line} class="muted">{`Loading ${count.toLocaleString()} more…`}</p>;
}

interface Props {
  ids: ReadonlySet<string>;
  onDone: (ids: string[]) => void;
  onBack: () => void;
}

/** Several requests in full, to be answered together once all of their arguments have been on screen. */
export function BatchView({ ids, onDone, onBack }: Props): VNode {
  const { loaded, loadMore } = useRequests(ids);
  const unloaded = [...ids].filter((id) => !loaded.has(id)).length;
  const drawn = [...ids]
    .map((id) => loaded.get(id))
    .filter((each): each is ApprovalRequest => each !== undefined && !(each instanceof Problem));
  const version = drawn.map((request) => request.id + request.fingerprint).join();
  const included = new Set([...ids].filter((id) => !leftOutBecause(id, loaded.get(id))));
  const scroller = useRef<HTMLElement | null>(null);
  const unseen = useUnseen(scroller, version);
  const armed = useArmed(`${version}:${included.size}`);
  const action = useAction();
  const [failure, setFailure] = useState<string>();
  const [denyingUnread, setDenyingUnread] = useState(false);
  const draft = draftFor(SELECTION);
  const reason = draft.reason.trim() || undefined;
  const comment = draft.comment.trim() || undefined;

  const send = (verb: "Approved" | "Denied", decisions: Parameters<typeof sendEach>[0]): void =>
    action.run(async () => {
      const { answered, failure } = await sendEach(decisions);
      const done = answered.map(({ id }) => id);
      const failed = counted(decisions.length - done.length, "request");
      setFailure(failure && `${failed} could not be answered. ${describeFailure(failure)}`);
      if (!failure) saveDraft(SELECTION, NO_DRAFT);
      if (done.length > 0) toast(describeAnswered(verb, answered));
      if (done.includes(route.value.id ?? "")) go("requests", undefined, "replace");
      queue.remove(...done);
      onDone(done);
    });
  const approve = (): void => {
    const approval = ({ id, fingerprint, calls }: ApprovalRequest) => {
      const own = calls.filter((call) => call.you?.may !== "nothing");
      const answers = own.map((call) => ({ call: call.id, decision: "approve" as const }));
      return () => api.decide(id, { fingerprint, answers, comment });
    };
    send("Approved", drawn.filter(({ id }) => included.has(id)).map(approval));
  };
  // A denial needs no card, so it also applies to the requests that have not been loaded.
  const deny = (): void => {
    const denial = (id: string) => {
      const fingerprint = waitingEntry(id)?.fingerprint;
      return () => api.deny(id, { fingerprint, reason, comment });
    };
    send("Denied", [...included].map(denial));
  };

  const remark = (): Remark | undefined => {
    if (action.busy) return { tone: "plain", text: "Sending your answers…" };
    if (failure) return { tone: "bad", text: <Text>{failure}</Text> };
    // A short selection is seen before its buttons are armed, and the remark would only flash.
    if (unseen && (armed || ids.size > PAGE_SIZE)) {
      const text = (
        <>
          {unseen.remark.text}, or{" "}
          <Button kind="quiet" onPress={() => setDenyingUnread(true)}>
            deny all unread…
          </Button>
        </>
      );
      return { ...unseen.remark, text };
    }
    if (unloaded > 0) return { tone: "plain", text: "Loading…" };
    if (reason) return { tone: "plain", text: REASON_WITHOUT_DENIAL };
    const left = ids.size - included.size;
    return left > 0 ? { tone: "warn", text: `${counted(left, "request")} will be left out.` } : undefined;
  };
  const off = unloaded > 0 || Boolean(unseen) || action.busy || included.size === 0;
  const bar = (
    <DecisionBar
      remark={remark()}
      reason={draft.reason}
      onReason={(reason) => saveDraft(SELECTION, { ...draft, reason })}
      armed={armed}
      reveal={unseen?.reveal}
      closed={false}
      approve={{ label: `Approve ${included.size}`, off: off || Boolean(reason), run: approve }}
      deny={{ label: `Deny ${included.size}`, off, run: deny }}
    />
  );
  const clear = (
    <Button kind="quiet" onPress={() => onDone([...ids])}>
      Clear selection
    </Button>
  );
  return (
    <DetailPane
      title={`${counted(ids.size, "request")} selected`}
      aside={clear}
      bar={bar}
      scroller={scroller}
      onBack={onBack}
    >
      <CommentBox
        value={draft.comment}
        frozen={action.busy}
        onInput={(comment) => saveDraft(SELECTION, { ...draft, comment })}
      />
      {drawn.map((request, index) => (
        <Batched key={request.id} request={request} place={`${index + 1} of ${ids.size}`} />
      ))}
      {unloaded > 0 && loaded.size > 0 && <MoreToLoad count={unloaded} onNear={loadMore} />}
      {denyingUnread && (
        <Dialog
          title={`Deny ${counted(included.size, "request")} unread?`}
          confirm={{ label: "Deny all", onPress: deny }}
          onClose={() => setDenyingUnread(false)}
        >
          <p>None of their calls will run, and each agent is told that you denied it. This cannot be undone.</p>
        </Dialog>
      )}
    </DetailPane>
  );
}
