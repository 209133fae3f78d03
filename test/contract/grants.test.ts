import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codeOf, lookup, newWorld, refund, statuses } from "../support/world.js";

const add = { id: "c-add", tool: "add", args: { a: 2, b: 3 } };

async function grant(world, { call = refund, remember = true, args, ...options } = {}) {
  const { step } = await world.open(options);
  const decided = await world.inbox.approve((await step([call], { key: "granting" })).request.id, {
    by: "ana",
    remember,
    args,
  });
  await step([call], { key: "granting" });
  return decided;
}

async function attempt(world, options, call = refund) {
  return (await (await world.open(options)).step([call], { key: undefined })).status;
}

test("a grant covers this exact call, with this tool, in this thread and place", async () => {
  const world = await newWorld();
  await grant(world);
  expect(await attempt(world, {})).toBe("done");
  expect(await attempt(world, {}, { ...refund, args: { order: "A1", amount: 501 } })).toBe("pending");
  expect(await attempt(world, { changes: { refund: { version: 2 } } })).toBe("pending");
  for (const run of [
    { thread: "other" },
    { owner: "bob" },
    { cwd: world.folder },
    { permissions: { network: true } },
  ]) {
    expect(await attempt(world, { run })).toBe("pending");
  }
  expect(world.ran()).toEqual(["refund", "refund"]);
  const [{ id }] = await world.inbox.grants();
  expect((await world.eventsOf("call.running")).at(-1).grant).toBe(id);
});

test("a grant for the owner covers their other threads, and nobody else's", async () => {
  const world = await newWorld();
  await grant(world, { remember: { scope: "owner" } });
  expect(await attempt(world, { run: { thread: "other" } })).toBe("done");
  expect(await attempt(world, { run: { owner: "bob" } })).toBe("pending");
});

test("a grant is for the call as edited", async () => {
  const world = await newWorld();
  const args = { order: "A1", amount: 50 };
  await grant(world, { args });
  expect(await attempt(world, {})).toBe("pending");
  expect(await attempt(world, {}, { ...refund, args })).toBe("done");
});

test("a grant expires", async () => {
  const world = await newWorld();
  await grant(world, { remember: { expiresIn: "100ms" } });
  await expect.poll(() => world.inbox.grants()).toEqual([]);
  expect(await attempt(world, {})).toBe("pending");
});

test("a grant satisfies neither a deny nor a require rule, and the approver is told when none is made", async () => {
  const world = await newWorld();
  await grant(world);
  expect(statuses(await (await world.open({ policy: { deny: ["refund"] } })).step([refund]))).toEqual(["blocked"]);
  const { notices } = await grant(world, { policy: { require: [{ risk: "high" }] }, run: { thread: "other" } });
  expect(notices).toEqual([expect.stringContaining("Nothing was remembered")]);
  expect(await attempt(world, { policy: { require: [{ risk: "high" }] } })).toBe("pending");
  expect(await world.inbox.grants()).toHaveLength(1);
});

test("grants are revoked one by one or by thread", async () => {
  const world = await newWorld();
  await grant(world);
  await grant(world, { call: add, run: { thread: "other" } });
  const [first] = await world.inbox.grants();
  expect(first).toMatchObject({
    tool: "refund",
    by: "ana",
    scope: "thread",
    match: "exact",
    label: JSON.stringify(refund.args),
  });
  expect(await world.inbox.revoke(first.id, { by: "ana" })).toEqual([first]);
  expect(await codeOf(world.inbox.revoke(first.id, { by: "ana" }))).toBe("not_found");
  expect(await attempt(world, {})).toBe("pending");
  expect(await world.inbox.revoke({ owner: "ana", thread: "other" }, { by: "ana" })).toMatchObject([{ tool: "add" }]);
  expect(await world.eventsOf("grant.revoked")).toMatchObject([{ by: "ana" }, { by: "ana" }]);
});

test("a grant revoked before the claim makes its call wait in a new request", async () => {
  const world = await newWorld();
  await grant(world);
  const { step } = await world.open();
  const { request } = await step([add, refund, lookup]);
  await world.inbox.revoke({ owner: "ana", thread: "ticket-17" }, { by: "ana" });
  await world.inbox.approve(request.id, { by: "ana" });
  const again = (await step([add, refund, lookup])).request;
  expect(again).toMatchObject({ status: "waiting", calls: [{ tool: "refund" }] });
  expect(again.id).not.toBe(request.id);
  await world.inbox.deny(again.id, { by: "ana" });
  expect(statuses(await step([add, refund, lookup]))).toEqual(["succeeded", "denied", "succeeded"]);
});

test("a grant does not follow a symlink that appears later", async () => {
  const world = await newWorld();
  const call = { id: "w", tool: "Write", args: { file_path: "out/a", content: "x" } };
  await grant(world, { call });
  expect(await attempt(world, {}, call)).toBe("done");
  mkdirSync(join(world.folder, "elsewhere"));
  symlinkSync("../elsewhere", join(world.cwd, "out"));
  expect(await attempt(world, {}, call)).toBe("pending");
});

test("a thread deleted and made again inherits no grant, request or key", async () => {
  const world = await newWorld();
  await grant(world, { remember: { scope: "owner" } });
  const { gate, run } = await world.open();
  const waiting = run.execute([add, lookup]);
  const [request] = await world.requests();
  await gate.deleteThread({ owner: "ana", thread: "ticket-17" });
  expect(statuses(await waiting)).toEqual(["cancelled", "cancelled"]);
  expect(await codeOf(world.inbox.approve(request.id, { by: "ana" }))).toBe("not_found");
  expect(await world.inbox.grants()).toEqual([]);
  expect((await run.execute([refund], { key: "granting", waitMs: 0 })).status).toBe("pending");
  expect(await attempt(world, { run: { owner: "bob" } })).toBe("pending");
  expect(await world.eventsOf("thread.deleted")).toMatchObject([{ rounds: 2 }]);
  expect(world.ran()).toEqual(["refund"]);
});
