import { addAccount, changeAccount } from "../../src/accounts/accounts.js";
import { createKey } from "../../src/accounts/keys.js";
import { issue } from "../../src/accounts/sign-ins.js";
import { listen } from "../../src/server/listen.js";
import { wireHandler } from "../../src/wiring/wire-handler.js";

/** A real server in this process, on loopback. The caller stops it. */
export async function startServer({ port = 0, ...options }) {
  const logs = [];
  const keep = (level) => (fields, message) => logs.push({ level, message, ...fields });
  const log = Object.fromEntries(["debug", "info", "warn", "error"].map((level) => [level, keep(level)]));
  const { handler, store } = await wireHandler({ log, ...options, policy: options.policy ?? {} });
  const { url, stop } = await listen(handler, "127.0.0.1", port);
  return {
    url,
    store,
    logs,
    stop,
    port: Number(new URL(url).port),
    key: async (name, scope) => (await createKey(store, name, scope)).key,
    /** The token of a person with these rights. */
    async person(name, { admin = false, groups = [] } = {}) {
      await addAccount(store, name, { admin, groups }).catch(() => changeAccount(store, name, { admin, groups }));
      return store.write((tx) => issue(tx, name, "by-password"));
    },
  };
}
