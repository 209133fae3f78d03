import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { PastCall } from "../../src/core/inbox.js";
import { api } from "../api/routes.js";
import { StatusTag } from "../call/call-view.js";
import { STATUS_WORDS, sourceOf, summaryOf } from "../call/words.js";
import { LiveList, type Row } from "../state/live-list.js";
import { go, route } from "../state/route.js";

import { Select } from "../ui/choice.js";
import { Empty } from "../ui/empty.js";
import { Tag } from "../ui/facts.js";
import { Icon } from "../ui/icon.js";
import { ListPane } from "../ui/list-pane.js";
import { Panes } from "../ui/panes.js";
import { RowLines } from "../ui/row-lines.js";
import { Age } from "../ui/time.js";
import { CallHistory } from "./call-history.js";

const TYPING_PAUSE_MS = 200;
const FILTERS = [
  "succeeded",
  "failed",
  "denied",
  "blocked",
  "unknown",
  "expired",
  "cancelled",
  "released",
  "waiting",
] as const;
const STATUS_OPTIONS = {
  "": "Any status",
  ...Object.fromEntries(FILTERS.map((each) => [each, STATUS_WORDS[each][0]])),
};

const SEARCH_BOX = "history-search";

export function searchHistory(): void {
  if (route.value.section !== "history") go("history");
  // After the page has been drawn, and before the next key.
  queueMicrotask(() => document.querySelector<HTMLInputElement>(`#${SEARCH_BOX}`)?.select());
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
      corner={<Age at={call.createdAt} />}
      summary={summaryOf(call, call)}
      from={sourceOf(call)}
      tags={tags}
    />
  );
}

export function HistoryPage(): VNode {
  const { id } = route.value;

  const [typed, setTyped] = useState("");
  const [search, setSearch] = useState("");
  const [status, setStatus] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setSearch(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  const calls = useMemo(
    () =>
      new LiveList<PastCall>({
        load: (after) => api.history({ search, status }, after),
        concerns: ({ type }) => type.startsWith("call.") || type === "thread.deleted",
        newestFirst: true,
      }),
    [search, status],
  );
  useEffect(() => calls.follow(), [calls]);

  const tools = (
    <search class="filters">
      <Icon name="search" />
      <input
        id={SEARCH_BOX}
        type="search"
        aria-label="Search the history"
        placeholder="Search"
        maxLength={200}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <Select<string> label="Status" value={status} options={STATUS_OPTIONS} onChange={setStatus} />
    </search>
  );
  const empty =
    search || status ? (
      <Empty icon="search" title="No call matches">
        <p>Try a tool’s name, a thread, or a part of an argument.</p>
      </Empty>
    ) : (
      <Empty icon="clock" title="No calls yet">
        <p>Every call that an agent makes is kept here, with who decided it and how it ended.</p>
      </Empty>
    );
  return (
    <Panes
      list={<ListPane section="history" title="History" list={calls} tools={tools} empty={empty} row={historyRow} />}
      detail={id && <CallHistory key={id} id={id} known={calls.find(id)?.item} />}
      noun="call"
      hasRows={calls.rows.value.length > 0}
    />
  );
}
