import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { describeOutcome } from "../../src/card/outcome.js";
import { toolsOf } from "../../src/card/words.js";
import type { ApprovalRequest } from "../../src/core/request.js";
import { isOpen } from "../../src/core/states.js";
import { api } from "../api/routes.js";
import { CallView, StatusTag } from "../call/call-view.js";
import { OriginView } from "../call/origin-view.js";
import { linkTo } from "../state/route.js";
import { inRound, useLoaded } from "../state/use-loaded.js";
import { BarRemark, DetailPane } from "../ui/detail-pane.js";
import { Pending } from "../ui/empty.js";
import { Text } from "../ui/text.js";
import { Moment } from "../ui/time.js";
import { OpenRequest } from "./open-request.js";

function ClosedRequest({ request }: { request: ApprovalRequest }): VNode {
  const { calls, outcome } = request;
  const { tone, text } = describeOutcome(request);
  const summary = (
    <>
      <Text>{text}</Text> {outcome && <Moment at={outcome.at} />}
    </>
  );
  return (
    <DetailPane title={<Text>{toolsOf(calls)}</Text>} bar={<BarRemark remark={{ tone, text: summary }} />}>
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
function StableRequest({
  latest,
  deleted,
  reload,
}: {
  latest: ApprovalRequest;
  deleted: boolean;
  reload: () => void;
}): VNode {
  const [seen, show] = useState(latest);
  if (!isOpen(seen.status)) {
    // A refused edit reopens its request.
    if (isOpen(latest.status)) return <StableRequest latest={latest} deleted={deleted} reload={reload} />;
    return <ClosedRequest request={latest} />;
  }
  return <OpenRequest seen={seen} latest={latest} deleted={deleted} show={show} reload={reload} />;
}

export function RequestView({ id }: { id: string }): VNode {
  const { value, problem, reload } = useLoaded(() => api.request(id), inRound);
  if (value) return <StableRequest latest={value} deleted={problem?.code === "not_found"} reload={reload} />;
  return (
    <DetailPane title="Request">
      <Pending what="request" problem={problem} retry={reload} />
    </DetailPane>
  );
}
