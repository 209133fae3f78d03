// Parsed contents by hash, so that each step of a round need not read its arguments and results again. A hash names
// one value for ever, so nothing here can be stale. The values are shared, and so frozen.

/** Room for the largest round that the default limits allow, as JSON. */
const MAX_CHARACTERS = 64 * 1024 * 1024;
/** Every run has a small value of its own, and only the recent ones are needed again. */
const MAX_VALUES = 1024;

/** Least recently used first. */
const cache = new Map<string, { value: unknown; characters: number }>();
let characters = 0;

export function freeze(value: unknown): unknown {
  if (typeof value === "object" && value !== null)
    for (const inner of Object.values(Object.freeze(value))) freeze(inner);
  return value;
}

export function cachedContent(hash: string): unknown {
  const entry = cache.get(hash);
  if (entry && cache.delete(hash)) cache.set(hash, entry);
  return entry?.value;
}

export function cachedLength(hash: string): number | undefined {
  return cache.get(hash)?.characters;
}

/** Gives the shared value for this JSON. */
export function cacheContent(hash: string, json: string): unknown {
  const known = cachedContent(hash);
  if (known !== undefined) return known;
  const value = freeze(JSON.parse(json));
  cache.set(hash, { value, characters: json.length });
  characters += json.length;
  for (const [oldest, entry] of cache) {
    if (characters <= MAX_CHARACTERS && cache.size <= MAX_VALUES) break;
    cache.delete(oldest);
    characters -= entry.characters;
  }
  return value;
}
