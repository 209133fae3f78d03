import { batch, computed, type ReadonlySignal, signal } from "@preact/signals";
import { type Problem, toProblem } from "../api/http.js";
import type { Page } from "../api/routes.js";
import { type Concern, onActivity } from "./activity.js";
import { coalesce } from "./coalesce.js";

export interface Row<Item> {
  item: Item;
  /** The server no longer lists it. It keeps its place until the list is tidied. */
  gone: boolean;
}

interface Source<Item> {
  load: (after?: string) => Promise<Page<Item>>;
  concerns: Concern;
  /** Stands for whatever filters `load` applies. When it changes, the list starts afresh. */
  filters?: ReadonlySignal<string>;
}

/** A list that follows the server without moving a row: rows move only in `tidy`, or with its filters. */
export class LiveList<Item extends { id: string }> {
  /** What the server last said. */
  readonly items = signal<Item[] | undefined>(undefined);
  readonly rows = signal<Row<Item>[]>([]);
  readonly hasMore = signal(false);
  readonly problem = signal<Problem | undefined>(undefined);
  /** How many items have no row yet. */
  readonly unlisted = computed(() => (this.items.value?.length ?? 0) - this.rows.value.filter((r) => !r.gone).length);
  readonly reload = coalesce(() => this.#load(), 250);
  readonly #source: Source<Item>;
  #pages = 1;
  #removals = 0;
  #filters?: string;

  constructor(source: Source<Item>) {
    this.#source = source;
  }

  /** Returns how to stop. */
  follow(): () => void {
    const { concerns, filters = signal("") } = this.#source;
    const start = (): void => {
      this.#pages = 1;
      this.reload();
    };
    // A subscription is also called at once.
    const stops = [onActivity(concerns, this.reload), filters.subscribe(start)];
    return () => {
      for (const stop of stops) stop();
    };
  }

  loadMore(): void {
    this.#pages += 1;
    this.reload();
  }

  find(id: string | undefined): Row<Item> | undefined {
    return this.rows.value.find((row) => row.item.id === id);
  }

  /** Puts the rows in the items' order, with the new ones. A row that is gone is dropped, or kept where it is. */
  tidy(keep: (id: string) => boolean = () => false): void {
    const before = this.rows.peek();
    const rows = (this.items.peek() ?? []).map((item) => ({ item, gone: false }));
    let above: string | undefined;
    for (const row of before.filter(({ item, gone }) => !gone || keep(item.id))) {
      if (row.gone) rows.splice(rows.findIndex(({ item }) => item.id === above) + 1, 0, row);
      above = row.item.id;
    }
    if (rows.length !== before.length || rows.some(({ item }, at) => item.id !== before[at]?.item.id))
      this.rows.value = rows;
  }

  /** Takes out what this person has just dealt with. */
  remove(...ids: string[]): void {
    batch(() => {
      this.items.value = this.items.value?.filter((item) => !ids.includes(item.id));
      this.rows.value = this.rows.value.filter((row) => !ids.includes(row.item.id));
    });
    this.#removals += 1;
    this.reload();
  }

  /** The item to open after this one: the next that is still there, else the last before it. */
  neighbourOf(id: string): string | undefined {
    const rows = this.rows.value.filter((row) => !row.gone || row.item.id === id);
    const index = rows.findIndex((row) => row.item.id === id);
    return (rows[index + 1] ?? rows[index - 1])?.item.id;
  }

  async #load(): Promise<void> {
    const [removals, filters] = [this.#removals, this.#source.filters?.peek()];
    try {
      const pages = [await this.#source.load()];
      for (let next = pages[0]?.next; next && pages.length < this.#pages; next = pages.at(-1)?.next) {
        pages.push(await this.#source.load(next));
      }
      // An answer from before a removal would bring the row back. Either change has asked for another load.
      if (removals !== this.#removals || filters !== this.#source.filters?.peek()) return;
      const items = pages.flatMap((page) => page.items);
      batch(() => {
        if (filters !== this.#filters) this.rows.value = [];
        this.#filters = filters;
        this.#merge(items);
        this.hasMore.value = Boolean(pages.at(-1)?.next);
        this.problem.value = undefined;
      });
    } catch (error) {
      this.problem.value = toProblem(error);
    }
  }

  #merge(items: Item[]): void {
    const fresh = new Map(items.map((item) => [item.id, item]));
    const rows = this.rows.value.map(({ item }) => ({ item: fresh.get(item.id) ?? item, gone: !fresh.has(item.id) }));
    const listed = new Set(rows.map((row) => row.item.id));
    // What belongs below every row moves none of them. The rest waits until the list is tidied.
    const below = items.slice(items.findLastIndex(({ id }) => listed.has(id)) + 1);
    this.rows.value = [...rows, ...below.map((item) => ({ item, gone: false }))];
    this.items.value = items;
  }
}
