import type { VNode } from "preact";
import type { PastCall } from "../../src/core/inbox.js";
import { api } from "../api/routes.js";
import { CallView, StatusTag } from "../call/call-view.js";
import { OriginView } from "../call/origin-view.js";
import { Value } from "../call/value.js";
import { linkTo } from "../state/route.js";
import { inRound, useLoaded } from "../state/use-loaded.js";
import { DetailPane } from "../ui/detail-pane.js";
import { Pending } from "../ui/empty.js";
import { Text } from "../ui/text.js";
import { Timeline, useCallEvents } from "./timeline.js";

function Story({ call }: { call: PastCall }): VNode {
  const events = useCallEvents(call);
  const { status, ending } = call;
  const aside = (
    <span class="when">
      {status === "waiting" && <a href={linkTo("requests", call.request)}>Answer it</a>}
      {status === "unknown" && <a href={linkTo("unknown", call.id)}>Resolve it</a>}
      <StatusTag status={status} />
    </span>
  );
  return (
    <DetailPane title={<Text>{call.tool}</Text>} aside={aside}>
      <OriginView origin={call} />
      <CallView call={call} withoutEdit>
        {ending?.output !== undefined && (
          <div class="passage result">
            <h4>{ending.truncated ? "The start of its result" : "Result"}</h4>
            <Value value={ending.output} />
          </div>
        )}
      </CallView>
      <Timeline events={events} />
    </DetailPane>
  );
}

export function CallHistory({ id, known }: { id: string; known?: PastCall }): VNode {
  const { value, problem, reload } = useLoaded(() => api.call(id), inRound, known);
  if (value) return <Story call={value} />;
  return (
    <DetailPane title="Call">
      <Pending what="call" problem={problem} retry={reload} />
    </DetailPane>
  );
}
