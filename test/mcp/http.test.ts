import { once } from "node:events";
import { createServer, request } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { start } from "../support/processes.js";
import { CLIENTS, connectClient, ENVELOPE, FIXTURE, newWorkspace, PAY, SCRIPTED, TOKEN, textOf } from "./proxy.js";

const HEADERS = {
  authorization: `Bearer ${TOKEN}`,
  "content-type": "application/json",
  accept: "application/json, text/event-stream",
};
const MODERN = { "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": "pay" };
const payment = (more = {}) => ({
  jsonrpc: "2.0",
  id: 1,
  method: "tools/call",
  params: { name: "pay", arguments: { amount: 5 }, ...more },
});
const ACCEPT = { "elicitation/create": () => ({ action: "accept", content: { name: "Ana", color: "red" } }) };

async function post(url, body, headers = {}) {
  const sending = request(url, { method: "POST", headers: { ...HEADERS, ...headers }, agent: false });
  const [response] = await once(sending.end(typeof body === "string" ? body : JSON.stringify(body)), "response");
  return response.on("error", () => {}).setEncoding("utf8");
}

async function beginSession(url) {
  const params = { protocolVersion: "2025-03-26", capabilities: {}, clientInfo: { name: "wire", version: "1" } };
  const response = await post(url, { jsonrpc: "2.0", id: 0, method: "initialize", params });
  await response.toArray();
  return { "mcp-session-id": response.headers["mcp-session-id"] };
}

async function startFixture(...flags) {
  const fixture = start(FIXTURE[0], [FIXTURE[1], "--http", ...flags]);
  await fixture.says("/mcp\n");
  return /http:\S+/.exec(fixture.output.stderr)[0];
}

describe("serving HTTP", () => {
  test("each kind of client has its call held and run", async () => {
    const space = await newWorkspace();
    const proxy = await space.listen("--", ...SCRIPTED);
    for (const [amount, kind] of CLIENTS.entries()) {
      const calling = (await connectClient(kind, proxy.url)).call("pay", { amount });
      await space.approve((await space.requests())[0]);
      expect(textOf(await calling)).toBe("done");
    }
    expect(space.ran()).toEqual([{ amount: 0 }, { amount: 1 }, { amount: 2 }]);
    proxy.child.kill("SIGTERM");
    expect(await proxy.ended).toMatchObject({ code: 0, stdout: "" });
  });

  test("a request without the token, from a foreign page, or at odds with its headers runs nothing", async () => {
    const space = await newWorkspace("mode: open");
    space.setTools({
      name: "pay",
      inputSchema: { type: "object", properties: { to: { type: "string", "x-mcp-header": "To" } } },
    });
    const { url } = await space.listen("--", ...SCRIPTED);
    const body = payment({ _meta: ENVELOPE, arguments: { to: "Åse" } });
    const good = { ...MODERN, "mcp-param-to": `=?base64?${Buffer.from("Åse").toString("base64")}?=` };
    const status = async (headers, sent = body) => (await post(url, sent, { ...good, ...headers })).resume().statusCode;
    expect(await status({ authorization: "" })).toBe(401);
    expect(await status({ authorization: `Bearer ${TOKEN}x` })).toBe(401);
    expect(await status({ origin: "https://example.com" })).toBe(403);
    expect(await status({ host: "example.com" })).toBe(403);
    expect(await status({ "content-type": "text/plain" })).toBe(415);
    expect(await status({}, "{")).toBe(400);
    expect(await status({}, [body])).toBe(400);
    expect(await status({ "mcp-name": "other" })).toBe(400);
    expect(await status({ "mcp-param-to": "Bob" })).toBe(400);
    expect(await status({}, { ...body, id: undefined })).toBe(202);
    expect(space.ran()).toEqual([]);
    expect(await status({})).toBe(200);
    expect(space.ran()).toEqual([{ to: "Åse" }]);
  });

  test.each(["legacy", "modern"])(
    "a %s client that drops its connection leaves the approval for its retry",
    async (era) => {
      const space = await newWorkspace();
      const { url } = await space.listen("--", ...SCRIPTED);
      const headers = era === "modern" ? MODERN : await beginSession(url);
      const body = payment({ _meta: { ...(era === "modern" && ENVELOPE), progressToken: 1 } });
      const dropped = await post(url, body, headers);
      const [held] = await space.requests();
      dropped.destroy();
      const retry = await post(url, { ...body, id: 2 }, headers);
      await once(retry, "readable");
      expect(await space.gate.inbox.list()).toMatchObject([{ id: held.id }]);
      await space.approve(held);
      expect((await retry.toArray()).join("")).toContain('"text":"done"');
      expect(space.ran()).toHaveLength(1);
    },
  );

  test("each call of a batch meets the gate", async () => {
    const space = await newWorkspace("allow: [{ tool: mcp__bank__pay, when: args.amount < 10 }]");
    const { url } = await space.listen("--name", "bank", "--wait", "0s", "--", ...SCRIPTED);
    const batch = [payment(), { ...payment({ arguments: { amount: 500 } }), id: 2 }];
    const reply = await post(url, batch, await beginSession(url));
    expect((await reply.toArray()).join("")).toContain("has not run");
    expect(space.ran()).toEqual([{ amount: 5 }]);
  });
});

describe("a server behind --url", () => {
  test.each(CLIENTS)("gets an edit with headers to match, and can ask %s for input", async (kind) => {
    const space = await newWorkspace("mode: open\nask: [mcp__far__test_custom_headers]");
    // The first has no era in common with it.
    const url = await startFixture(...(kind === "SDK 1" ? ["--modern-only"] : []));
    const { call } = await connectClient(kind, space.stdio("--name", "far", "--url", url), ACCEPT);
    const calling = call("test_custom_headers", { region: "west" });
    await space.approve((await space.requests())[0], { args: { region: "Tromsø" } });
    expect((await calling).content[0].text).toBe('{"region":"Tromsø"}');
    expect(textOf(await call("test_input_required_result_multi_round"))).toBe("Both answered.");
  });

  test("gets its headers, and a call is unknown unless the server is known to have refused it", async () => {
    const calls = [];
    const server = createServer(async (incoming, outgoing) => {
      const { id, method, params } = JSON.parse(Buffer.concat(await incoming.toArray()).toString() || "{}");
      const answer = (status, type, body = "") => outgoing.writeHead(status, { "content-type": type }).end(body);
      if (id === undefined) return answer(405, "text/plain");
      const result = { protocolVersion: "2025-11-25", tools: [PAY] };
      if (method !== "tools/call")
        return answer(200, "application/json", JSON.stringify({ jsonrpc: "2.0", id, result }));
      calls.push(incoming.headers.authorization);
      const { amount } = params.arguments;
      return amount === 0 ? incoming.socket.destroy() : answer(amount, "text/event-stream");
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const space = await newWorkspace("mode: open");
    const flags = [
      "--url",
      `http://127.0.0.1:${server.address().port}`,
      "--header",
      `Authorization: Bearer \${BANK_KEY}`,
    ];
    const wire = await space.session(flags, { env: { BANK_KEY: "k" } });
    for (const amount of [0, 200, 502])
      expect(textOf((await wire.call({ amount })).result)).toContain("outcome is unknown");
    expect(textOf((await wire.call({ amount: 401 })).result)).toMatch(/failed.*HTTP 401/s);
    expect(calls).toEqual(Array(4).fill("Bearer k"));
  });
});

test("a legacy client hears a modern-only server's logs and changes", async () => {
  const space = await newWorkspace("mode: open");
  const { client, call, heard } = await connectClient("SDK 1", space.stdio("--", ...FIXTURE, "--modern-only"));
  await client.setLoggingLevel("info");
  await client.subscribeResource({ uri: "test://watched-resource" });
  await call("test_tool_with_logging");
  await call("test_trigger_tool_change");
  await expect
    .poll(() => heard.map(({ method }) => method))
    .toEqual([...Array(3).fill("notifications/message"), "notifications/tools/list_changed"]);
});
