/** A page of large calls ends early, so that a listing cannot exhaust a server's memory. */
export const PAGE_CHARACTERS = 8 * 1024 * 1024;

export interface PageSize {
  limit?: number;
  characters?: number;
}

/**
 * Loads rows until the page is full. Give one row more than the limit, to learn whether another page follows.
 * If one does, `last` is the row to go on after.
 */
export async function fillPage<Row, Item>(
  rows: Row[],
  { limit = Infinity, characters }: PageSize,
  load: (row: Row) => Promise<Item | undefined>,
): Promise<{ items: Item[]; last?: Row }> {
  const items: Item[] = [];
  let room = characters ?? Infinity;
  for (const [index, row] of rows.entries()) {
    if (index >= limit || room <= 0) return { items, last: rows[index - 1] };
    const item = await load(row);
    if (item === undefined) continue;
    items.push(item);
    if (characters) room -= JSON.stringify(item).length;
  }
  return { items };
}
