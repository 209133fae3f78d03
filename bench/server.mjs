// Servers in processes of their own, and a client that is as light as Node's can be.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { addAccount } from "../dist/accounts/accounts.js";
import { createKey } from "../dist/accounts/keys.js";
import { issue } from "../dist/accounts/sign-ins.js";
import { openStore } from "../dist/wiring/open-store.js";
import { scratchFolder } from "./measure.mjs";
import { POLICY } from "./refunds.mjs";

export const CLI = fileURLToPath(new URL("../dist/cli/main.cjs", import.meta.url));

/** Starts Node with these arguments, and gives the first URL that it prints. */
export async function startNode(args) {
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => child.kill("SIGKILL"));
  const exited = once(child, "exit");
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  const url = /http:\S+/.exec(line)?.[0];
  if (!url) throw new Error(`${args.join(" ")} did not start.`);
  return { url, stop: () => child.kill() && exited };
}

/** Two agents' keys, a monitor's, and a person's sign-in. */
export async function credentialsIn(location) {
  const store = await openStore(location);
  await addAccount(store, "ana", { admin: true });
  const credentials = {
    key: (await createKey(store, "agent", { scope: "owner", owner: "ana" })).key,
    otherKey: (await createKey(store, "other", { scope: "owner", owner: "ben" })).key,
    monitor: (await createKey(store, "monitor", { scope: "metrics" })).key,
    person: await store.write((tx) => issue(tx, "ana", "by-password")),
  };
  await store.close();
  return credentials;
}

export function startServer(store, nodeFlags = [], rules = POLICY) {
  const policy = join(scratchFolder(), "holdpoint.yaml");
  writeFileSync(policy, JSON.stringify(rules));
  const flags = ["--port", "0", "--store", store, "--policy", policy, "--log-level", "warn"];
  return startNode([...nodeFlags, CLI, "serve", ...flags]);
}

/** `holdpoint serve` on a new SQLite file. */
export async function serverOnSqlite(nodeFlags) {
  const store = join(scratchFolder(), "holdpoint.db");
  const credentials = await credentialsIn(store);
  return { store, ...credentials, ...(await startServer(store, nodeFlags)) };
}

/** Gives the reply's status and text. With a body, it is a POST. */
export function rawClient(url, token) {
  const { hostname, port } = new URL(url);
  const agent = new Agent({ keepAlive: true });
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  return (path, body) =>
    new Promise((resolve, reject) => {
      const method = body === undefined ? "GET" : "POST";
      const onResponse = (response) => {
        let text = "";
        response.setEncoding("utf8").on("data", (chunk) => {
          text += chunk;
        });
        response.on("end", () => resolve({ status: response.statusCode, text })).on("error", reject);
      };
      request({ hostname, port, path, method, headers, agent }, onResponse).on("error", reject).end(body);
    });
}

/** The same through `fetch`, as most programs would, which costs the client several times as much. */
export function fetchClient(url, token) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  return async (path, body) => {
    const response = await fetch(url + path, { method: body === undefined ? "GET" : "POST", headers, body });
    return { status: response.status, text: await response.text() };
  };
}

/** Sends and gives JSON. Anything but success throws. */
export function client(url, token, over = rawClient) {
  const send = over(url, token);
  return async (path, body) => {
    const { status, text } = await send(path, body && JSON.stringify(body));
    if (status !== 200) throw new Error(`${path} answered ${status}: ${text}`);
    return JSON.parse(text);
  };
}

/** A function that gives the server's own figures. */
export function monitorOf({ url, monitor }) {
  const send = rawClient(url, monitor);
  return async () => {
    const { text } = await send("/metrics");
    const value = (name) => Number(new RegExp(`^${name} (.+)$`, "m").exec(text)[1]);
    return {
      megabytes: value("process_resident_memory_bytes") / 1e6,
      processorSeconds: value("process_cpu_seconds_total"),
      waiters: value("holdpoint_waiters"),
    };
  };
}
