import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ApprovalRequest } from "../../src/core/request.js";
import { isOpen } from "../../src/core/states.js";
import { api } from "../api/routes.js";
import { CallView, StatusTag } from "../call/call-view.js";
import { OriginView } from "../call/origin-view.js";
import { toolsOf } from "../call/words.js";
import { queue } from "../state/lists.js";
import { linkTo } from "../state/route.js";
import { inRound, useLoaded } from "../state/use-loaded.js";
import { BarRemark, DetailPane } from "../ui/detail-pane.js";
import { Pending } from "../ui/empty.js";
import { Text } from "../ui/text.js";
import { Moment } from "../ui/time.js";
import { hasDraft } from "./draft.js";
import { OpenRequest } from "./open-request.js";
import { describeOutcome } from "./standing.js";

function ClosedRequest({ request }: { request: ApprovalRequest }): VNode {
  const { calls, outcome } = request;
  const { tone, text } = describeOutcome(request);
  const said = (
    <>
      <Text>{text}</Text> {outcome && <Moment at={outcome.at} />}
    </>
  );
  return (
    <DetailPane title={<Text>{toolsOf(calls)}</Text>} bar={<BarRemark remark={{ tone, text: said }} />}>
      <OriginView origin={request} />
      {calls.map((call, index) => (
        <CallView
          key={call.id}
          call={call}
          number={calls.length > 1 ? index + 1 : undefined}
          corner={
            <span class="corner">
              <StatusTag status={call.status} />
              <a href={linkTo("history", call.id)}>Timeline</a>
            </span>
          }
        />
      ))}
    </DetailPane>
  );
}

/** The card stays as it was first drawn, whatever happens to the request, until the person asks for the new one. */
function HeldStill({
  latest,
  deleted,
  reload,
}: {
  latest: ApprovalRequest;
  deleted: boolean;
  reload: () => void;
}): VNode {
  const [seen, show] = useState(latest);
  if (!isOpen(seen.status)) return <ClosedRequest request={latest} />;
  return <OpenRequest seen={seen} latest={latest} deleted={deleted} show={show} reload={reload} />;
}

export function RequestView({ id }: { id: string }): VNode {
  const row = queue.rows.peek().find(({ item }) => item.id === id);
  // One that was answered meanwhile opens as it was left only if there is typing on it to give back.
  const known = row && (!row.gone || hasDraft(id)) ? row.item : undefined;
  const { value, problem, reload } = useLoaded(() => api.request(id), inRound, known);
  if (value) return <HeldStill latest={value} deleted={problem?.code === "not_found"} reload={reload} />;
  return (
    <DetailPane title="Request">
      <Pending what="request" problem={problem} retry={reload} />
    </DetailPane>
  );
}
