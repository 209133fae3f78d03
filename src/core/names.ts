import { HoldpointError } from "./errors.js";

// Short enough for any database's index.
const MAX_NAME_BYTES = 1024;

export function isName(value: unknown): value is string {
  return (
    typeof value === "string" &&
    value.trim() !== "" &&
    Buffer.byteLength(value) <= MAX_NAME_BYTES &&
    !value.includes("\0") &&
    value.isWellFormed()
  );
}

export const NAME_RULE = `text that is not blank, has no NUL and fits in ${MAX_NAME_BYTES} bytes`;

/** An owner, thread, key or id: text that every store keeps and compares exactly. */
export function requireName(value: unknown, what: string): string {
  if (!isName(value)) throw new HoldpointError("invalid_input", `${what} must be ${NAME_RULE}.`);
  return value;
}

/** No `__`, and no `_` at the end: `mcp__N__tool` must split in one way only. */
export const MCP_SERVER_NAME = /^[a-z0-9]+([._-][a-z0-9]+)*$/i;
