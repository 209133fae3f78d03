// Parsed, 40 MB of `{},` takes 800 MB. So a large body's values are counted first, and one over a limit is never built.
import { createScanner } from "jsonc-parser";
import { type Limits, limitExceeded } from "../core/limits.js";

/** Beyond any that the routes' own checks let through. */
const MAX_DEPTH = 1000;
const MAX_FIELDS = 100;
const LISTS = ["calls", "answers"];

/** A value takes two characters at the least, with its comma. */
function mostValuesIn(field: string, limits: Limits): { most: number; limit: keyof Limits } {
  if (field === "state") return { most: limits.stateBytes / 2, limit: "stateBytes" };
  // A call has its arguments, their raw form, a schema and a footprint.
  return { most: limits.argumentBytes * (field === "calls" ? 2 : 1), limit: "argumentBytes" };
}

/** Refuses what is sure to be over a limit. Whether the text is JSON at all is for the parser to say. */
export function checkOutline(text: string, limits: Limits): void {
  const scanner = createScanner(text, true);
  let [depth, fields, items, values] = [0, 0, 0, 0];
  let field = "";
  let room = mostValuesIn(field, limits);
  // A token is known by its first character.
  const next = (): string => {
    scanner.scan();
    return text.charAt(scanner.getTokenOffset());
  };
  for (let [before, token] = ["", next()]; token; [before, token] = [token, next()]) {
    const opens = token === "{" || token === "[";
    if (opens) depth++;
    else if (token === "}" || token === "]") depth--;
    else if (token === '"' && depth === 1 && before !== ":") {
      [field, items, values] = [scanner.getTokenValue(), 1, 0];
      room = mostValuesIn(field, limits);
      if (++fields > MAX_FIELDS) throw limitExceeded(limits, "argumentBytes", "The size of the body");
    }
    // A tool's result is never refused, since the tool has already run.
    if (field === "output" || !(opens || token === ",")) continue;

    if (!opens && depth === 2 && LISTS.includes(field)) {
      if (++items > limits.calls) throw limitExceeded(limits, "calls", `The number of ${field}`);
      values = 0;
    }
    if (depth > MAX_DEPTH) throw limitExceeded(limits, "argumentDepth", "The nesting of the body");
    if (++values > room.most) throw limitExceeded(limits, room.limit, "The size of a value in the body");
  }
}
