import { existsSync } from "node:fs";
import { HoldpointError } from "../core/errors.js";
import type { Store } from "../store/store.js";
import { locateStore, openStore } from "../wiring/open-store.js";
import type { StoreFlags } from "./flags.js";

/** Somebody who has named only a server means its store, not whatever default one is on this machine. */
export function requireOwnStore(flags: StoreFlags): void {
  const { HOLDPOINT_URL, HOLDPOINT_STORE, HOLDPOINT_HOME } = process.env;
  if (HOLDPOINT_URL && !(flags.store || HOLDPOINT_STORE || HOLDPOINT_HOME)) {
    const message = "This works on the server's store, not through HOLDPOINT_URL. Run it there, with --store.";
    throw new HoldpointError("invalid_input", message);
  }
}

/** For commands that manage the store or access to it. Holding the store is what entitles somebody to them. */
export async function withStore<Result>(flags: StoreFlags, use: (store: Store) => Promise<Result>): Promise<Result> {
  requireOwnStore(flags);
  const store = await openStore(flags.store);
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}

/** A mistyped path would be made into a store, whose trail verifies and which has nothing to erase. */
export function withExistingStore<Result>(flags: StoreFlags, use: (store: Store) => Promise<Result>): Promise<Result> {
  requireOwnStore(flags);
  const location = locateStore(flags.store);
  if (typeof location === "string" && !existsSync(location)) {
    throw new HoldpointError("not_found", `There is no store at ${location}.`);
  }
  return withStore(flags, use);
}
