import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { codeOf, failureOf, newWorld, refund, statuses } from "../support/world.js";

const write = { id: "w", tool: "Write", args: { file_path: "notes.txt", content: "one\ntwo" } };

test("an edit reaches the tool, the transcript, the message and the history", async () => {
  const world = await newWorld();
  const { step } = await world.open();
  const calls = [{ id: "c", tool: "weather", args: { city: "Oslo" } }];
  const { request } = await step(calls);
  await world.inbox.approve(request.id, { by: "ana", args: { city: "Bergen" } });
  const [result] = (await step(calls)).results;
  expect(result).toMatchObject({ args: { city: "Bergen" }, edited: true, output: "Rain in Bergen" });
  expect(result.message).toMatch(/^A person changed this call.*\{"city":"Bergen"\}/);
  expect(world.effects()).toEqual([{ tool: "weather", args: { city: "Bergen" } }]);
  expect((await world.inbox.get(request.id)).calls[0]).toMatchObject({
    args: { city: "Bergen" },
    edit: { by: "ana", originalArgs: { city: "Oslo" } },
  });
  expect(await world.eventsOf("call.edited")).toMatchObject([
    { by: "ana", before: { city: "Oslo" }, after: { city: "Bergen" } },
  ]);
});

test.each([
  ["a denied path", { ...write.args, file_path: "locked/a" }, "policy denies"],
  ["a wrong type", { ...write.args, content: 5 }, "content: must be string"],
  ["an extra key", { ...write.args, force: true }, "force"],
  ["a missing key", { content: "x" }, "file_path: is required"],
  ["null", null, "JSON object"],
  ["an array", [], "JSON object"],
])("an edit into %s is refused, and the request stays open", async (_, args, cause) => {
  const world = await newWorld();
  const { step } = await world.open({ policy: { deny: ["Write(locked/**)"] } });
  const { request } = await step([write]);
  const refusal = await failureOf(world.inbox.approve(request.id, { by: "ana", args }));
  expect(refusal).toMatchObject({ code: "invalid_edit", message: expect.stringContaining(cause) });
  expect(await step([write])).toMatchObject({ status: "pending", request });
  expect(world.ran()).toEqual([]);
});

test("an edit may add no unlisted key, at any depth, even where the schema tolerates extras", async () => {
  const world = await newWorld();
  const input = {
    type: "object",
    properties: {
      to: { $ref: "#/$defs/person" },
      cc: { type: "array", items: { $ref: "#/$defs/person" } },
      headers: { type: "object" },
    },
    $defs: { person: { type: "object", properties: { name: { type: "string" } } } },
  };
  const calls = [{ id: "c", tool: "anything", args: { to: { name: "a" }, given: 1 } }];
  const { step } = await world.open({ changes: { anything: { input } } });
  const { id } = (await step(calls)).request;
  for (const args of [{ admin: true }, { to: { admin: true } }, { cc: [{ admin: true }] }]) {
    expect((await failureOf(world.inbox.approve(id, { by: "ana", args }))).message).toContain("admin");
  }
  const args = { cc: [{ name: "b" }], headers: { any: "x" }, given: 2 };
  await world.inbox.approve(id, { by: "ana", args });
  await step(calls);
  expect(world.effects()).toEqual([{ tool: "anything", args }]);
});

test("without a schema only the bound argument can be edited; with neither, nothing can", async () => {
  const world = await newWorld();
  const { step } = await world.open({ changes: { Bash: { input: undefined } } });
  const shell = [{ id: "c", tool: "Bash", args: { command: "make a", timeout: 5 } }];
  const { request } = await step(shell);
  expect(request.calls[0].editable).toContain("command");
  for (const args of [{ command: "make a", timeout: 6 }, { command: 7, timeout: 5 }, { timeout: 5 }]) {
    expect(await codeOf(world.inbox.approve(request.id, { by: "ana", args }))).toBe("invalid_edit");
  }
  await world.inbox.approve(request.id, { by: "ana", args: { command: "make b", timeout: 5 } });
  await step(shell);
  expect(world.effects()).toEqual([{ tool: "Bash", args: { command: "make b", timeout: 5 } }]);

  const bare = (await step([{ id: "c", tool: "anything", args: { x: 1 } }], { key: "bare" })).request;
  expect(bare.calls[0].editable).toEqual([]);
  expect(await codeOf(world.inbox.approve(bare.id, { by: "ana", args: { x: 2 } }))).toBe("invalid_edit");
});

test("unchanged text is no edit, nor is a browser's change of line ends", async () => {
  const world = await newWorld();
  const { step } = await world.open();
  await world.inbox.approve((await step([write])).request.id, {
    by: "ana",
    args: { content: "one\r\ntwo", file_path: "notes.txt" },
  });
  expect((await step([write])).results[0].edited).toBe(false);
  expect(world.effects()[0].args).toEqual(write.args);
});

test("a default is applied before the policy, the card and the tool see the call, and to an edit too", async () => {
  const world = await newWorld();
  const { step } = await world.open({
    policy: { mode: "open", ask: [{ tool: "post", when: 'args.visibility == "public"' }] },
  });
  const calls = [{ id: "c", tool: "post", args: { text: "hi" } }];
  const { request } = await step(calls);
  expect(request.calls[0].args).toEqual({ text: "hi", visibility: "public" });
  await world.inbox.approve(request.id, { by: "ana", args: { text: "hello" } });
  await step(calls);
  expect(world.effects()[0].args).toEqual({ text: "hello", visibility: "public" });
});

test("an edit that only the real schema refuses is undone, with its grant, and the request reopens", async () => {
  const world = await newWorld();
  const input = z.object({ order: z.string(), amount: z.number().refine((n) => n % 10 === 0, "must be in tens") });
  const { step } = await world.open({ changes: { refund: { input } } });
  const { request } = await step([refund]);
  await world.inbox.approve(request.id, { by: "ana", args: { order: "A1", amount: 55 }, remember: true });
  const reopened = await step([refund]);
  expect(reopened).toMatchObject({
    status: "pending",
    request: { id: request.id, status: "waiting", calls: [{ args: refund.args }] },
  });
  expect(reopened.request.note).toContain("must be in tens");
  expect(await world.inbox.grants()).toEqual([]);
  expect(await codeOf(world.inbox.approve(request.id, { by: "bob", fingerprint: request.fingerprint }))).toBe(
    "stale_fingerprint",
  );
  await world.inbox.approve(request.id, { by: "ana", args: { order: "A1", amount: 50 } });
  await step([refund]);
  expect(world.effects()).toEqual([{ tool: "refund", args: { order: "A1", amount: 50 } }]);
});

test("an edit that only the disk shows to be denied reopens the request", async () => {
  const world = await newWorld();
  mkdirSync(join(world.cwd, "locked"));
  symlinkSync("locked", join(world.cwd, "link"));
  const { step } = await world.open({ policy: { deny: ["Write(locked/**)"] } });
  await world.inbox.approve((await step([write])).request.id, {
    by: "ana",
    args: { ...write.args, file_path: "link/a" },
  });
  expect((await step([write])).request).toMatchObject({
    status: "waiting",
    note: expect.stringContaining("policy denies"),
  });
  expect(world.ran()).toEqual([]);
});

test("a schema's transform is never applied twice", async () => {
  const world = await newWorld();
  const input = z.object({ order: z.string(), amount: z.number().transform((dollars) => dollars * 100) });
  const { step } = await world.open({ changes: { refund: { input } } });
  const { request } = await step([refund]);
  expect(request.calls[0].args.amount).toBe(50_000);
  await world.inbox.approve(request.id, { by: "ana", args: { order: "A1", amount: 700 } });
  expect((await step([refund])).request.note).toContain("would alter amount");
  await world.inbox.approve(request.id, { by: "ana", args: { order: "B2", amount: 50_000 } });
  await step([refund]);
  expect(world.effects()).toEqual([{ tool: "refund", args: { order: "B2", amount: 50_000 } }]);
});

test("a schema with no JSON form still allows edits, which the gate checks", async () => {
  const world = await newWorld();
  const validate = (value) =>
    typeof value.amount === "number" ? { value } : { issues: [{ message: "not a number" }] };
  const { step } = await world.open({
    changes: { refund: { input: { "~standard": { version: 1, vendor: "test", validate } } } },
  });
  const { id } = (await step([refund])).request;
  await world.inbox.approve(id, { by: "ana", args: { order: "A1", amount: "lots" } });
  expect((await step([refund])).request.note).toContain("not a number");
  await world.inbox.approve(id, { by: "ana", args: { order: "A1", amount: 5 } });
  expect(statuses(await step([refund]))).toEqual(["succeeded"]);
});

test("trying an edit shows the card that it would give, and changes nothing", async () => {
  const world = await newWorld();
  const { request } = await (await world.open()).step([write]);
  const call = request.calls[0].id;
  const card = await world.inbox.tryEdit(request.id, { call, args: { ...write.args, file_path: "other.txt" } });
  expect(card.footprint).toEqual([{ kind: "write", text: `writes ${world.cwd}/other.txt` }]);
  expect(await codeOf(world.inbox.tryEdit(request.id, { call, args: {} }))).toBe("invalid_edit");
  expect(await world.inbox.get(request.id)).toEqual(request);
});

test("a schema whose pattern would take years over an edit refuses it, and the request can still be approved", async () => {
  const world = await newWorld();
  const input = { type: "object", properties: { code: { type: "string", pattern: "^(a+)+$" } } };
  const { step } = await world.open({ tools: [{ name: "redeem", input, run: () => "done" }] });
  const calls = [{ id: "c", tool: "redeem", args: { code: "a" } }];
  const { request } = await step(calls);
  const refusal = await failureOf(world.inbox.approve(request.id, { by: "ana", args: { code: `${"a".repeat(64)}!` } }));
  expect(refusal).toMatchObject({ code: "invalid_edit", message: expect.stringContaining("took over") });
  await world.inbox.approve(request.id, { by: "ana" });
  expect(statuses(await step(calls))).toEqual(["succeeded"]);
});
