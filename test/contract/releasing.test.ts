import { expect, test } from "vitest";
import { z } from "zod";
import { hostedTool, reportOutcome } from "../../src/gate/hosted.js";
import { internalsOf } from "../../src/gate/run.js";
import { execute } from "../../src/gate/submit.js";
import { decision, newWorld, refund, statuses } from "../support/world.js";

const input = z.object({ order: z.string(), amount: z.number(), token: z.string().optional() });

/** A gate of its own each time, whose host runs `refund`. */
async function host(world, options = {}) {
  const { dependencies, context } = internalsOf((await world.open({ tools: [], ...options })).run);
  const tools = new Map([
    ["refund", await hostedTool({ name: "refund", input, secrets: ["token"] })],
    ["Bash", await hostedTool({ name: "Bash" })],
  ]);
  return {
    ask: (call = refund, more = {}) =>
      execute(dependencies, context, [call], { key: "k", waitMs: 0, ...more }, { tools }),
    report: (outcome, id = refund.id) => reportOutcome(dependencies, context, id, outcome),
  };
}

const open = { policy: { mode: "open" } };

test("an approved call is released as edited, to one of the callers that race for it", async () => {
  const world = await newWorld();
  const hosts = [await host(world), await host(world), await host(world)];
  const { request } = await hosts[0].ask();
  const args = { order: "A1", amount: 50 };
  await world.inbox.decide(request.id, decision(request, "ana", { decision: "approve", args }));
  const results = (await Promise.all(hosts.map(({ ask }) => ask()))).flatMap((round) => round.results);
  expect(results.map(({ status }) => status).sort()).toEqual(["released", "unknown", "unknown"]);
  expect(results.find(({ status }) => status === "released")).toMatchObject({ args, edited: true });
  expect(await world.eventsOf("call.released")).toMatchObject([{ by: expect.stringContaining("ana") }]);
});

test("a released call is never released again, and needs no lease", async () => {
  const world = await newWorld();
  const { ask } = await host(world, { ...open, leaseMs: 1 });
  expect(statuses(await ask())).toEqual(["released"]);
  expect((await ask()).results).toMatchObject([
    { status: "unknown", message: expect.stringContaining("Do not repeat") },
  ]);
  expect(await world.eventsOf("call.unknown")).toEqual([]);
});

test("another gate reports the outcome by the host's id, once, and replays then give it", async () => {
  const world = await newWorld();
  const [first, second] = [await host(world, open), await host(world, open)];
  await first.ask();
  expect(await second.report({ status: "succeeded", output: { id: 7 } })).toBe(true);
  expect(await second.report({ status: "failed", error: "No." })).toBe(false);
  expect((await first.ask()).results).toMatchObject([{ status: "succeeded", output: { id: 7 } }]);
});

test("a reported failure gives the call's share of a budget back", async () => {
  const world = await newWorld();
  const { ask, report } = await host(world, {
    policy: { mode: "open", budgets: { name: "b", tool: "refund", max: 1 } },
  });
  await ask();
  expect(await world.inbox.budgets()).toMatchObject([{ used: 1 }]);
  await report({ status: "failed", error: "No." });
  expect(await world.inbox.budgets()).toEqual([]);
});

test("a failed command keeps its share, since its line may have got past what the budget counts", async () => {
  const world = await newWorld();
  const budgets = { name: "pushes", rule: "Shell(git push *)", max: 1 };
  const { ask, report } = await host(world, { policy: { mode: "open", budgets } });
  await ask({ id: refund.id, tool: "Bash", args: { command: "git push && false" } });
  expect(await report({ status: "failed", error: "Exit code 1" })).toBe(true);
  expect(await world.inbox.budgets()).toMatchObject([{ used: 1 }]);
});

test("a reported failure keeps secrets out of the audit trail", async () => {
  const world = await newWorld();
  const { ask, report } = await host(world, open);
  await ask({ ...refund, args: { ...refund.args, token: "sk-very-secret" } });
  await report({ status: "failed", error: "Bad token sk-very-secret" });
  const [{ reason }] = await world.eventsOf("call.failed");
  expect(reason).toContain("Bad token");
  expect(reason).not.toContain("sk-very-secret");
});

test("a report ends nothing that waits, has another id or is in another thread", async () => {
  const world = await newWorld();
  const strict = await host(world);
  await strict.ask();
  expect(await strict.report({ status: "succeeded" })).toBe(false);
  expect((await strict.ask()).status).toBe("pending");

  const elsewhere = await host(world, { ...open, run: { thread: "other" } });
  await elsewhere.ask();
  expect(await elsewhere.report({ status: "succeeded" }, "another-id")).toBe(false);
  expect(await strict.report({ status: "succeeded" })).toBe(false);
  expect(await world.eventsOf("call.succeeded")).toEqual([]);
});

test("where a host reuses an id, a report is about the newest call", async () => {
  const world = await newWorld();
  const { ask, report } = await host(world, open);
  await ask(refund, { key: "older" });
  const newer = await ask(refund, { key: "newer" });
  await report({ status: "succeeded" });
  expect(await world.eventsOf("call.succeeded")).toMatchObject([{ round: newer.id }]);
});
