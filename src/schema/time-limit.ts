import { Script } from "node:vm";
import { HoldpointError } from "../core/errors.js";
import type { Validator } from "./json-schema.js";

const MAX_MS = 2000;
const CALL = new Script("check()");

/** For a schema that an agent sent. One `pattern` could otherwise keep a server busy for years. */
export function withTimeLimit(validate: Validator): Validator {
  return (value) => {
    try {
      return CALL.runInNewContext({ check: () => validate(value) }, { timeout: MAX_MS });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      const message = `The edit was refused: the tool's schema took over ${MAX_MS} ms to check it.`;
      throw new HoldpointError("invalid_edit", message);
    }
  };
}
