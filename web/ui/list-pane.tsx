import { type ComponentChildren, Fragment, type VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { LiveList, Row } from "../state/live-list.js";
import { go, isWide, linkTo, route, type Section } from "../state/route.js";
import { useShortcuts } from "../state/shortcuts.js";
import { Button } from "./button.js";
import { Pending } from "./empty.js";

const TIDY_EVERY_MS = 2000;
const ROWS_AT_ONCE = 100;

interface Props<Item extends { id: string }> {
  section: Section;
  title: string;
  list: LiveList<Item>;
  /** Beside the title. */
  aside?: ComponentChildren;
  /** Under the title. */
  tools?: ComponentChildren;
  empty: ComponentChildren;
  row: (row: Row<Item>) => ComponentChildren;
  /** A heading stands above each run of rows that have the same name. */
  groups?: { of: (item: Item) => string | undefined; heading: (name: string) => ComponentChildren };
  /** A control before the row's link. */
  lead?: (row: Row<Item>) => ComponentChildren;
  /** Rows that stay even when they are gone. The open one always does. */
  keep?: (id: string) => boolean;
  onOpen?: () => void;
}

export function ListPane<Item extends { id: string }>(props: Props<Item>): VNode {
  const { section, title, list, keep, onOpen } = props;
  const pane = useRef<HTMLElement>(null);
  const openId = route.value.id;
  const rows = list.rows.value;
  const [asked, setAsked] = useState(ROWS_AT_ONCE);
  const drawn = rows.slice(0, Math.max(asked, rows.findIndex(({ item }) => item.id === openId) + 2));
  const showMore = (): void => {
    if (drawn.length === rows.length) list.loadMore();
    setAsked(drawn.length + ROWS_AT_ONCE);
  };
  const headingAt = (index: number): ComponentChildren => {
    const [above, name] = [rows[index - 1], rows[index]].map((row) => row && props.groups?.of(row.item));
    return name !== undefined && name !== above && <li class="group">{props.groups?.heading(name)}</li>;
  };
  const loaded = list.items.value !== undefined;

  const tidy = useRef(() => {});
  tidy.current = () => {
    const focused = document.activeElement?.closest("li")?.dataset.id;
    list.tidy((id) => id === route.value.id || id === focused || Boolean(keep?.(id)));
  };
  // Rows may be reordered when another card opens, unless the pointer is over the list.
  useEffect(() => {
    if (!pane.current?.matches(":hover")) tidy.current();
  }, [openId]);
  useEffect(() => {
    const timer = setInterval(() => {
      // A finger gives no warning of where it will land, so on a touch screen rows move only while out of sight.
      const inSight = !document.hidden && Boolean(pane.current?.offsetParent);
      const mayBeAimedAt = matchMedia("(any-pointer: coarse)").matches || pane.current?.matches(":hover");
      if (!inSight || !mayBeAimedAt) tidy.current();
    }, TIDY_EVERY_MS);
    return () => clearInterval(timer);
  }, []);

  // Only what was there on arrival opens by itself. Nothing that comes later takes the place of an empty pane.
  const arrived = useRef(false);
  useLayoutEffect(() => {
    if (!loaded || arrived.current) return;
    arrived.current = true;
    const first = list.items.value?.[0];
    if (first && !route.value.id && isWide()) go(section, first.id, "replace");
  });

  useLayoutEffect(() => {
    if (openId) pane.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [openId]);

  const step = (by: number) => (): void => {
    const next = rows[Math.max(0, rows.findIndex((row) => row.item.id === route.value.id) + by)];
    if (next) go(section, next.item.id, route.value.id ? "replace" : "push");
  };
  useShortcuts({ j: step(1), k: step(-1) });

  return (
    <section ref={pane} class="list-pane" aria-label={title}>
      <header class="pane-head">
        <h1>{title}</h1>
        {list.unlisted.value > 0 && (
          <Button kind="quiet" onPress={() => tidy.current()}>
            Show {list.unlisted.value} new
          </Button>
        )}
        {props.aside}
      </header>
      {props.tools}
      <div class="list-scroll">
        {!loaded && <Pending what="list" problem={list.problem.value} retry={list.reload} />}
        {loaded && rows.length === 0 && props.empty}
        <ul class="rows">
          {drawn.map((row, index) => (
            <Fragment key={row.item.id}>
              {headingAt(index)}
              <li data-id={row.item.id} class={row.gone ? "row gone" : "row"}>
                {props.lead?.(row)}
                <a href={linkTo(section, row.item.id)} aria-current={row.item.id === openId} onClick={onOpen}>
                  {props.row(row)}
                </a>
              </li>
            </Fragment>
          ))}
        </ul>
        {loaded && list.problem.value && (
          <div class="list-foot">
            <p role="alert">This list may be out of date. {list.problem.value.message}</p>
            <Button onPress={list.reload}>Try again</Button>
          </div>
        )}
        {(list.hasMore.value || drawn.length < rows.length) && (
          <div class="list-foot">
            <Button onPress={showMore}>Show more</Button>
          </div>
        )}
      </div>
    </section>
  );
}
