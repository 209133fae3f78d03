import { join } from "node:path";
import { HoldpointError } from "../core/errors.js";
import { openSqlite } from "../store/sqlite/open.js";
import type { Store } from "../store/store.js";
import { holdpointHome } from "./home.js";

/** By default, the one file that the library and the CLI share. */
export async function openStore(location: string = join(holdpointHome(), "holdpoint.db")): Promise<Store> {
  // The scheme alone is quoted: the rest may hold a password.
  const scheme = /^[a-z][a-z\d+.-]+:\/\//i.exec(location)?.[0];
  if (scheme) throw new HoldpointError("invalid_input", `A store must be a path or ":memory:", not a ${scheme} URL.`);
  return openSqlite(location);
}
