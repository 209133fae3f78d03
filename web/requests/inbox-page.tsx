import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ApprovalRequest } from "../../src/core/request.js";
import { RISKS } from "../../src/core/tool.js";
import { RiskTag } from "../call/call-view.js";
import { askerOf, sourceOf, summaryOf, toolsOf } from "../call/words.js";
import { queue } from "../state/lists.js";
import type { Row } from "../state/live-list.js";
import { isWide, route } from "../state/route.js";
import { me } from "../state/session.js";
import { useShortcuts } from "../state/shortcuts.js";
import { Button } from "../ui/button.js";
import { Empty } from "../ui/empty.js";
import { Tag } from "../ui/facts.js";
import { ListPane } from "../ui/list-pane.js";
import { Panes } from "../ui/panes.js";
import { RowLines } from "../ui/row-lines.js";
import { Age, TimeLeft } from "../ui/time.js";
import { AdminRemarks } from "./admin-remarks.js";
import { BatchView } from "./batch-view.js";
import { hasDraft } from "./draft.js";
import { RequestView } from "./request-view.js";

function RowTags({ item: { id, calls }, gone }: Row<ApprovalRequest>): VNode {
  const risk = RISKS.findLast((each) => calls.some((call) => call.risk === each));
  if (gone) return <Tag>No longer waiting</Tag>;
  return (
    <>
      {hasDraft(id) && <Tag>Draft</Tag>}
      {calls.every((call) => call.you?.approved) && <Tag tone="good">You approved</Tag>}
      {calls.some((call) => call.outstanding?.some((each) => each.unmeetable)) && (
        <Tag tone="warn">Too few approvers</Tag>
      )}
      {(risk === "high" || risk === "critical") && <RiskTag risk={risk} />}
    </>
  );
}

function requestRow(row: Row<ApprovalRequest>): VNode {
  const request = row.item;
  return (
    <RowLines
      title={toolsOf(request.calls)}
      corner={request.expiresAt && !row.gone ? <TimeLeft until={request.expiresAt} /> : <Age at={request.createdAt} />}
      summary={request.calls.map((call) => summaryOf(call, request)).join(" · ")}
      from={sourceOf(request)}
      tags={<RowTags {...row} />}
    />
  );
}

const NOTHING_WAITS = (
  <Empty icon="check" title="Nothing is waiting">
    <p>When an agent makes a call that needs you, it appears here at once.</p>
  </Empty>
);

export function InboxPage(): VNode {
  const { id } = route.value;
  const [selected, setSelected] = useState<ApprovalRequest[]>([]);
  const [together, setTogether] = useState(false);
  const isSelected = (each: string): boolean => selected.some((request) => request.id === each);
  const batching = together && selected.length > 0;

  const toggle = (request: ApprovalRequest): void => {
    setSelected(isSelected(request.id) ? selected.filter((each) => each.id !== request.id) : [...selected, request]);
    setTogether(isWide());
  };
  const deselect = (ids: string[]): void => {
    setSelected((before) => before.filter((request) => !ids.includes(request.id)));
  };
  useEffect(() => {
    if (id) setTogether(false);
  }, [id]);
  useShortcuts({
    x: () => {
      const row = queue.find(id);
      if (row && !row.gone) toggle(row.item);
    },
  });

  const list = (
    <ListPane
      section="requests"
      title="Inbox"
      list={queue}
      aside={
        selected.length > 0 &&
        !batching && <Button onPress={() => setTogether(true)}>Review {selected.length} together</Button>
      }
      tools={me().admin && <AdminRemarks />}
      empty={NOTHING_WAITS}
      row={requestRow}
      lead={({ item, gone }) => (
        <label class="select-row">
          <input
            type="checkbox"
            aria-label={`Select ${toolsOf(item.calls)} from ${askerOf(item)}`}
            checked={isSelected(item.id)}
            disabled={gone && !isSelected(item.id)}
            onChange={() => toggle(item)}
          />
        </label>
      )}
      keep={(each) => isSelected(each) || hasDraft(each)}
      onOpen={() => setTogether(false)}
    />
  );
  const detail = batching ? (
    <BatchView selected={selected} onDone={deselect} onBack={() => setTogether(false)} />
  ) : (
    id && <RequestView key={id} id={id} />
  );
  return <Panes list={list} detail={detail} noun="request" hasRows={queue.rows.value.length > 0} />;
}
