// Awkward values come back exactly or are refused, and alike on every database.
import { expect, test } from "vitest";
import { createGate } from "../../src/index.js";
import { openStore } from "../../src/wiring/open-store.js";
import { CLI, start } from "../support/processes.js";
import { database, openOn, scratchStore, tamper } from "../support/stores.js";
import { codeOf, failureOf, refund } from "../support/world.js";

const TEXT = "a\0b \\u0000 ? $1 ' \" 😀 \u202e \uffff é e\u0301";
const NUMBERS = [Number.MAX_SAFE_INTEGER, 2 ** 70, Number.MAX_VALUE, Number.MIN_VALUE, -0.1];

test("NUL and extreme numbers in arguments reach the card, the tool and the audit trail exactly", async () => {
  const args = { [TEXT]: TEXT, numbers: NUMBERS };
  const { inbox, step } = await openOn(scratchStore(), { changes: { anything: { result: (given) => given } } });
  const calls = [{ id: `${TEXT} \ud800`, tool: "anything", args }];
  const request = await inbox.get((await step(calls)).request.id);
  await inbox.approve(request.id, { by: "ana", remember: true });
  const [result] = (await step(calls)).results;
  const [submitted] = await inbox.events();
  expect([request.calls[0].args, result.output, submitted.args]).toEqual([args, args, args]);
  expect(result.callId).toBe(calls[0].id);
});

test("a result and a state replay exactly, with lone surrogates and __proto__ keys too", async () => {
  const json = JSON.stringify({ text: `${TEXT} \ud800`, numbers: NUMBERS, proto: { own: true } }).replace(
    "proto",
    "__proto__",
  );
  const store = scratchStore();
  const calls = [{ tool: "lookup", args: { order: "A1" } }];
  const { run } = await openOn(store, { changes: { lookup: { result: () => JSON.parse(json) } } });
  await run.execute(calls, { key: "step", state: JSON.parse(json) });
  const replay = await (await openOn(store)).step(calls);
  expect([JSON.stringify(replay.results[0].output), JSON.stringify(replay.state)]).toEqual([json, json]);
  expect({}.own).toBeUndefined();
});

test("a reason and an error's text keep their NUL", async () => {
  const { inbox, step } = await openOn(scratchStore(), {
    changes: { lookup: { result: () => Promise.reject(`${TEXT}\udc00`) } },
  });
  const calls = [refund, { tool: "lookup", args: { order: "A1" } }];
  await inbox.deny((await step(calls)).request.id, { by: "ana", reason: TEXT });
  await step(calls);
  for (const { message } of (await step(calls)).results) expect(message).toContain(TEXT);
});

test.each([
  ['{"text":"\\ud800"}', "lone surrogate"],
  ['{"a":{"__proto__":{"admin":true}}}', "__proto__"],
  ['{"account":12345678901234567891}', "too large"],
  ['{"amount":1e999}', "Infinity"],
])("the arguments %s are refused by name, and the refusal replays", async (args, cause) => {
  const { step, ran } = await openOn(scratchStore(), { policy: { mode: "open" } });
  const { results } = await step([{ tool: "anything", args }]);
  expect(results).toMatchObject([{ status: "blocked", message: expect.stringContaining(cause) }]);
  expect([(await step([{ tool: "anything", args }])).results, ran()]).toEqual([results, []]);
});

test("names are compared by their bytes, up to the longest allowed", async () => {
  const { gate, inbox } = await openOn(scratchStore());
  // Random enough that an index cannot compress it.
  const longest = Array.from({ length: 341 }, (_, i) => String.fromCodePoint(0x4e00 + ((i * 7919) % 20_000))).join("");
  const names = ["ana", "Ana", "ana ", "é", "e\u0301", "%", longest];
  for (const name of names)
    await gate.run({ owner: name, thread: name, id: name }).execute([refund], { key: name, waitMs: 0 });
  for (const name of names) expect(await inbox.list({ owner: name })).toMatchObject([{ owner: name, thread: name }]);
  for (const { id } of await inbox.list())
    expect(await inbox.list({ idPrefix: id.slice(0, 12) })).toMatchObject([{ id }]);
});

test.each(["a\0b", "a\ud800"])("the store itself refuses text that it would alter: %j", async (text) => {
  const store = await openStore(scratchStore());
  expect(await codeOf(store.write((tx) => tx.run("INSERT INTO policies VALUES (?, '')", text)))).toBe("invalid_input");
  await store.close();
});

test("a newer format is refused by name", async () => {
  const store = scratchStore();
  await (await createGate({ store })).close();
  await tamper(store, database === "sqlite" ? "PRAGMA user_version = 99" : "UPDATE holdpoint_format SET format = 99");
  const message = expect.stringContaining("format 99");
  expect(await failureOf(createGate({ store }))).toMatchObject({ code: "store_too_new", message });
});

test("gates and processes that make one store at once agree on its key", async () => {
  const store = scratchStore();
  const processes = [1, 2].map(() => start(process.execPath, [CLI, "list"], { env: { HOLDPOINT_STORE: store } }).ended);
  const stores = await Promise.all([1, 2, 3, 4, 5, 6].map(() => openStore(store)));
  await Promise.all(stores.map((each) => each.close()));
  expect(new Set(stores.map(({ key }) => key)).size).toBe(1);
  expect(await Promise.all(processes)).toMatchObject([{ code: 0 }, { code: 0 }]);
});
