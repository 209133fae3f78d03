import type { Inbox } from "../core/inbox.js";
import { createGate } from "../wiring/create-gate.js";
import type { StoreFlags } from "./flags.js";

export async function withInbox(flags: StoreFlags, use: (inbox: Inbox) => Promise<void>): Promise<void> {
  // A request is judged by the policy that it keeps, so a broken file in this folder must not get in the way.
  const gate = await createGate({ store: flags.store, policy: {} });
  try {
    await use(gate.inbox);
  } finally {
    await gate.close();
  }
}
