import { batch, computed, signal } from "@preact/signals";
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
  /** New items belong at the top, so they wait until the list is tidied. */
  newestFirst?: boolean;
}

/** A list that follows the server without moving a row: rows move only in `tidy`. */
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

  constructor(source: Source<Item>) {
    this.#source = source;
  }

  /** Returns how to stop. */
  follow(): () => void {
    this.reload();
    return onActivity(this.#source.concerns, this.reload);
  }

  loadMore(): void {
    this.#pages += 1;
    this.reload();
  }

  find(id: string | undefined): Row<Item> | undefined {
    return this.rows.value.find((row) => row.item.id === id);
  }

  /** Drops the rows that are gone, except those to keep, and lets new ones in. */
  tidy(keep: (id: string) => boolean = () => false): void {
    const rows = this.rows.peek().filter((row) => !row.gone || keep(row.item.id));
    const listed = new Set(rows.map((row) => row.item.id));
    const arrived = (this.items.peek() ?? []).filter((item) => !listed.has(item.id));
    if (arrived.length === 0 && rows.length === this.rows.peek().length) return;
    this.rows.value = [...arrived.map((item) => ({ item, gone: false })), ...rows];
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
    const removals = this.#removals;
    try {
      const pages = [await this.#source.load()];
      for (let next = pages[0]?.next; next && pages.length < this.#pages; next = pages.at(-1)?.next) {
        pages.push(await this.#source.load(next));
      }
      // An answer from before a removal would bring the row back.
      if (removals !== this.#removals) return;
      const items = pages.flatMap((page) => page.items);
      batch(() => {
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
    const from = this.#source.newestFirst ? items.findIndex((item) => listed.has(item.id)) : 0;
    const below = from < 0 && rows.length > 0 ? [] : items.slice(Math.max(from, 0));
    this.rows.value = [...rows, ...below.filter(({ id }) => !listed.has(id)).map((item) => ({ item, gone: false }))];
    this.items.value = items;
  }
}
