import { isName } from "../../core/names.js";
import type { Conversation } from "./call-site.js";

/** Leaves room for a suffix within the length of a name. */
const MAX_STEM_LENGTH = 256;

/**
 * Gives each call an id that the conversation has not used. Frameworks and providers pair results with calls by
 * id, so a reused or empty one would have a call skipped, or answered with another's result.
 */
export function idMaker(
  used: (string | undefined)[],
  conversation?: Pick<Conversation, "reservedIds">,
): (given: string | null | undefined) => string {
  const taken = new Set([...used, ...(conversation?.reservedIds ?? [])]);
  const lastSuffix = new Map<string, number>();
  return (given) => {
    // An id that no store would keep, such as one that is too long, is replaced as an empty one is.
    let id = isName(given) ? given : "";
    const stem = id !== "" && id.length <= MAX_STEM_LENGTH ? id : "call";
    while (id === "" || taken.has(id)) {
      const suffix = (lastSuffix.get(stem) ?? 1) + 1;
      lastSuffix.set(stem, suffix);
      id = `${stem}_${suffix}`;
    }
    taken.add(id);
    return id;
  };
}
