import { HoldpointError } from "../core/errors.js";
import type { SqlValue } from "./store.js";

/**
 * Refuses text that would not come back as it went in: one database cuts it at a NUL and the other fails, and both
 * replace a lone surrogate. JSON escapes the two, so whatever is stored as JSON passes.
 */
export function checkParameters(parameters: SqlValue[]): SqlValue[] {
  if (parameters.some((value) => typeof value === "string" && (value.includes("\0") || !value.isWellFormed()))) {
    throw new HoldpointError("invalid_input", "A name or id holds a NUL or a lone surrogate, which cannot be stored.");
  }
  return parameters;
}
