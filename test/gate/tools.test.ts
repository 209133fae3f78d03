import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { createGate, defineTool, terminalApprover } from "../../src/index.js";
import { failureOf } from "../support/world.js";

const run = (args) => args;
const open = (tools, more) => createGate({ store: ":memory:", policy: { mode: "open" }, tools, ...more });

const wallet = z.object({
  cards: z.array(z.object({ number: z.string() })).nullable(),
  headers: z.record(z.string(), z.string()),
});

async function resultOf(input, args) {
  const gate = await open([defineTool({ name: "t", input, run })]);
  onTestFinished(() => gate.close());
  return (await gate.run().execute([{ tool: "t", args }])).results[0];
}

test.each([
  ["no run", { run: undefined }, "run is missing"],
  ["a misspelt option", { secret: ["token"] }, '"secret" is not one of'],
  ["an unknown effect", { effect: "write" }, "effect must be one of"],
  ["retries, though it is irreversible", { retry: { attempts: 2 } }, "only a read or idempotent tool"],
  [
    "a JSON Schema that is wrong",
    { input: { type: "object", properties: { a: { type: "text" } } } },
    "properties/a/type",
  ],
  ["a $ref to elsewhere", { input: { $ref: "urn:example:other" } }, "can't resolve reference"],
  ["an async JSON Schema", { input: { $async: true } }, "$async"],
  ["a bare shape", { input: { order: z.string() } }, "z.object"],
  ["bare properties", { input: { order: { type: "string" } } }, '"order" is not a keyword'],
  ["a schema for a string", { input: z.string() }, "must describe an object"],
  ["a function for a schema", { input: () => true }, "Standard Schema or a JSON Schema"],
  ["a secret that it does not take", { input: z.object({ token: z.string() }), secrets: ["tokn"] }, '"tokn"'],
  ["a nested secret that it does not take", { input: wallet, secrets: ["cards.numbr"] }, '"cards.numbr"'],
  ["a secret inside a string", { input: wallet, secrets: ["cards.number.last"] }, '"cards.number.last"'],
])("a tool with %s is refused by name", async (_, change, cause) => {
  const error = await failureOf(open([{ name: "pay", run, ...change }]));
  expect(error).toMatchObject({ code: "invalid_tool", message: expect.stringContaining(cause) });
  expect(error.message).toContain('"pay"');
});

test("a secret may lie in a list of objects, or in a map", async () => {
  const gate = await open([{ name: "pay", run, input: wallet, secrets: ["cards.number", "headers.key"] }], {
    policy: {},
  });
  onTestFinished(() => gate.close());
  const args = { cards: [{ number: "4242" }], headers: { key: "k" } };
  const { request } = await gate.run().execute([{ tool: "pay", args }], { waitMs: 0 });
  expect(request.calls[0].args).toEqual({ cards: [{ number: "[secret]" }], headers: { key: "[secret]" } });
});

test("a schema that only describes additional properties is not taken for bare properties", async () => {
  const input = { additionalProperties: { type: "number" } };
  expect((await resultOf(input, { a: 1 })).status).toBe("succeeded");
  expect((await resultOf(input, { a: "1" })).status).toBe("blocked");
});

test.each([
  ["true", () => true, "replied with a boolean"],
  ["another approver", terminalApprover, "replied with a function"],
])("an approver that replies with %s approves nothing, and its author is warned", async (_, approver, cause) => {
  const gate = await open([{ name: "pay", run }], { policy: {}, approvers: [approver] });
  onTestFinished(() => gate.close());
  const warned = once(process, "warning");
  const { request } = await gate.run().execute([{ tool: "pay", args: {} }], { waitMs: 0 });
  expect((await warned)[0].message).toContain(cause);
  await expect.poll(async () => (await gate.inbox.get(request.id)).status).toBe("waiting");
});

test("a decision without options is told that it must name who decides", async () => {
  const gate = await open([]);
  onTestFinished(() => gate.close());
  expect((await failureOf(gate.inbox.approve("any"))).message).toBe("by: must name who decides.");
});

test("two tools of one name, and wrong gate options, are refused", async () => {
  expect(
    (
      await failureOf(
        open([
          { name: "a", run },
          { name: "a", run },
        ]),
      )
    ).code,
  ).toBe("invalid_tool");
  for (const options of [
    { approver: () => "approve" },
    { leaseMs: 0 },
    { limits: { call: 5 } },
    { store: "mysql://u:hunter2@h/db" },
    { store: "file:holdpoint.db" },
    { store: "sqlite:holdpoint.db" },
    { store: "~/holdpoint.db" },
  ]) {
    const error = await failureOf(open([], options));
    expect([error.code, error.message.includes("hunter2")]).toEqual(["invalid_input", false]);
  }
});

test.each([
  ["http://json-schema.org/draft-07/schema#", { items: [{ type: "number" }] }],
  [undefined, { prefixItems: [{ type: "number" }] }],
])("a JSON Schema with $schema %s checks and fills in by its own draft", async ($schema, pair) => {
  const input = {
    $schema,
    $id: "urn:example:same",
    type: "object",
    properties: { pair: { type: "array", ...pair }, n: { default: 1 } },
  };
  expect((await resultOf(input, { pair: [1] })).output).toEqual({ pair: [1], n: 1 });
  expect(await resultOf(input, { pair: ["1"] })).toMatchObject({
    status: "blocked",
    message: expect.stringContaining("pair.0: must be number"),
  });
});

test("a tool gets plain JSON, whatever its schema makes", async () => {
  const input = z.object({ on: z.coerce.date(), id: z.string().refine(async (id) => id !== "") });
  expect((await resultOf(input, { on: "2030-01-02", id: "a", extra: 1 })).output).toEqual({
    on: "2030-01-02T00:00:00.000Z",
    id: "a",
  });
});
