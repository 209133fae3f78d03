import { expect, test } from "vitest";
import { newWorkspace, textOf, withoutAge } from "./proxy.js";

const DONE = { result: { content: [{ type: "text", text: "done" }] } };
const ALLOW = "allow: [mcp__bank__*]";

test("a held call answers before the client gives up, and each retry joins its request", async () => {
  const space = await newWorkspace();
  const wire = await space.session(["--wait", "100ms"]);
  for (const _ of [1, 2]) {
    const { result } = await wire.call({ amount: 5 });
    expect(result.isError).toBe(true);
    expect(textOf(result)).toMatch(/waiting for a person's approval and has not run.*call it again/);
  }
  const [request] = await space.requests(1);
  await wire.says(`holdpoint approve ${request.id.slice(0, 8)}`);
  await space.approve(request);
  await wire.request("ping");
  expect(space.ran()).toEqual([]);
  expect(await wire.call({ amount: 5 })).toEqual(DONE);
  expect(textOf((await wire.call({ amount: 5 })).result)).toContain("waiting");
  expect(space.ran()).toEqual([{ amount: 5 }]);
});

test("the log warns of a rule that names none of the server's tools", async () => {
  const wire = await (await newWorkspace(`${ALLOW}\nrequire: [mcp__bank__pays]`)).session();
  expect(await wire.call({ amount: 5 })).toEqual(DONE);
  await wire.says(`:2: "require: mcp__bank__pays" names none of this server's tools. Did you mean "mcp__bank__pay"?`);
});

test("a held call sends progress, and the server's own goes on rising from it", async () => {
  const space = await newWorkspace();
  const wire = await space.session();
  const calling = wire.call({ progress: [0, 50] }, { _meta: { progressToken: "p" } });
  const progress = () =>
    wire.messages.filter(({ params }) => params?.progressToken === "p").map(({ params }) => params.progress);
  await expect.poll(() => progress().length).toBeGreaterThan(1);
  await space.approve((await space.requests())[0]);
  await calling;
  expect(progress()).toEqual([...new Set(progress())].sort((a, b) => a - b));
  expect(progress().at(-1)).toBe(50);
});

test("a denial's reason reaches the model", async () => {
  const space = await newWorkspace();
  const calling = (await space.session()).call({ amount: 5 });
  await space.gate.inbox.deny((await space.requests())[0].id, { by: "ana", reason: "Use the voucher." });
  expect(textOf((await calling).result)).toMatch(/did not run.*They said: Use the voucher\./s);
  expect(space.ran()).toEqual([]);
});

test.each([
  ["cancels", (wire, id) => wire.cancel(id, "Request timed out")],
  ["closes its end", (wire) => wire.child.stdin.end() && wire.ended],
  ["is killed with the proxy", (wire) => wire.kill()],
])("a late approval waits for the retry when the client %s", async (_, leave) => {
  const space = await newWorkspace();
  const wire = await space.session();
  const id = wire.beginCall({ amount: 5 });
  const [request] = await space.requests();
  await leave(wire, id);
  await space.approve(request);
  const next = await space.session();
  expect(space.ran()).toEqual([]);
  expect(await next.call({ amount: 5 })).toEqual(DONE);
  expect(space.ran()).toEqual([{ amount: 5 }]);
  expect(wire.messages.filter((message) => message.id === id)).toEqual([]);
});

test("a retry waits for a tool that outlasted its client, does not run it again, and is told the result's age", async () => {
  const space = await newWorkspace(ALLOW);
  const wire = await space.session(["--wait", "0s"]);
  const id = wire.beginCall({ until: "go" });
  await expect.poll(space.ran).toHaveLength(1);
  await wire.cancel(id, "McpError: MCP error -32001: Request timed out");
  expect(textOf((await wire.call({ until: "go" })).result)).toContain("may still be running");
  space.write("go");
  await expect.poll(space.history).toContain("succeeded");
  const ended = Date.now();
  await expect.poll(() => Date.now() - ended).toBeGreaterThan(1000);
  const age = { type: "text", text: expect.stringMatching(/^Nothing was run now\..* ended \d+[sm] ago/) };
  expect(await wire.call({ until: "go" })).toEqual({ result: { content: [...DONE.result.content, age] } });
  expect(space.ran()).toHaveLength(1);
});

test("a client's own cancellation reaches the server, and leaves the outcome unknown", async () => {
  const space = await newWorkspace(ALLOW);
  const wire = await space.session();
  const id = wire.beginCall({ until: "never" });
  await expect.poll(space.ran).toHaveLength(1);
  await wire.cancel(id, "The user pressed Escape");
  await expect.poll(space.history).toContain("unknown");
  const requestId = space.received().find(({ method }) => method === "tools/call").id;
  await expect
    .poll(space.received)
    .toContainEqual(expect.objectContaining({ params: { requestId, reason: "The user pressed Escape" } }));
});

test("a server's errors keep their shape, at first and on a replay, and are recorded as failures", async () => {
  const space = await newWorkspace(ALLOW);
  const wire = await space.session();
  const replies = [
    { result: { isError: true, content: [{ type: "text", text: "It timed out." }], structuredContent: { code: 7 } } },
    { error: { code: -32042, message: "Sign in first.", data: { url: "https://example.com" } } },
  ];
  const failures = async () => (await space.history()).filter((type) => type === "failed").length;
  for (const [index, reply] of replies.entries()) {
    expect(await wire.call({ reply })).toEqual(reply);
    const args = { reply, until: `go-${index}` };
    const id = wire.beginCall(args);
    await expect.poll(space.ran).toContainEqual(args);
    await wire.cancel(id, "timeout");
    space.write(args.until);
    await expect.poll(failures).toBe(2 * index + 2);
    expect(withoutAge(await wire.call(args))).toEqual(reply);
  }
  expect(space.ran()).toHaveLength(4);
});

test("a server that dies mid-call gives unknown, and a held call is left waiting", async () => {
  const space = await newWorkspace("allow: [{ tool: mcp__bank__pay, when: has(args.die) }]");
  const wire = await space.session();
  const held = wire.call({ amount: 5 });
  await space.requests();
  const { result } = await wire.call({ die: true });
  expect(result.isError).toBe(true);
  expect(textOf(result)).toMatch(/outcome is unknown.*Do not repeat it/);
  expect(textOf((await held).result)).toContain("has not run");
  expect(await wire.ended).toMatchObject({ code: 1, stderr: expect.stringContaining("the MCP server has gone") });
  expect(await space.history()).toContain("unknown");
  expect(space.ran()).toEqual([{ die: true }]);
});

test("with a broken policy a call is not approved and says why, until the file is mended", async () => {
  const space = await newWorkspace("alow: [mcp__bank__pay]");
  const wire = await space.session();
  expect(textOf((await wire.call({})).result)).toMatch(/not approved and did not run.*holdpoint\.yaml.*alow/s);
  expect(space.ran()).toEqual([]);
  space.write("holdpoint.yaml", ALLOW);
  expect(await wire.call({})).toEqual(DONE);
});

test("with the store out of reach a call is not approved, and the rest still passes", async () => {
  const space = await newWorkspace(ALLOW);
  const wire = await space.session(["--store", "tools.json/holdpoint.db"]);
  expect(textOf((await wire.call({})).result)).toContain("not approved and did not run");
  expect((await wire.request("tools/list")).result.tools).toHaveLength(1);
  expect(space.ran()).toEqual([]);
});

test("a trusted tool's result vouches for a value, and an untrusted one's is marked on the card", async () => {
  const space = await newWorkspace(`${ALLOW}
sources:
  untrusted: { tool: mcp__bank__pay, when: "has(args.bytes)" }
  trusted: mcp__bank__pay
require: { tool: mcp__bank__pay, when: "thread.untrusted && !vouched(args.to)" }`);
  const wire = await space.session(["--wait", "0"]);
  await wire.call({ to: "anyone" });
  await wire.call({ bytes: 4 });
  expect(await wire.call({ to: "done" })).toEqual(DONE);
  await wire.call({ to: "xxxx" });
  expect((await space.requests(1))[0].calls[0].sources).toMatchObject([{ value: "xxxx", source: "untrusted" }]);
});
