/** Counts by key, in bounded memory: when it is full, the rarer half is forgotten. */
export class Tally<Entry extends { count: number }> extends Map<string, Entry> {
  static readonly MOST = 10_000;

  /** Counts one more, and gives the entry. */
  add(key: string, first: Omit<Entry, "count">): Entry {
    if (!this.has(key) && this.size >= Tally.MOST) {
      const rarestFirst = [...this].sort(([, a], [, b]) => a.count - b.count);
      for (const [rare] of rarestFirst.slice(0, Tally.MOST / 2)) this.delete(rare);
    }
    const entry = this.get(key) ?? ({ ...first, count: 0 } as Entry);
    entry.count += 1;
    this.set(key, entry);
    return entry;
  }
}
