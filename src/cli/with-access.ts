import * as accounts from "../accounts/accounts.js";
import { listAccessChanges } from "../accounts/changes.js";
import { createKey, listKeys, revokeKey } from "../accounts/keys.js";
import { admitNewcomer, listNewcomers } from "../accounts/newcomers.js";
import { takeCheckpoint } from "../audit/checkpoint.js";
import { Connection, pathOf } from "../client/connection.js";
import type {
  AccessChange,
  Account,
  AccountChange,
  Admission,
  Key,
  KeyScope,
  NewAccount,
  Newcomer,
} from "../core/access.js";
import { HoldpointError } from "../core/errors.js";
import type { Checkpoint } from "../core/events.js";
import type { Erased } from "../core/ledger.js";
import { erase } from "../ledger/upkeep/erase.js";
import { osUser } from "../runtime/process.js";
import { serverAddress } from "../schema/urls.js";
import type { Store } from "../store/store.js";
import type { StoreFlags } from "./flags.js";
import { savedSignIns, serverUrl } from "./remote-server.js";
import { withStore } from "./with-store.js";

/** What an admin manages, in a store or behind a server. */
interface Access {
  users(): Promise<{ users: Account[]; newcomers: Newcomer[] }>;
  add(name: string, account: NewAccount): Promise<Account>;
  change(name: string, change: AccountChange): Promise<Account>;
  remove(name: string): Promise<Account>;
  link(name: string): Promise<{ token: string }>;
  admit(newcomer: string, as: Admission): Promise<Account>;
  changes(last: number): Promise<{ changes: AccessChange[] }>;
  keys(): Promise<{ keys: Key[] }>;
  createKey(name: string, scope: KeyScope): Promise<Key & { key: string }>;
  revokeKey(name: string): Promise<Key>;
  erase(owner: string): Promise<Erased>;
  checkpoint(): Promise<Checkpoint>;
}

function accessIn(store: Store): Access {
  return {
    users: async () => ({ users: await accounts.listAccounts(store), newcomers: await listNewcomers(store) }),
    add: (name, account) => accounts.addAccount(store, name, account),
    change: (name, change) => accounts.changeAccount(store, name, change),
    remove: (name) => accounts.removeAccount(store, name),
    link: async (name) => ({ token: await accounts.makeLink(store, name) }),
    admit: (newcomer, as) => admitNewcomer(store, newcomer, as),
    changes: async (last) => ({ changes: await listAccessChanges(store, last) }),
    keys: async () => ({ keys: await listKeys(store) }),
    createKey: (name, scope) => createKey(store, name, scope),
    revokeKey: (name) => revokeKey(store, name),
    erase: (owner) => erase(store, owner, `cli:${osUser()}`),
    checkpoint: () => takeCheckpoint(store),
  };
}

function accessOver(server: Connection): Access {
  return {
    users: () => server.send("GET", "users"),
    add: (name, account) => server.send("POST", "users", { body: { name, ...account } }),
    change: (name, body) => server.send("POST", pathOf("users", name), { body }),
    remove: (name) => server.send("DELETE", pathOf("users", name)),
    link: (name) => server.send("POST", pathOf("users", name, "link")),
    admit: (newcomer, body) => server.send("POST", pathOf("newcomers", newcomer, "admit"), { body }),
    changes: (last) => server.send("GET", "access-changes", { query: { last } }),
    keys: () => server.send("GET", "keys"),
    createKey: (name, scope) => server.send("POST", "keys", { body: { name, ...scope } }),
    revokeKey: (name) => server.send("DELETE", pathOf("keys", name)),
    erase: (owner) => server.send("POST", "erasures", { body: { owner } }),
    checkpoint: () => server.send("GET", "audit/checkpoint"),
  };
}

/** Through the server where its user is signed in to it and names no store. An agent's shell never borrows that. */
export async function withAccess(
  flags: StoreFlags,
  use: (access: Access) => Promise<void>,
  withOwn = withStore,
): Promise<void> {
  const url = process.env.HOLDPOINT_STORE || process.env.HOLDPOINT_KEY ? undefined : serverUrl(flags);
  const saved = url && savedSignIns()[serverAddress(url)];
  if (url && !saved && !process.env.HOLDPOINT_HOME) {
    throw new HoldpointError(
      "unauthenticated",
      "Sign in to HOLDPOINT_URL as an admin, or name its store with --store.",
    );
  }
  if (!saved) return withOwn(flags, (store) => use(accessIn(store)));
  const server = new Connection(url, saved.token);
  try {
    await use(accessOver(server));
  } finally {
    server.close();
  }
}
