import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as FirstClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as FirstStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as FirstHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as firstTypes from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished } from "vitest";
import { newCli } from "../support/cli.js";
import { bundled, CLI, cleanEnvironment, ROOT } from "../support/processes.js";

const reference = (name) => [
  process.execPath,
  bundled(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`),
];
export const FILESYSTEM = reference("filesystem");
export const EVERYTHING = [...reference("everything"), "stdio"];
export const SCRIPTED = [process.execPath, `${ROOT}test/mcp/scripted-server.mjs`];
export const FIXTURE = [process.execPath, bundled("scripts/mcp-conformance/fixture.mjs")];
export const TOKEN = "a-token-for-these-tests";
export const CLIENTS = ["SDK 1", "SDK 2, legacy", "SDK 2, modern"];
export const PAY = { name: "pay", inputSchema: { type: "object", properties: { amount: { type: "number" } } } };
export const ENVELOPE = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
};

export const textOf = (result) => result.content.map((block) => block.text).join("\n");

const FIRST_SCHEMAS = {
  "sampling/createMessage": firstTypes.CreateMessageRequestSchema,
  "elicitation/create": firstTypes.ElicitRequestSchema,
  "roots/list": firstTypes.ListRootsRequestSchema,
};

/** A real client of either SDK generation. `to` is a URL or a command, and `answers` its handlers by method. */
export async function connectClient(kind, to, answers = {}) {
  const first = kind === "SDK 1";
  const capabilities = Object.fromEntries(Object.keys(answers).map((method) => [method.split("/")[0], {}]));
  const era = kind === "SDK 2, modern" && { versionNegotiation: { mode: { pin: "2026-07-28" } } };
  const client = new (first ? FirstClient : Client)({ name: "tester", version: "1" }, { capabilities, ...era });
  for (const [method, answer] of Object.entries(answers))
    client.setRequestHandler(first ? FIRST_SCHEMAS[method] : method, answer);
  const heard = [];
  client.fallbackNotificationHandler = async (notice) => void heard.push(notice);
  const requestInit = { headers: { Authorization: `Bearer ${TOKEN}` } };
  const transport =
    typeof to === "string"
      ? new (first ? FirstHttp : StreamableHTTPClientTransport)(new URL(to), { requestInit })
      : new (first ? FirstStdio : StdioClientTransport)({ ...to, stderr: "ignore" });
  onTestFinished(() => client.close());
  await client.connect(transport);
  const call = (name, args = {}, options = {}) =>
    first
      ? client.callTool({ name, arguments: args }, undefined, options)
      : client.callTool({ name, arguments: args }, options);
  return { client, call, heard };
}

/** A client that writes its own lines, to see and send exactly what crosses the wire. */
function wireClient(proxy) {
  const messages = [];
  let lastId = 0;
  createInterface({ input: proxy.child.stdout }).on("line", (line) => messages.push(JSON.parse(line)));
  const write = (value) => proxy.child.stdin.write(`${JSON.stringify(value)}\n`);
  const send = (message) => write({ jsonrpc: "2.0", ...message });
  const begin = (method, params) => {
    send({ id: ++lastId, method, params });
    return lastId;
  };
  const replyTo = async (id) => {
    const find = () => messages.find((message) => message.id === id && !message.method);
    await expect.poll(find).toBeDefined();
    const { jsonrpc: _, id: __, ...reply } = find();
    return reply;
  };
  const request = (method, params) => replyTo(begin(method, params));
  return {
    ...proxy,
    messages,
    write,
    send,
    begin,
    replyTo,
    request,
    call: (args, more) => request("tools/call", { name: "pay", arguments: args, ...more }),
    beginCall: (args, more) => begin("tools/call", { name: "pay", arguments: args, ...more }),
    /** Resolves once the proxy has read all that was sent before. */
    async cancel(requestId, reason) {
      send({ method: "notifications/cancelled", params: { requestId, reason } });
      await request("ping");
    },
  };
}

/** A workspace and a store, with ways to start proxies in it. */
export async function newWorkspace(policy?) {
  const cli = await newCli();
  const write = (name, text = "") => writeFileSync(join(cli.cwd, name), text);
  const setTools = (...tools) => write("tools.json", JSON.stringify(tools));
  setTools(PAY);
  if (policy) write("holdpoint.yaml", policy);
  const received = () =>
    existsSync(join(cli.cwd, "received.jsonl"))
      ? cli
          .read("received.jsonl")
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line))
      : [];
  const startWire = (flags = [], { server = SCRIPTED, env = {} } = {}) =>
    wireClient(
      cli.spawn(["mcp", "--name", "bank", ...flags, ...(flags.includes("--url") ? [] : ["--", ...server])], { env }),
    );
  return {
    ...cli,
    write,
    setTools,
    received,
    startWire,
    /** The arguments of every call that reached the scripted server. */
    ran: () => received().flatMap(({ method, params }) => (/tools.call/i.test(method) ? [params.arguments] : [])),
    stdio: (...args) => ({
      command: process.execPath,
      args: [CLI, "mcp", ...args],
      cwd: cli.cwd,
      env: cleanEnvironment(cli.env),
    }),
    async session(flags?, options?) {
      const wire = startWire(flags, options);
      await wire.request("initialize", {
        protocolVersion: "2025-11-25",
        capabilities: {},
        clientInfo: { name: "wire", version: "1" },
      });
      wire.send({ method: "notifications/initialized" });
      return wire;
    },
    async listen(...args) {
      const proxy = cli.spawn(["mcp", "--listen", "0", ...args], { env: { HOLDPOINT_MCP_TOKEN: TOKEN } });
      await proxy.says("/mcp\n");
      return { ...proxy, url: /listening on (\S+)/.exec(proxy.output.stderr)[1] };
    },
    approve: ({ id, fingerprint, calls }, answer = {}) =>
      cli.gate.inbox.decide(id, {
        by: "ana",
        fingerprint,
        answers: [{ call: calls[0].id, decision: "approve", ...answer }],
      }),
    /** The call events so far, such as `succeeded`. */
    history: async () =>
      (await cli.gate.inbox.events())
        .map(({ type }) => type)
        .filter((type) => type.startsWith("call."))
        .map((type) => type.slice(5)),
  };
}

/** A replay that comes a second or more after the call ended says so. */
export function withoutAge({ result, error }) {
  if (error) return { error: { ...error, message: error.message.split("\nNothing was run now.")[0] } };
  return {
    result: { ...result, content: result.content.filter(({ text }) => !text.startsWith("Nothing was run now.")) },
  };
}
