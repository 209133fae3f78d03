import type { ValueSource } from "../core/value-source.js";
import { clip } from "../text/visible.js";

/** A `reader` who wrote the value is called "you". */
export function describeSource({ source, by = "the user", tool, firstIn }: ValueSource, reader?: string): string {
  const words = {
    user: `${by === reader ? "you" : by} wrote this`,
    trusted: `in the result of ${tool}, which is trusted`,
    approved: `approved earlier, in a call to ${tool}`,
    untrusted: `only in the result of ${tool}, which is untrusted`,
    unlabelled: `only in the result of ${tool}, which nothing vouches for`,
    written: `first in the agent's own call to ${tool}`,
    echoed: `${tool} only repeated it from the agent's own call`,
    nowhere: "not in the user's words, or in any result that is kept",
  }[source];
  return firstIn ? `${words}; first seen in the result of ${firstIn}, which is untrusted` : words;
}

/** The value is quoted, so that it cannot pass for a mark. The card's arguments have it whole. */
export function sourceLine(source: ValueSource, reader?: string): string {
  return `${JSON.stringify(clip(source.value, 200))}: ${describeSource(source, reader)}`;
}
