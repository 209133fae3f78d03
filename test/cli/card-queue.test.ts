import { expect, test, vi } from "vitest";
import { CardQueue } from "../../src/cli/card-queue.js";
import { newWorld, refund } from "../support/world.js";

test("the terminal's inbox lists once, then gives each open card once, and again when it changes", async () => {
  const world = await newWorld();
  const { gate, step } = await world.open({ policy: { require: [{ tool: "refund", quorum: 2 }] } });
  const hold = async (key) => (await step([refund], { key })).request.id;
  const list = vi.fn(gate.inbox.list);
  const cards = new CardQueue({ ...gate.inbox, list });
  const next = async () => (await cards.next())?.id;

  const [first, deniedElsewhere, third] = [await hold("a"), await hold("b"), await hold("c")];
  expect(await next()).toBe(first);
  await gate.inbox.deny(deniedElsewhere, { by: "ana" });
  const later = await hold("d");
  expect([await next(), await next(), await next()]).toEqual([third, later, undefined]);

  await gate.inbox.approve(first, { by: "ana" });
  await gate.inbox.approve(third, { by: "ana", args: { order: "A1", amount: 5 } });
  expect([await next(), await next()]).toEqual([third, undefined]);
  expect(list).toHaveBeenCalledTimes(1);
});
