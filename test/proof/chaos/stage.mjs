import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { addAccount } from "../../../dist/accounts/accounts.js";
import { createKey } from "../../../dist/accounts/keys.js";
import { issue } from "../../../dist/accounts/sign-ins.js";
import { openStore } from "../../../dist/wiring/open-store.js";
import { freePort } from "../../../scripts/throwaway-postgres.mjs";
import { Member } from "./cast.mjs";
import { APPROVERS, POLICY } from "./plan.mjs";

async function credentials(location) {
  const store = await openStore(location);
  const { key } = await createKey(store, "workers", { scope: "owner", owner: "ana" });
  await addAccount(store, APPROVERS[1], { admin: true, groups: [] });
  const signIn = await store.write((tx) => issue(tx, APPROVERS[1], "by-password"));
  await store.close();
  return { key, signIn };
}

/** Half of the workers and of the approvers use the store themselves, and half go through one of two servers. */
export async function startMembers({ store, seed, folder, withoutGuard }) {
  const { key, signIn } = await credentials(store);
  const [ports, policyFile] = [[await freePort(), await freePort()], join(folder, "holdpoint.yaml")];
  writeFileSync(policyFile, JSON.stringify(POLICY));
  const embedded = { store, policy: POLICY };
  const remote = (key, port) => ({ server: { url: `http://127.0.0.1:${port}`, key } });
  const execArgv = withoutGuard ? ["--import", new URL("without-guard.mjs", import.meta.url).href] : [];
  const worker = (gate) => new Member("worker.mjs", { seed, folder, gate }, execArgv);
  const approver = (gate, index) => new Member("approver.mjs", { seed, folder, gate, by: APPROVERS[index] });
  return {
    servers: ports.map((port) => new Member("server.mjs", { store, policyFile, port }, execArgv)),
    workers: [embedded, embedded, ...ports.map((port) => remote(key, port))].map(worker),
    approvers: [embedded, remote(signIn, ports[0])].map(approver),
  };
}
