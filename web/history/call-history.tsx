import type { VNode } from "preact";
import { CAUSE_WORDS, STATUS_WORDS } from "../../src/card/words.js";
import type { PastCall } from "../../src/core/inbox.js";
import { api } from "../api/routes.js";
import { Approvals } from "../call/approvals.js";
import { CallView, StatusTag } from "../call/call-view.js";
import { OriginView } from "../call/origin-view.js";
import { Value } from "../call/value.js";
import { linkTo } from "../state/route.js";
import { inRound, useLoaded } from "../state/use-loaded.js";
import { DetailPane } from "../ui/detail-pane.js";
import { Pending } from "../ui/empty.js";
import { Fact } from "../ui/facts.js";
import { Text } from "../ui/text.js";
import { Moment } from "../ui/time.js";
import { describeDelay } from "./describe-event.js";
import { Timeline, useCallEvents } from "./timeline.js";

/** The owner of a call that went to other approvers may know how it ended, and nothing of its content. */
function RoutedCall({ call }: { call: PastCall }): VNode {
  const { status, ending } = call;
  const outcome = ending
    ? `${CAUSE_WORDS[ending.cause]}${ending.by ? ` by ${ending.by}` : ""}`
    : STATUS_WORDS[status][0];
  return (
    <DetailPane title={<Text>{call.tool}</Text>} aside={<StatusTag status={status} />}>
      <p class="remark plain">A rule sent this call to other approvers. Only they see its arguments and its result.</p>
      <OriginView origin={call} />
      <dl class="facts origin">
        <Fact label="Called on">
          <Moment at={call.createdAt} />
        </Fact>
        <Approvals call={call} />
        <Fact label={ending ? "Outcome" : "Status"}>
          <Text>{outcome}</Text>
        </Fact>
      </dl>
    </DetailPane>
  );
}

function CallDetails({ call }: { call: PastCall }): VNode {
  const events = useCallEvents(call);
  const { status, ending } = call;
  // A call from before cards named their grant has only its timeline to say so.
  const wasGranted = !call.request && events.value?.some((event) => "grant" in event);
  const aside = (
    <span class="when">
      {status === "waiting" && <a href={linkTo("requests", call.request)}>Answer it</a>}
      {status === "unknown" && <a href={linkTo("unknown", call.id)}>Resolve it</a>}
      <StatusTag status={status} />
    </span>
  );
  return (
    <DetailPane title={<Text>{call.tool}</Text>} aside={aside}>
      {status === "ready" && events.value && <p class="remark warn">{describeDelay(events.value)}</p>}
      <OriginView origin={call} />
      <CallView call={wasGranted ? { ...call, reasons: [] } : call} withoutEdit>
        {ending?.output !== undefined && (
          <div class="passage result">
            <h4>{ending.truncated ? "The start of its result" : "Result"}</h4>
            <Value value={ending.output} />
          </div>
        )}
      </CallView>
      <Timeline call={call.id} events={events} />
    </DetailPane>
  );
}

export function CallHistory({ id, known }: { id: string; known?: PastCall }): VNode {
  const { value, problem, reload } = useLoaded(() => api.call(id), inRound, known);
  if (value) return value.routed ? <RoutedCall call={value} /> : <CallDetails call={value} />;
  return (
    <DetailPane title="Call">
      <Pending what="call" problem={problem} retry={reload} />
    </DetailPane>
  );
}
