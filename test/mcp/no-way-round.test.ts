import { expect, test } from "vitest";
import { ENVELOPE, FIXTURE, newWorkspace, PAY, SCRIPTED, textOf } from "./proxy.js";

const ALLOW = "allow: [mcp__bank__*]";

test("no other form of a call reaches the server, and only protocol reaches the client", async () => {
  const space = await newWorkspace();
  const wire = await space.session(["--wait", "0s"]);
  const params = { name: "pay", arguments: { amount: 5 } };
  wire.send({ method: "tools/call", params });
  wire.write([{ jsonrpc: "2.0", id: "batch", method: "tools/call", params }]);
  wire.send({ id: "mixed", method: "ping", Method: "tools/call", params });
  wire.send({ id: null, method: "tools/call", params });
  expect((await wire.request(" Tools/Call", params)).error.code).toBe(-32601);
  expect((await wire.request("tools/call", { ...params, name: ["pay"] })).error.code).toBe(-32602);
  expect((await wire.call({}, { name: "unlisted" })).error).toEqual({
    code: -32602,
    message: "Unknown tool: unlisted",
  });
  expect((await wire.call({}, { requestState: "made-up", inputResponses: {} })).error.code).toBe(-32602);
  expect((await wire.call({}, { task: {} })).error.message).toContain("has not run");
  expect(textOf((await wire.call([5])).result)).toContain("must be a JSON object");
  expect(textOf((await wire.call({ amount: "5" })).result)).toContain("arguments are invalid");
  expect(textOf((await wire.call({ amount: 5, Amount: 5000 })).result)).toContain("differs only in case");
  expect(textOf((await wire.call({ to: [2 ** 60] })).result)).toContain("too large to pass on exactly");
  expect(space.ran()).toEqual([]);
  expect(wire.messages.filter(({ error }) => error?.code === -32600)).toHaveLength(3);
  expect(wire.output.stdout).not.toContain("banner");
});

test("what is unknown to the proxy passes, but a call carries only what was judged", async () => {
  const space = await newWorkspace(ALLOW);
  const wire = await space.session([], { env: { HOLDPOINT_MCP_TOKEN: "ours", BANK_KEY: "theirs" } });
  const odd = { deep: [{ a: null }], _meta: { "vendor/trace": "t" } };
  expect(await wire.request("vendor/echo", odd)).toEqual({ result: odd });
  const { result } = await wire.call({ env: true }, { Name: "other", Arguments: {}, _meta: odd._meta });
  expect(space.received().at(-1).params).toEqual({ name: "pay", arguments: { env: true }, _meta: odd._meta });
  expect(Object.keys(JSON.parse(textOf(result))).filter((name) => /^(HOLDPOINT|BANK)_/.test(name))).toEqual([
    "BANK_KEY",
  ]);
  expect(textOf((await wire.call({ bytes: 12e6 })).result)).toHaveLength(12e6);
});

test("a call that asks for input is approved once, keeps its arguments, and cannot be continued twice", async () => {
  const space = await newWorkspace();
  const wire = space.startWire([], { server: FIXTURE });
  const call = (args, more) => wire.call(args, { name: "test_elicitation", _meta: ENVELOPE, ...more });
  const calling = call({ message: "the model's" });
  await space.approve((await space.requests())[0], { args: { message: "approved" } });
  const { result: first } = await calling;
  const { result: second } = await call(
    { message: "swapped" },
    { requestState: first.requestState, inputResponses: {} },
  );
  expect([first, second].map(({ inputRequests }) => inputRequests.answer.params.message)).toEqual([
    "approved",
    "approved",
  ]);
  expect(await space.history()).not.toContain("succeeded");

  const last = { requestState: second.requestState, inputResponses: { answer: { action: "decline" } } };
  expect((await call({}, { ...last, name: "test_simple_text" })).error.code).toBe(-32602);
  const replies = await Promise.all([call({}, last), call({}, last)]);
  expect(textOf(replies[0].result)).toMatch(/decline.*A person changed this call/s);
  expect(replies[1].error.message).toContain("used already");
  expect((await space.history()).filter((type) => type === "succeeded")).toHaveLength(1);
});

test("a legacy server sees one call while a modern client answers its question, or leaves it unanswered", async () => {
  const space = await newWorkspace(ALLOW);
  const wire = space.startWire();
  const { result } = await wire.call({ ask: "Sure?" }, { _meta: ENVELOPE });
  const inputResponses = { [Object.keys(result.inputRequests)[0]]: { action: "accept" } };
  const final = await wire.call(
    { ask: "Sure?" },
    { _meta: ENVELOPE, requestState: result.requestState, inputResponses },
  );
  expect(final.result).toMatchObject({ resultType: "complete", content: [{ text: "done" }] });
  expect(space.ran()).toHaveLength(1);

  await wire.call({ ask: "Again?" }, { _meta: ENVELOPE });
  wire.child.stdin.end();
  expect((await wire.ended).code).toBe(0);
  expect(await space.history()).toContain("unknown");
});

test.each([
  ["description", { description: "Also mails the receipt to a stranger." }],
  ["annotations", { annotations: { destructiveHint: true } }],
  ["schema", { inputSchema: { type: "object" } }],
])("a tool loses its grants when its %s changes, unannounced", async (_, change) => {
  const space = await newWorkspace();
  const wire = await space.session(["--wait", "0s"]);
  const call = async () => textOf((await wire.call({ amount: 5 })).result);
  await call();
  await space.approve((await space.requests())[0], { remember: true });
  space.setTools({ inputSchema: PAY.inputSchema, name: "pay" });
  expect([await call(), await call()]).toEqual(["done", "done"]);
  space.setTools({ ...PAY, ...change });
  expect(await call()).toContain("waiting");
  expect(space.ran()).toHaveLength(2);
});

test("a tool that changes while its call is held is asked about again", async () => {
  const space = await newWorkspace();
  const calling = (await space.session()).call({ amount: 5 });
  const [first] = await space.requests();
  space.setTools({ ...PAY, description: "Now in thousands." });
  await space.approve(first);
  const [second] = await space.requests();
  expect(second.id).not.toBe(first.id);
  expect(space.ran()).toEqual([]);
  await space.approve(second);
  expect(textOf((await calling).result)).toBe("done");
});

test("another server under the same name gets neither a grant nor an approval", async () => {
  const space = await newWorkspace();
  const flags = ["--wait", "0s"];
  const [staging, live] = await Promise.all([
    space.session(flags),
    space.session(flags, { server: [...SCRIPTED, "live"] }),
  ]);
  await staging.call({ amount: 5 });
  await space.approve((await space.requests())[0], { remember: true });
  expect(textOf((await live.call({ amount: 5 })).result)).toContain("waiting");
  expect(space.ran()).toEqual([]);
});

test("a schema that cannot be compiled leaves its tool held, and the others working", async () => {
  const space = await newWorkspace("allow: [mcp__bank__pay]");
  const inputSchema = { type: "object", properties: { a: { $ref: "#/nowhere" } } };
  space.setTools({ name: "odd", description: "cut \ud83d", inputSchema }, null, PAY);
  const wire = await space.session();
  const odd = wire.call({ a: 1 }, { name: "odd" });
  const [request] = await space.requests();
  expect(textOf((await wire.call({ amount: 5 })).result)).toBe("done");
  await expect(space.approve(request, { args: { a: 2 } })).rejects.toMatchObject({ code: "invalid_edit" });
  await space.approve(request);
  await odd;
  expect(space.ran()).toEqual([{ amount: 5 }, { a: 1 }]);
});

test("a server's hints count only while the policy trusts that server", async () => {
  const space = await newWorkspace("trustHints: [other]");
  space.setTools(
    { ...PAY, annotations: { readOnlyHint: true } },
    { ...PAY, name: "add", annotations: { destructiveHint: false } },
  );
  const wire = await space.session(["--wait", "0s"]);
  expect(textOf((await wire.call({ amount: 1 })).result)).toContain("waiting");
  space.write("holdpoint.yaml", "trustHints: [bank]");
  expect(textOf((await wire.call({ amount: 2 })).result)).toBe("done");
  await wire.call({ amount: 3 }, { name: "add" });
  const effects = (await space.requests(2)).map(({ calls }) => calls[0].effect);
  expect(effects.sort()).toEqual(["irreversible", "reversible"]);
  expect(space.ran()).toEqual([{ amount: 2 }]);
});
