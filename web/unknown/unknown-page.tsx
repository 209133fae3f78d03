import type { VNode } from "preact";
import { sourceOf, summaryOf } from "../../src/card/words.js";
import type { UnknownCall } from "../../src/core/inbox.js";
import { RiskTag } from "../call/call-view.js";
import { CallHistory } from "../history/call-history.js";
import { unknownCalls } from "../state/lists.js";
import type { Row } from "../state/live-list.js";
import { route } from "../state/route.js";
import { me } from "../state/session.js";
import { Empty } from "../ui/empty.js";
import { Tag } from "../ui/facts.js";
import { ListPane } from "../ui/list-pane.js";
import { Panes } from "../ui/panes.js";
import { RowLines } from "../ui/row-lines.js";
import { ResolveView } from "./resolve-view.js";

function unknownRow({ item: call, gone }: Row<UnknownCall>): VNode {
  return (
    <RowLines
      title={call.tool}
      corner={call.attempt > 1 && <span class="age">attempt {call.attempt}</span>}
      summary={summaryOf(call, call)}
      from={sourceOf(call, me().name)}
      tags={gone ? <Tag>Resolved</Tag> : <RiskTag risk={call.risk} />}
    />
  );
}

const ALL_KNOWN = (
  <Empty icon="check" title="Every outcome is known">
    <p>If a crash or a time-out hides whether a call took effect, it is not repeated blindly. It waits here for you.</p>
  </Empty>
);

export function UnknownPage(): VNode {
  const { id } = route.value;
  const row = unknownCalls.find(id);
  const list = (
    <ListPane section="unknown" title="Unknown outcomes" list={unknownCalls} empty={ALL_KNOWN} row={unknownRow} />
  );
  const detail = row ? (
    <ResolveView key={id} row={row} />
  ) : (
    id && unknownCalls.items.value && <CallHistory key={id} id={id} />
  );
  return <Panes list={list} detail={detail} noun="call" hasRows={unknownCalls.rows.value.length > 0} />;
}
