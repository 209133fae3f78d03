import type {
  AccessChange,
  Account,
  AccountChange,
  Admission,
  Key,
  KeyScope,
  NewAccount,
  Newcomer,
  TriedChange,
} from "../../src/core/access.js";
import type { Shortfall } from "../../src/core/request.js";
import { address, send } from "./http.js";
import { at } from "./routes.js";

export const admin = {
  users: (): Promise<{ users: Account[]; newcomers: Newcomer[]; groups: string[] }> => send("GET", at("users")),
  add: (name: string, account: NewAccount): Promise<Account> => send("POST", at("users"), { name, ...account }),
  change: (name: string, change: AccountChange): Promise<Account> => send("POST", at("users", name), change),
  async tryChange(name: string, change: TriedChange): Promise<Shortfall[]> {
    return (await send<{ shortfalls: Shortfall[] }>("POST", at("users", name, "try-change"), change)).shortfalls;
  },
  remove: (name: string): Promise<Account> => send("DELETE", at("users", name)),
  link: (name: string): Promise<{ token: string }> => send("POST", at("users", name, "link")),
  admit: (id: string, as: Admission): Promise<Account> => send("POST", at("newcomers", id, "admit"), as),
  dismiss: (id: string): Promise<void> => send("DELETE", at("newcomers", id)),
  keys: (): Promise<{ keys: Key[] }> => send("GET", at("keys")),
  createKey: (name: string, scope: KeyScope): Promise<Key & { key: string }> =>
    send("POST", at("keys"), { name, ...scope }),
  revokeKey: (name: string): Promise<Key> => send("DELETE", at("keys", name)),
  changes: (last: number): Promise<{ changes: AccessChange[] }> => send("GET", address("access-changes", { last })),
};
