import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { ApprovalRequest, CallCard } from "../../src/core/request.js";
import { toProblem } from "../api/http.js";
import { api } from "../api/routes.js";
import { CallView } from "../call/call-view.js";
import { OriginView } from "../call/origin-view.js";
import { counted, toolsOf } from "../call/words.js";
import { queue } from "../state/lists.js";
import { go, route } from "../state/route.js";
import { describeFailure, useAction } from "../state/use-action.js";
import { Button, useArmed } from "../ui/button.js";
import { DetailPane, type Remark } from "../ui/detail-pane.js";
import { Tag } from "../ui/facts.js";
import { Text } from "../ui/text.js";
import { toast } from "../ui/toast.js";
import { DecisionBar } from "./decision-bar.js";
import { draftFor, hasDraft } from "./draft.js";
import { REASON_WITHOUT_DENIAL } from "./remarks.js";
import { hasChanged } from "./standing.js";
import { useUnseen } from "./use-unseen.js";

const SELECTION = "selection";

/** Why a selected request is not part of the answer. */
function leftOutBecause(seen: ApprovalRequest): string | undefined {
  const row = queue.find(seen.id);
  if (!row || row.gone) return "No longer waiting";
  if (hasChanged(seen, row.item)) return "Changed since you selected it";
  if (hasDraft(seen.id)) return "Has a draft of its own";
  return callsOf(seen).length === 0 ? "Not yours to decide" : undefined;
}

function callsOf({ calls }: ApprovalRequest): CallCard[] {
  return calls.filter((call) => call.you?.may !== "nothing");
}

interface Props {
  /** Each as it was when it was selected. */
  selected: ApprovalRequest[];
  onDone: (ids: string[]) => void;
  onBack: () => void;
}

/** Several requests in full, to be answered together once all of their arguments have been on screen. */
export function BatchView({ selected, onDone, onBack }: Props): VNode {
  const version = selected.map((request) => request.id + request.fingerprint).join();
  const included = selected.filter((request) => !leftOutBecause(request));
  const scroller = useRef<HTMLElement | null>(null);
  const unseen = useUnseen(scroller, version);
  const armed = useArmed(`${version}:${included.length}`);
  const action = useAction();
  const [failure, setFailure] = useState<string>();
  const draft = draftFor(SELECTION);
  const reason = draft.value.reason.trim() || undefined;

  const decide = (decision: "approve" | "deny"): void =>
    action.run(async () => {
      const [done, notices, failures]: [string[], string[], string[]] = [[], [], []];
      for (const request of included) {
        const answers = callsOf(request).map((call) => ({ call: call.id, decision }));
        try {
          notices.push(
            ...(await api.decide(request.id, { fingerprint: request.fingerprint, answers, reason })).notices,
          );
          done.push(request.id);
        } catch (error) {
          failures.push(describeFailure(toProblem(error)));
        }
      }
      setFailure(failures[0] && `${counted(failures.length, "request")} could not be answered. ${failures[0]}`);
      if (failures.length === 0) draft.value = { reason: "", calls: {} };
      const verb = decision === "approve" ? "Approved" : "Denied";
      if (done.length > 0) toast(`${verb} ${counted(done.length, "request")}.`, ...new Set(notices));
      if (done.includes(route.value.id ?? "")) go("requests", undefined, "replace");
      queue.remove(...done);
      onDone(done);
    });

  const remark = (): Remark | undefined => {
    if (action.busy) return undefined;
    if (failure) return { tone: "bad", text: <Text>{failure}</Text> };
    if (unseen && armed) return unseen.remark;
    if (reason) return { tone: "plain", text: REASON_WITHOUT_DENIAL };
    const left = selected.length - included.length;
    return left > 0 ? { tone: "warn", text: `${counted(left, "request")} will be left out.` } : undefined;
  };
  const off = Boolean(unseen) || action.busy || included.length === 0;
  const bar = (
    <DecisionBar
      remark={remark()}
      reason={draft.value.reason}
      onReason={(text) => {
        draft.value = { reason: text, calls: {} };
      }}
      armed={armed}
      reveal={unseen?.reveal}
      closed={false}
      approve={{ label: `Approve ${included.length}`, off: off || Boolean(reason), run: () => decide("approve") }}
      deny={{ label: `Deny ${included.length}`, off, run: () => decide("deny") }}
    />
  );
  const clear = (
    <Button kind="quiet" onPress={() => onDone(selected.map((request) => request.id))}>
      Clear selection
    </Button>
  );
  return (
    <DetailPane
      title={`${counted(selected.length, "request")} selected`}
      aside={clear}
      bar={bar}
      scroller={scroller}
      onBack={onBack}
    >
      {selected.map((request, index) => {
        const leftOut = leftOutBecause(request);
        return (
          <div key={request.id} class="batched">
            <p class="batched-head">
              <strong>
                {index + 1} of {selected.length}: <Text>{toolsOf(request.calls)}</Text>
              </strong>
              {leftOut && <Tag tone="warn">{leftOut}</Tag>}
            </p>
            {request.note && (
              <p class="remark warn">
                <Text>{request.note}</Text>
              </p>
            )}
            <OriginView origin={request} />
            {request.calls.map((call) => (
              <CallView key={call.id} call={call} />
            ))}
          </div>
        );
      })}
    </DetailPane>
  );
}
