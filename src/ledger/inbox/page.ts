/** A page of large calls ends early, so that a listing cannot exhaust a server's memory. */
export const PAGE_CHARACTERS = 8 * 1024 * 1024;

export interface PageSize {
  limit?: number;
  characters?: number;
}

/**
 * Loads rows until the page is full. Give one row more than the limit, to learn whether another page follows.
 * `next` is the id to go on after.
 */
export async function fillPage<Row extends { id: string }, Item>(
  rows: Row[],
  { limit = Infinity, characters }: PageSize,
  load: (row: Row) => Promise<Item | undefined>,
): Promise<{ items: Item[]; next?: string }> {
  const items: Item[] = [];
  let room = characters ?? Infinity;
  for (const [index, row] of rows.entries()) {
    if (index >= limit || room <= 0) return { items, next: rows[index - 1]?.id };
    const item = await load(row);
    if (item === undefined) continue;
    items.push(item);
    if (characters) room -= JSON.stringify(item).length;
  }
  return { items };
}
