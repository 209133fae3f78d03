import type { VNode } from "preact";
import type { Queue } from "../../src/core/queue.js";
import { clip, visible } from "../../src/text/visible.js";
import { queue } from "../state/lists.js";
import { isWide, route, setQuery } from "../state/route.js";
import { Button } from "../ui/button.js";
import { FilterBar, FilterSelect } from "../ui/filter-bar.js";
import { countsOf, FACET_NAMES, isFiltered } from "./arrange.js";
import type { Selection } from "./selection.js";

/** With more than this, the filters are unfolded on arrival. */
const LONG_QUEUE = 20;
const LABELS = { agent: "Agent", tool: "Tool", thread: "Thread", risk: "Risk" };

export function SelectAll({ label, ids, selection }: { label: string; ids: string[]; selection: Selection }): VNode {
  const count = ids.filter((id) => selection.ids.has(id)).length;
  return (
    <input
      type="checkbox"
      aria-label={label}
      checked={count > 0 && count === ids.length}
      indeterminate={count > 0 && count < ids.length}
      onChange={() => selection.set(ids, count < ids.length)}
    />
  );
}

export function QueueTools({ waiting, selection }: { waiting: Queue; selection: Selection }): VNode {
  const view = route.value.query;
  const listed = (queue.items.value ?? []).map(({ id }) => id);
  const critical = waiting.entries.filter(({ risk }) => risk === "critical").length;
  const total = `${waiting.total.toLocaleString()} waiting`;
  const showCritical = (): void => setQuery({ search: "", agent: "", tool: "", thread: "", risk: "critical" });
  return (
    <>
      <FilterBar
        label="Search the inbox"
        filters={[...FACET_NAMES, "group", "order"]}
        unfolded={isWide() && waiting.total > LONG_QUEUE}
      >
        {FACET_NAMES.map((facet) => (
          <FilterSelect
            key={facet}
            name={facet}
            label={LABELS[facet]}
            options={[
              ["", `Any ${facet}`],
              ...countsOf(waiting, view, facet).map(([value, count]): [string, string] => [
                value,
                `${visible(clip(value, 60))} (${count})`,
              ]),
            ]}
          />
        ))}
        <FilterSelect
          name="group"
          label="Group by"
          options={[["", "No groups"], ...FACET_NAMES.map((facet): [string, string] => [facet, `By ${facet}`])]}
        />
        <FilterSelect
          name="order"
          label="Order"
          options={[
            ["", "Urgent first"],
            ["oldest", "Oldest first"],
            ["newest", "Newest first"],
          ]}
        />
      </FilterBar>
      <div class="list-summary">
        <SelectAll label={`Select all ${listed.length}`} ids={listed} selection={selection} />
        <span role="status">
          {isFiltered(view) || waiting.entries.length < waiting.total
            ? `${listed.length.toLocaleString()} of ${total}`
            : total}
        </span>
        {critical > 0 && (
          <Button kind="quiet" onPress={showCritical}>
            {critical} critical
          </Button>
        )}
      </div>
    </>
  );
}
