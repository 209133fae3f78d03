import { join } from "node:path";
import { Connection } from "../../src/client/connection.js";
import { remoteInbox } from "../../src/client/remote-inbox.js";
import { storeFolder } from "./scratch.js";
import { startServer } from "./server.js";

/** Each gate gets a server with its policy and approvers. They share one store, as a fleet does. */
export async function httpBackend() {
  const store = join(storeFolder(), "store", "holdpoint.db");
  const front = await startServer({ store, policy: { mode: "open" } });
  const key = await front.key("agent", { scope: "any-owner" });
  const [servers, connections] = [[front], []];
  const inboxWith = (token) => {
    connections.push(new Connection(front.url, token));
    return remoteInbox(connections.at(-1));
  };

  // Embedded, whoever is named is an admin, so here they are too.
  const tokenOf = (by) =>
    front.person((by?.name ?? by ?? "nobody").replace(/^cli:/, ""), { admin: true, groups: by?.groups });
  const as = (method) => async (id, input) => inboxWith(await tokenOf(input?.by))[method](id, input);
  const changes = [
    "decide",
    "approve",
    "deny",
    "abort",
    "tryEdit",
    "resolve",
    "revoke",
    "resetBudget",
    "pause",
    "unpause",
    "withdraw",
  ];
  // No one person sees every request, so the suite looks on through a key that acts for any owner.
  const inbox = { ...inboxWith(key), ...Object.fromEntries(changes.map((method) => [method, as(method)])) };

  return {
    store,
    async connect({ policy, approvers, limits, ...options }) {
      servers.push(await startServer({ store, policy, approvers, limits, leaseMs: options.leaseMs }));
      return { ...options, server: { url: servers.at(-1).url, key } };
    },
    inbox: () => inbox,
    decider: async (by) => ({ server: { url: front.url, key: await tokenOf(by) } }),
    async close() {
      for (const connection of connections) connection.close();
      await Promise.all(servers.map((server) => server.stop()));
    },
  };
}
