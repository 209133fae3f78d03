import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { askerOf, sourceOf, toolsOf } from "../../src/card/words.js";
import type { QueueEntry } from "../../src/core/queue.js";
import { RiskTag } from "../call/call-view.js";
import { EmptyInbox } from "../connect/empty-inbox.js";
import { hasDraft } from "../requests/drafts.js";
import { RequestView } from "../requests/request-view.js";
import { queue, waiting, waitingEntry } from "../state/lists.js";
import type { Row } from "../state/live-list.js";
import { isWide, route } from "../state/route.js";
import { me } from "../state/session.js";
import { useShortcuts } from "../state/shortcuts.js";
import { Button } from "../ui/button.js";
import { Empty } from "../ui/empty.js";
import { Tag } from "../ui/facts.js";
import { focusSearch } from "../ui/filter-bar.js";
import { ListPane } from "../ui/list-pane.js";
import { Panes } from "../ui/panes.js";
import { RowLines } from "../ui/row-lines.js";
import { Text } from "../ui/text.js";
import { Age, TimeLeft } from "../ui/time.js";
import { AdminRemarks } from "./admin-remarks.js";
import { groupOf, isFiltered } from "./arrange.js";
import { BatchView } from "./batch-view.js";
import { QueueTools, SelectAll } from "./queue-tools.js";
import { type Selection, useSelection } from "./selection.js";

function RowTags({ id, vote, unmeetable, risk }: QueueEntry): VNode {
  if (!waitingEntry(id)) return <Tag>No longer waiting</Tag>;
  return (
    <>
      {hasDraft(id) && <Tag>Draft</Tag>}
      {vote === "approved" && <Tag tone="good">You approved</Tag>}
      {vote === "voided" && <Tag tone="warn">Edited since you approved</Tag>}
      {unmeetable && <Tag tone="warn">Too few approvers</Tag>}
      {(risk === "high" || risk === "critical") && <RiskTag risk={risk} />}
    </>
  );
}

function requestRow({ item: entry, gone }: Row<QueueEntry>): VNode {
  return (
    <RowLines
      title={toolsOf(entry.tools)}
      corner={entry.expiresAt && !gone ? <TimeLeft until={entry.expiresAt} /> : <Age at={entry.createdAt} />}
      summary={entry.summary}
      from={sourceOf(entry, me().name)}
      tags={<RowTags {...entry} />}
    />
  );
}

function GroupHeading({ name, selection }: { name: string; selection: Selection }): VNode {
  const ids = (queue.items.value ?? [])
    .filter((entry) => groupOf(entry, route.value.query) === name)
    .map(({ id }) => id);
  return (
    <>
      <SelectAll label={`Select the group ${name}`} ids={ids} selection={selection} />
      <h2>
        <Text>{name}</Text>
      </h2>
      <span>{ids.length.toLocaleString()}</span>
    </>
  );
}

const NOTHING_MATCHES = (
  <Empty icon="search" title="No request matches">
    <p>Try a tool’s name, a thread, or a part of an argument.</p>
  </Empty>
);

export function InboxPage(): VNode {
  const { id, query: view } = route.value;
  const selection = useSelection();
  const { size } = selection.ids;
  const [together, setTogether] = useState(false);
  const batching = together && size > 0;
  const hasRows = queue.rows.value.length > 0;

  const toggle = (each: string, range: boolean): void =>
    selection.toggle(
      each,
      queue.rows.value.filter((row) => !row.gone).map((row) => row.item.id),
      range,
    );
  const toggleOpen = (range: boolean) => (): void => {
    if (id && waitingEntry(id)) toggle(id, range);
  };
  useEffect(() => setTogether((before) => size > 0 && (before || isWide())), [selection.ids]);
  useEffect(() => {
    if (id) setTogether(false);
  }, [id]);
  useShortcuts({ x: toggleOpen(false), X: toggleOpen(true), f: focusSearch });

  const tools = (
    <>
      {me().admin && <AdminRemarks />}
      {waiting.value && (hasRows || isFiltered(view)) && <QueueTools waiting={waiting.value} selection={selection} />}
    </>
  );
  const list = (
    <ListPane
      section="requests"
      title="Inbox"
      list={queue}
      aside={size > 0 && !batching && <Button onPress={() => setTogether(true)}>Review {size} together</Button>}
      tools={tools}
      empty={isFiltered(view) ? NOTHING_MATCHES : <EmptyInbox />}
      row={requestRow}
      groups={{
        of: (entry) => groupOf(entry, view),
        heading: (name) => <GroupHeading name={name} selection={selection} />,
      }}
      lead={({ item, gone }) => (
        <label class="select-row">
          <input
            type="checkbox"
            aria-label={`Select ${toolsOf(item.tools)} from ${askerOf(item)}`}
            checked={selection.ids.has(item.id)}
            disabled={gone && !selection.ids.has(item.id)}
            onClick={(event) => toggle(item.id, event.shiftKey)}
          />
        </label>
      )}
      keep={(each) => selection.ids.has(each)}
      onOpen={() => setTogether(false)}
    />
  );
  const detail = batching ? (
    <BatchView ids={selection.ids} onDone={(ids) => selection.set(ids, false)} onBack={() => setTogether(false)} />
  ) : (
    id && <RequestView key={id} id={id} />
  );
  return <Panes list={list} detail={detail} noun="request" hasRows={hasRows} />;
}
