import { once } from "node:events";
import { expect, test } from "vitest";
import { siteOf } from "../../src/adapters/shared/call-site.js";
import { runCall } from "../../src/adapters/shared/run-call.js";
import { holdAndAwait } from "../../src/adapters/shared/turn.js";
import { newWorld, refund } from "../support/world.js";

test("a turn that is aborted as its request is announced, with the gate closed at once, leaves no open card", async () => {
  const world = await newWorld();
  const { gate, run } = await world.open({ tools: [] });
  const abort = new AbortController();
  gate.on("request.waiting", () => {
    abort.abort();
    return gate.close();
  });
  await holdAndAwait(siteOf(run, {}), { tools: [{ name: "refund" }], calls: [refund], messages: [] }, abort.signal);
  expect(await world.inbox.list({ status: "all" })).toMatchObject([{ status: "cancelled" }]);
});

test("a sub-agent's result reaches its caller though the store then fails to record it", async () => {
  const { run } = await (await newWorld()).open({ tools: [] });
  const site = siteOf(run, { agents: { research: {} } });
  const ledger = { ...site.dependencies.ledger, report: () => Promise.reject(new Error("The disk is full.")) };
  const warned = once(process, "warning");
  const answer = await runCall({ ...site, dependencies: { ...site.dependencies, ledger } }, undefined, {
    tool: { name: "research" },
    call: { id: "c", tool: "research", args: {} },
    messages: [],
    invoke: async () => "Found it.",
  });
  expect([answer.ok, answer.own.output]).toEqual([true, "Found it."]);
  expect(String(await warned)).toContain("The disk is full.");
});
