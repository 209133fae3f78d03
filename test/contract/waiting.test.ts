import { expect, test } from "vitest";
import { codeOf, lookup, newWorld, refund, statuses } from "../support/world.js";

const untilAborted = (_, { signal }) =>
  new Promise((_, reject) => signal.addEventListener("abort", () => reject(new Error("stopped"))));

test("a wait that ends leaves the request open; then it expires, with no person as actor", async () => {
  const world = await newWorld();
  const { step } = await world.open({
    policy: {
      ask: [
        { tool: "refund", expiresIn: "1s" },
        { tool: "ref*", expiresIn: "1h" },
      ],
    },
  });
  const pending = await step([lookup, refund]);
  expect(pending.status).toBe("pending");
  const round = await step([lookup, refund], { waitMs: undefined });
  expect(round).toMatchObject({ status: "done", request: { status: "expired" } });
  expect(statuses(round)).toEqual(["cancelled", "expired"]);
  expect(round.results[1].message).toContain("Nobody refused it; nobody answered");
  expect(await codeOf(world.inbox.approve(pending.request.id, { by: "ana" }))).toBe("request_expired");
  expect((await world.inbox.events()).filter((event) => event.by)).toEqual([]);
  expect(world.ran()).toEqual([]);
});

test("a deadline runs until the claim", async () => {
  const world = await newWorld();
  const { step } = await world.open({ policy: { ask: [{ tool: "refund", expiresIn: "1s" }] } });
  // On a very slow machine the approval itself may be late, which ends the same way.
  await world.inbox.approve((await step([refund])).request.id, { by: "ana" }).catch(() => {});
  await expect.poll(() => world.eventsOf("call.expired")).toHaveLength(1);
  expect(statuses(await step([refund]))).toEqual(["expired"]);
  expect(world.ran()).toEqual([]);
});

test("waitMs running out and close both leave the request waiting", async () => {
  const world = await newWorld();
  const { gate, step } = await world.open();
  expect((await step([refund], { waitMs: 20 })).status).toBe("pending");
  const waiting = step([refund], { key: "second", waitMs: undefined });
  await world.requests(2);
  await gate.close();
  expect((await waiting).status).toBe("pending");
  expect(await codeOf(step([lookup]))).toBe("closed");
  await world.requests(2);
});

test("an aborted signal cancels that round alone", async () => {
  const world = await newWorld();
  const { run, step } = await world.open();
  const other = await step([refund]);
  const controller = new AbortController();
  const waiting = run.execute([lookup, refund], { signal: controller.signal });
  const [, request] = await world.requests(2);
  controller.abort();
  expect(await waiting).toMatchObject({
    status: "aborted",
    results: [{ status: "cancelled" }, { status: "cancelled" }],
  });
  expect(await codeOf(world.inbox.approve(request.id, { by: "ana" }))).toBe("request_cancelled");
  expect(await world.inbox.list()).toMatchObject([{ id: other.request.id }]);
  expect(statuses(await run.execute([lookup], { signal: controller.signal }))).toEqual(["cancelled"]);
  expect(world.ran()).toEqual([]);
  expect(statuses(await run.execute([lookup]))).toEqual(["succeeded"]);
});

test("an aborted signal reaches the running tool, which is not retried, and its later calls never start", async () => {
  const world = await newWorld();
  const { run } = await world.open({
    policy: { mode: "open" },
    changes: { refund: { effect: "idempotent", result: untilAborted } },
  });
  const controller = new AbortController();
  const round = run.execute([refund, lookup], { signal: controller.signal });
  await expect.poll(() => world.ran()).toEqual(["refund"]);
  controller.abort();
  expect(statuses(await round)).toEqual(["unknown", "cancelled"]);
  expect(world.ran()).toEqual(["refund"]);
});

test("cancelling a run, from any gate, stops it and its children for good, and no other run", async () => {
  const world = await newWorld();
  const { gate, run } = await world.open({
    policy: { allow: ["hang"] },
    changes: { hang: { result: untilAborted } },
    run: { id: "r1" },
  });
  const child = run.child().child();
  const rounds = [run.execute([refund]), child.execute([refund]), child.execute([{ tool: "hang", args: {} }])];
  const bystander = await gate.run(world.place).execute([refund], { waitMs: 0 });
  await world.requests(3);
  await expect.poll(() => world.ran()).toEqual(["hang"]);

  const elsewhere = await world.open({ run: { id: "r1" } });
  await elsewhere.run.cancel({ reason: "The user left." });
  const ended = await Promise.all(rounds);
  expect(ended.flatMap(statuses)).toEqual(["cancelled", "cancelled", "unknown"]);
  expect(ended[0].results[0].message).toContain("The user left.");
  expect(await world.inbox.list()).toMatchObject([{ id: bystander.request.id }]);
  for (const each of [run, child, run.child(), elsewhere.run])
    expect(await codeOf(each.execute([lookup]))).toBe("run_cancelled");
});

test("a run that took up another's round can cancel it", async () => {
  const world = await newWorld();
  await (await world.open()).step([refund]);
  const { run, step } = await world.open();
  await step([refund]);
  await run.cancel();
  expect(statuses(await step([refund]))).toEqual(["cancelled"]);
});

test("an unattended run blocks an ask, at every depth, before any request exists", async () => {
  const world = await newWorld();
  const { run } = await world.open({ run: { unattended: true }, approvers: [() => "approve"] });
  const round = await run.child().child({ unattended: false }).execute([refund, lookup]);
  expect(statuses(round)).toEqual(["blocked", "succeeded"]);
  expect(round.results[0].message).toMatch(/unattended.*Nobody refused/);
  expect(await world.inbox.list({ status: "all" })).toEqual([]);
});

test("resume announces an open request again, and finishes a decided one with its state and permissions", async () => {
  const world = await newWorld();
  const state = { messages: ["checkpoint"] };
  const first = await world.open({ name: "billing", run: { permissions: { network: true } } });
  const pending = await first.step([refund], { state });
  await first.step([lookup], { key: "finished" });
  await first.gate.close();

  const stranger = (await world.open({ name: "other" })).gate;
  expect(await stranger.resumable()).toEqual([]);
  expect(await codeOf(stranger.resume(pending.id))).toBe("not_found");

  const { gate } = await world.open({
    name: "billing",
    changes: { refund: { result: (_, { permissions }) => permissions } },
  });
  expect(await gate.resumable()).toMatchObject([
    { id: pending.id, status: "pending", key: "step", owner: "ana", state },
  ]);
  const announced = [];
  gate.on("request.waiting", (event) => announced.push(event));
  expect((await gate.resume(pending.id, { waitMs: 0 })).status).toBe("pending");
  expect(announced).toMatchObject([{ request: pending.request.id, repeated: true }]);

  await world.inbox.approve(pending.request.id, { by: "ana" });
  expect(await gate.resume(pending.id)).toMatchObject({ state, results: [{ output: { network: true } }] });
  expect(await gate.resumable()).toEqual([]);
});

test("a round denied while its agent was away is resumable until its results are taken", async () => {
  const world = await newWorld();
  const { gate, step } = await world.open();
  const pending = await step([refund]);
  await world.inbox.deny(pending.request.id, { by: "ana" });
  expect(await gate.resumable()).toMatchObject([{ id: pending.id, status: "done" }]);
  expect(statuses(await gate.resume(pending.id))).toEqual(["denied"]);
  expect(await gate.resumable()).toEqual([]);
});

test("taking up a round without its tool throws, and changes nothing", async () => {
  const world = await newWorld();
  const { gate, step } = await world.open();
  const pending = await step([refund]);
  await world.inbox.approve(pending.request.id, { by: "ana" });
  const before = await world.inbox.events();
  const bare = await world.open({ tools: [] });
  expect(await codeOf(bare.gate.resume(pending.id))).toBe("unknown_tool");
  expect(await codeOf(bare.step([refund]))).toBe("unknown_tool");
  expect(await world.inbox.events()).toEqual(before);
  expect(statuses(await gate.resume(pending.id))).toEqual(["succeeded"]);
});
