import type { VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { REASON_WITHOUT_DENIAL } from "../../src/card/answering.js";
import { NO_DRAFT } from "../../src/card/draft.js";
import { counted, toolsOf } from "../../src/card/words.js";
import type { ApprovalRequest, CallCard } from "../../src/core/request.js";
import { Problem, toProblem } from "../api/http.js";
import { api } from "../api/routes.js";
import { CallView } from "../call/call-view.js";
import { OriginView } from "../call/origin-view.js";
import { CommentBox } from "../requests/comment-box.js";
import { DecisionBar } from "../requests/decision-bar.js";
import { draftFor, hasDraft, saveDraft } from "../requests/drafts.js";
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
import { useRequests } from "./use-requests.js";

const SELECTION = "selection";

function callsOf({ calls }: ApprovalRequest): CallCard[] {
  return calls.filter((call) => call.you?.may !== "nothing");
}

/** Why a selected request is not part of the answer. */
function leftOutBecause(seen: ApprovalRequest): string | undefined {
  const latest = waitingEntry(seen.id);
  if (!latest || seen.status !== "waiting") return "No longer waiting";
  if (latest.fingerprint !== seen.fingerprint || latest.tools.length !== seen.calls.length)
    return "Changed since you selected it";
  if (hasDraft(seen.id)) return "Has a draft of its own";
  return callsOf(seen).length === 0 ? "Not yours to decide" : undefined;
}

function Batched({ request, place }: { request: ApprovalRequest; place: string }): VNode {
  const leftOut = leftOutBecause(request);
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
          <CallView key={call.id} call={call} />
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

/** Each is its own decision, so one that fails does not undo the rest. Nothing more is tried once the server is away. */
async function answerEach(
  requests: ApprovalRequest[],
  decision: "approve" | "deny",
  words: { reason?: string; comment?: string },
): Promise<{ done: string[]; notices: Set<string>; failure?: Problem }> {
  const [done, notices] = [[] as string[], new Set<string>()];
  let failure: Problem | undefined;
  for (const request of requests) {
    const answers = callsOf(request).map((call) => ({ call: call.id, decision }));
    try {
      for (const notice of (await api.decide(request.id, { fingerprint: request.fingerprint, answers, ...words }))
        .notices)
        notices.add(notice);
      done.push(request.id);
    } catch (error) {
      failure = toProblem(error);
      if (failure.code === "unreachable") break;
    }
  }
  return { done, notices, failure };
}

interface Props {
  ids: ReadonlySet<string>;
  onDone: (ids: string[]) => void;
  onBack: () => void;
}

/** Several requests in full, to be answered together once all of their arguments have been on screen. */
export function BatchView({ ids, onDone, onBack }: Props): VNode {
  const loaded = useRequests(ids);
  const loading = [...ids].some((id) => !loaded.has(id));
  const selected = [...ids]
    .map((id) => loaded.get(id))
    .filter((each): each is ApprovalRequest => each !== undefined && !(each instanceof Problem));
  const version = selected.map((request) => request.id + request.fingerprint).join();
  const included = selected.filter((request) => !leftOutBecause(request));
  const scroller = useRef<HTMLElement | null>(null);
  const unseen = useUnseen(scroller, version);
  const armed = useArmed(`${version}:${included.length}`);
  const action = useAction();
  const [failure, setFailure] = useState<string>();
  const [denyingUnread, setDenyingUnread] = useState(false);
  const draft = draftFor(SELECTION);
  const reason = draft.reason.trim() || undefined;
  const comment = draft.comment.trim() || undefined;

  const decide = (decision: "approve" | "deny"): void =>
    action.run(async () => {
      const { done, notices, failure } = await answerEach(included, decision, { reason, comment });
      setFailure(
        failure &&
          `${counted(included.length - done.length, "request")} could not be answered. ${describeFailure(failure)}`,
      );
      if (!failure) saveDraft(SELECTION, NO_DRAFT);
      const verb = decision === "approve" ? "Approved" : "Denied";
      if (done.length > 0) toast(`${verb} ${counted(done.length, "request")}.`, ...notices);
      if (done.includes(route.value.id ?? "")) go("requests", undefined, "replace");
      queue.remove(...done);
      onDone(done);
    });

  const remark = (): Remark | undefined => {
    if (action.busy) return { tone: "plain", text: "Sending your answers…" };
    if (loading) return { tone: "plain", text: `Loading ${counted(ids.size - selected.length, "request")}…` };
    if (failure) return { tone: "bad", text: <Text>{failure}</Text> };
    if (unseen && armed) {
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
    if (reason) return { tone: "plain", text: REASON_WITHOUT_DENIAL };
    const left = ids.size - included.length;
    return left > 0 ? { tone: "warn", text: `${counted(left, "request")} will be left out.` } : undefined;
  };
  const off = loading || Boolean(unseen) || action.busy || included.length === 0;
  const bar = (
    <DecisionBar
      remark={remark()}
      reason={draft.reason}
      onReason={(reason) => saveDraft(SELECTION, { ...draft, reason })}
      armed={armed}
      reveal={unseen?.reveal}
      closed={false}
      approve={{ label: `Approve ${included.length}`, off: off || Boolean(reason), run: () => decide("approve") }}
      deny={{ label: `Deny ${included.length}`, off, run: () => decide("deny") }}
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
      {selected.map((request, index) => (
        <Batched key={request.id} request={request} place={`${index + 1} of ${ids.size}`} />
      ))}
      {denyingUnread && (
        <Dialog
          title={`Deny ${counted(included.length, "request")} unread?`}
          confirm={{ label: "Deny all", onPress: () => decide("deny") }}
          onClose={() => setDenyingUnread(false)}
        >
          <p>None of their calls will run, and each agent is told that you denied it. This cannot be undone.</p>
        </Dialog>
      )}
    </DetailPane>
  );
}
