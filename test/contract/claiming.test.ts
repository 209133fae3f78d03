import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { lookup, newWorld, refund, statuses } from "../support/world.js";

async function approved(world, calls = [refund], options = {}) {
  const { request } = await (await world.open(options)).step(calls);
  await world.inbox.approve(request.id, { by: "ana" });
  return request;
}

test("a denial outranks a later policy, and a pause never ends because a rule loosened or a grant came", async () => {
  const world = await newWorld();
  const { step } = await world.open();
  await world.inbox.deny((await step([refund], { key: "denied" })).request.id, { by: "ana" });
  await step([refund], { key: "waiting" });
  await world.inbox.approve((await step([refund], { key: "granted" })).request.id, { by: "ana", remember: true });
  const loose = await world.open({ policy: { mode: "open", allow: ["refund"] } });
  expect(statuses(await loose.step([refund], { key: "denied" }))).toEqual(["denied"]);
  expect((await loose.step([refund], { key: "waiting" })).status).toBe("pending");
  expect(world.ran()).toEqual([]);
});

test("a deny rule added after approval blocks the call", async () => {
  const world = await newWorld();
  await approved(world, [refund, lookup]);
  const round = await (await world.open({ policy: { deny: [{ tool: "refund", reason: "Frozen." }] } })).step([
    refund,
    lookup,
  ]);
  expect(statuses(round)).toEqual(["blocked", "succeeded"]);
  expect(round.results[0].message).toMatch(/policy blocks it.*Reason: Frozen\./s);
  expect(round.results[0].message).not.toMatch(/person|They said/);
});

test("a stricter run that takes up an approved round is obeyed", async () => {
  const world = await newWorld();
  await approved(world);
  expect(statuses(await (await world.open({ run: { mode: "plan" } })).step([refund]))).toEqual(["blocked"]);
});

test("a tool that changed after approval is asked about again", async () => {
  const world = await newWorld();
  const first = await approved(world);
  const { step } = await world.open({ changes: { refund: { version: "2" } } });
  const { request } = await step([refund]);
  expect(request).toMatchObject({ status: "waiting", note: expect.stringContaining("tool has changed") });
  expect(request.id).not.toBe(first.id);
  expect(world.ran()).toEqual([]);
  await world.inbox.approve(request.id, { by: "ana" });
  expect(statuses(await step([refund]))).toEqual(["succeeded"]);
});

test("arguments that the tool's new schema refuses never run", async () => {
  const world = await newWorld();
  await approved(world);
  const input = z.object({ order: z.string(), amount: z.number().max(100) });
  expect(statuses(await (await world.open({ changes: { refund: { input } } })).step([refund]))).toEqual(["blocked"]);
  expect(world.ran()).toEqual([]);
});

test("a symlink moved after approval is asked about again", async () => {
  const world = await newWorld();
  for (const name of ["first", "second"]) mkdirSync(join(world.folder, name));
  symlinkSync("../first", join(world.cwd, "out"));
  const calls = [{ id: "w", tool: "Write", args: { file_path: "out/a", content: "x" } }];
  await approved(world, calls);
  rmSync(join(world.cwd, "out"));
  symlinkSync("../second", join(world.cwd, "out"));
  const { request } = await (await world.open()).step(calls);
  expect(request.status).toBe("waiting");
  expect(request.calls[0].footprint[0].text).toContain("second/a");
  expect(world.ran()).toEqual([]);
});

test.each([
  ["a line changes", { ship: "git push --force" }],
  ["a script is added before it", { preship: "git stash", ship: "git push" }],
  ["it is removed", {}],
])("an approved script is asked about again if %s", async (_, changed) => {
  const world = await newWorld();
  const file = join(world.cwd, "package.json");
  writeFileSync(file, JSON.stringify({ scripts: { ship: "git push" } }));
  const calls = [{ id: "s", tool: "Bash", args: { command: "npm run ship" } }];
  const first = await approved(world, calls);
  expect(first.calls[0].commands).toEqual([
    { part: 0, scripts: [{ name: "ship", file, text: "git push" }] },
    { part: 1, does: "pushes commits to a remote" },
  ]);
  writeFileSync(file, JSON.stringify({ scripts: changed }));
  const { step } = await world.open();
  const { request } = await step(calls);
  expect(request).toMatchObject({ status: "waiting", note: expect.stringContaining("script") });
  expect(world.ran()).toEqual([]);

  await world.inbox.approve(request.id, { by: "ana" });
  writeFileSync(file, JSON.stringify({ scripts: { ...changed, other: "tsc" } }));
  expect(statuses(await step(calls))).toEqual(["succeeded"]);
});

test("a precondition that holds when asked and fails after approval blocks the call, with its reason", async () => {
  const world = await newWorld();
  let refunded = false;
  const options = { changes: { refund: { precondition: () => !refunded || "A1 was refunded meanwhile." } } };
  await approved(world, [refund], options);
  refunded = true;
  const { results } = await (await world.open(options)).step([refund]);
  expect(results).toMatchObject([
    { status: "blocked", message: expect.stringContaining("A1 was refunded meanwhile.") },
  ]);
  expect(world.ran()).toEqual([]);
});

test.each([
  ["returns false", () => false, "false"],
  ["returns something else", () => ({ ok: false }), '{"ok":false}'],
  ["throws", () => Promise.reject(new Error("No such order.")), "No such order."],
])("a precondition that %s blocks the call before anybody is asked", async (_, precondition, reason) => {
  const world = await newWorld();
  const { results } = await (await world.open({ changes: { refund: { precondition } } })).step([refund]);
  expect(results).toMatchObject([{ status: "blocked", message: expect.stringContaining(reason) }]);
  expect(await world.inbox.list({ status: "all" })).toEqual([]);
});

test("a run's mode is fixed when it starts", async () => {
  const world = await newWorld();
  const policy = { modes: ["open", "manual"] };
  const statusIn = async (id, mode) =>
    (await (await world.open({ policy, run: { id, mode } })).step([refund], { key: undefined })).status;
  expect([await statusIn("a", "manual"), await statusIn("a", "open")]).toEqual(["pending", "pending"]);
  expect([await statusIn("b", "open"), await statusIn("b", "manual")]).toEqual(["done", "pending"]);
});

test("onAsk settles a child's own asks, and never an ancestor's", async () => {
  const world = await newWorld();
  const { run } = await world.open({ policy: { mode: "open", ask: ["refund"] } });
  const add = { tool: "add", args: { a: 1, b: 1 } };
  const outcome = async (onAsk, call) => {
    const round = await run.child({ policy: { mode: "manual" }, onAsk }).execute([call], { waitMs: 0 });
    return round.results[0]?.status ?? round.status;
  };
  expect([await outcome("parent", add), await outcome("deny", add), await outcome("allow", add)]).toEqual([
    "pending",
    "blocked",
    "succeeded",
  ]);
  expect(await outcome("allow", refund)).toBe("pending");
});
