/**
 * Gives each call an id that the conversation has not used. Frameworks and providers pair results with calls by
 * id, so a reused or empty one would have a call skipped, or answered with another's result.
 */
export function idMaker(used: Iterable<string | undefined>): (given: string | null | undefined) => string {
  const taken = new Set(used);
  const lastSuffix = new Map<string, number>();
  return (given) => {
    const stem = given || "call";
    let id = given || "";
    while (id === "" || taken.has(id)) {
      const suffix = (lastSuffix.get(stem) ?? 1) + 1;
      lastSuffix.set(stem, suffix);
      id = `${stem}_${suffix}`;
    }
    taken.add(id);
    return id;
  };
}
