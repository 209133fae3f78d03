import { expect, test } from "vitest";
import { siteOf } from "../../src/adapters/shared/site.js";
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
  await holdAndAwait(siteOf(run, {}), { tools: [{ name: "refund" }], calls: [refund], said: [] }, abort.signal);
  expect(await world.inbox.list({ status: "all" })).toMatchObject([{ status: "cancelled" }]);
});
