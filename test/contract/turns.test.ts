// What the adapters need of every backend. test/adapters has the frameworks themselves.
import { expect, test } from "vitest";
import { answerOpenAI } from "../../src/adapters/messages/index.js";
import { newWorld, refund } from "../support/world.js";

const user = (content) => ({ role: "user", content });
const calling = (id) => ({
  role: "assistant",
  tool_calls: [{ id, type: "function", function: { name: "refund", arguments: JSON.stringify(refund.args) } }],
});

test("a turn that is repeated under its key runs once, and a history that has lost it gets it back", async () => {
  const world = await newWorld();
  const { gate, run } = await world.open({ policy: { mode: "open" } });
  await Promise.all(["a", "b"].map((id) => answerOpenAI(run, [user("Refund."), calling(id)], { key: "m1" })));
  const stale = [user("Refund."), user("Any news?")];
  const { messages } = await answerOpenAI(run, stale, { key: "m2" });
  expect([world.ran(), messages.map(({ role }) => role)]).toEqual([["refund"], ["user", "assistant", "tool", "user"]]);
  expect((await answerOpenAI(gate.run({ ...world.place, owner: "eve" }), stale)).messages).toEqual(stale);
});
