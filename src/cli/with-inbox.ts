import { HoldpointError } from "../core/errors.js";
import type { Inbox } from "../core/inbox.js";
import { osUser } from "../runtime/process.js";
import { serverAddress } from "../schema/urls.js";
import { wireGate } from "../wiring/create-gate.js";
import type { StoreFlags } from "./flags.js";
import { savedSignIns, serverUrl } from "./remote-server.js";

/** `me` is the name of whoever is at the terminal. */
type Use = (inbox: Inbox, me: string) => Promise<void>;

async function withRemoteInbox(url: string, use: Use): Promise<void> {
  const [{ Connection }, { remoteInbox }] = await Promise.all([
    import("../client/connection.js"),
    import("../client/remote-inbox.js"),
  ]);
  // A shell that has an agent's key may be an agent's, so it never gets the person's sign-in.
  const key = process.env.HOLDPOINT_KEY;
  const saved = key ? undefined : savedSignIns()[serverAddress(url)];
  if (!key && !saved) throw new HoldpointError("unauthenticated", "You are not signed in to HOLDPOINT_URL.");
  const connection = new Connection(url, key || saved?.token);
  try {
    await use(remoteInbox(connection), saved?.name ?? osUser());
  } finally {
    connection.close();
  }
}

export async function withInbox(flags: StoreFlags, use: Use): Promise<void> {
  const url = serverUrl(flags);
  if (url !== undefined) return withRemoteInbox(url, use);
  // A request is judged by the policy that it keeps, so a broken file in this folder must not get in the way.
  const { gate } = await wireGate({ store: flags.store, policy: {} });
  try {
    await use(gate.inbox, osUser());
  } finally {
    await gate.close();
  }
}
