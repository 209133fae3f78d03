import type {
  Account,
  AccountChange,
  Admission,
  Key,
  KeyScope,
  NewAccount,
  TriedChange,
} from "../../src/core/access.js";
import type { ApiReplies, Reply } from "../../src/core/api.js";
import type { Shortfall } from "../../src/core/request.js";
import { address, send } from "./http.js";
import { at } from "./routes.js";

export const admin = {
  users: (): Reply<"listUsers"> => send("GET", at("users")),
  add: (name: string, account: NewAccount): Promise<Account> => send("POST", at("users"), { name, ...account }),
  change: (name: string, change: AccountChange): Promise<Account> => send("POST", at("users", name), change),
  async tryChange(name: string, change: TriedChange): Promise<Shortfall[]> {
    return (await send<ApiReplies["tryUserChange"]>("POST", at("users", name, "try-change"), change)).shortfalls;
  },
  remove: (name: string): Promise<Account> => send("DELETE", at("users", name)),
  link: (name: string): Reply<"makeUserLink"> => send("POST", at("users", name, "link")),
  admit: (id: string, as: Admission): Promise<Account> => send("POST", at("newcomers", id, "admit"), as),
  dismiss: (id: string): Promise<void> => send("DELETE", at("newcomers", id)),
  keys: (): Reply<"listKeys"> => send("GET", at("keys")),
  createKey: (name: string, scope: KeyScope): Reply<"createKey"> => send("POST", at("keys"), { name, ...scope }),
  revokeKey: (name: string): Promise<Key> => send("DELETE", at("keys", name)),
  changes: (last: number): Reply<"listAccessChanges"> => send("GET", address("access-changes", { last })),
};
