import { computed } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { STATUS_WORDS, sourceOf, summaryOf } from "../../src/card/words.js";
import type { PastCall } from "../../src/core/inbox.js";
import { CALL_STATUSES } from "../../src/core/states.js";
import { api } from "../api/routes.js";
import { StatusTag } from "../call/call-view.js";
import { LiveList, type Row } from "../state/live-list.js";
import { go, isWide, route } from "../state/route.js";
import { me } from "../state/session.js";
import { Button } from "../ui/button.js";
import { Empty } from "../ui/empty.js";
import { Tag } from "../ui/facts.js";
import { FilterBar, FilterInput, FilterSelect, focusSearch } from "../ui/filter-bar.js";
import { ListPane } from "../ui/list-pane.js";
import { Panes } from "../ui/panes.js";
import { RowLines } from "../ui/row-lines.js";
import { dayOf, TimeOfDay } from "../ui/time.js";
import { CallHistory } from "./call-history.js";
import { ExportDialog } from "./export-dialog.js";
import { HISTORY_FILTERS, historyQuery } from "./filters.js";

/** No call stays `submitted`: it moves on in the step that makes it. */
const STATUSES = CALL_STATUSES.filter((each) => each !== "submitted").map((each): [string, string] => [
  each,
  STATUS_WORDS[each][0],
]);

export function searchHistory(): void {
  if (route.value.section !== "history") go("history");
  focusSearch();
}

function historyRow({ item: call }: Row<PastCall>): VNode {
  const tags = (
    <>
      {call.edit && <Tag>Edited</Tag>}
      <StatusTag status={call.status} />
    </>
  );
  return (
    <RowLines
      title={call.tool}
      corner={<TimeOfDay at={call.createdAt} />}
      summary={call.routed ? "Sent to other approvers" : summaryOf(call, call)}
      from={sourceOf(call, me().name)}
      tags={tags}
    />
  );
}

function Filters(): VNode {
  return (
    <FilterBar label="Search the history" filters={HISTORY_FILTERS} unfolded={isWide()}>
      <FilterSelect name="status" label="Status" options={[["", "Any status"], ...STATUSES]} />
      <FilterInput name="tool" type="text" label="Tool" />
      <FilterInput name="by" type="text" label="Decided by" />
      <FilterInput name="owner" type="text" label="Owner" />
      <div class="dated">
        <span aria-hidden="true">From</span>
        <FilterInput name="from" type="date" label="From" />
      </div>
      <div class="dated">
        <span aria-hidden="true">To</span>
        <FilterInput name="to" type="date" label="To" />
      </div>
    </FilterBar>
  );
}

function Export(): VNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button kind="quiet" onPress={() => setOpen(true)}>
        Export…
      </Button>
      {open && <ExportDialog onClose={() => setOpen(false)} />}
    </>
  );
}

export function HistoryPage(): VNode {
  const { id, query } = route.value;
  const calls = useMemo(
    () =>
      new LiveList<PastCall>({
        load: (after) => api.history({ ...historyQuery(route.peek().query), after }),
        concerns: ({ type }) => type.startsWith("call.") || type === "thread.deleted",
        filters: computed(() => JSON.stringify(route.value.query)),
      }),
    [],
  );
  useEffect(() => calls.follow(), [calls]);

  const empty = Object.values(historyQuery(query)).some(Boolean) ? (
    <Empty icon="search" title="No call matches">
      <p>A tool or a person must be named in full. The search also finds a part of an argument.</p>
    </Empty>
  ) : (
    <Empty icon="clock" title="No calls yet">
      <p>Every call that an agent makes is kept here, with who decided it and how it ended.</p>
    </Empty>
  );
  const list = (
    <ListPane
      section="history"
      title="History"
      list={calls}
      aside={<Export />}
      tools={<Filters />}
      empty={empty}
      row={historyRow}
      groups={{ of: (call) => dayOf(call.createdAt), heading: (day) => <h2>{day}</h2> }}
    />
  );
  const detail = id && <CallHistory key={id} id={id} known={calls.find(id)?.item} />;
  return <Panes list={list} detail={detail} noun="call" hasRows={calls.rows.value.length > 0} />;
}
