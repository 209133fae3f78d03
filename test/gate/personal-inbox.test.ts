import { expect, test } from "vitest";
import { codeOf, newWorld, refund } from "../support/world.js";

const policy = { require: [{ tool: "refund", when: "args.amount > 1000", approvers: ["finance"] }] };

test("one customer can neither read, edit nor decide another's request, whatever by says", async () => {
  const world = await newWorld();
  const { gate, step } = await world.open({ policy });
  const { id, calls } = (await step([refund])).request;
  const eve = gate.inbox.as({ name: "eve" });
  const attempts = [
    eve.get(id),
    eve.tryEdit(id, { call: calls[0].id, args: refund.args }),
    eve.approve(id, { by: "ana" }),
    eve.deny(id),
    eve.abort(id),
  ];
  expect(await Promise.all(attempts.map(codeOf))).toEqual(Array(5).fill("not_found"));
  expect([await eve.list(), await eve.events()]).toEqual([[], []]);
  expect(await gate.inbox.as({ name: "eve", admin: true }).list()).toHaveLength(1);
  expect((await gate.inbox.as({ name: "ana" }).approve(id)).outcome.by).toBe("ana");
});

test("a call that a rule sends to a group is that group's alone", async () => {
  const world = await newWorld();
  const { gate, step } = await world.open({ policy });
  const { id } = (await step([{ ...refund, args: { order: "A1", amount: 5000 } }])).request;
  expect(await codeOf(gate.inbox.as({ name: "ana", groups: [] }).approve(id))).toBe("not_found");
  expect((await gate.inbox.as({ name: "fay", groups: ["finance"] }).approve(id)).status).toBe("decided");
  for (const person of [undefined, "ana", {}, { name: "ana", group: ["finance"] }]) {
    expect(() => gate.inbox.as(person)).toThrow(/The signed-in person/);
  }
});
