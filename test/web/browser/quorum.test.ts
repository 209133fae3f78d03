import { expect, test } from "vitest";
import { refund, statuses } from "../../support/world.js";
import { newDesk } from "./desk.js";

const FINANCE = { groups: ["finance"] };

test("two approvers see each other's votes arrive, and an admin sees only that they are too few", async () => {
  const desk = await newDesk({ policy: { require: [{ tool: "refund", approvers: ["finance"], quorum: 2 }] } });
  await desk.addPerson("bob", FINANCE);
  await desk.addPerson("boss", { admin: true });
  const held = await desk.hold(refund);
  const boss = await desk.open("requests", { name: "boss" });
  await boss.sees(/only bob can approve\. 1 request waits on it\..*Nothing is waiting/s);
  const bob = await desk.open(held.request, { name: "bob" });
  await bob.sees("It takes 2 people, and only bob can approve.", bob.card);

  for (const name of ["cyd", "dee"]) await desk.addPerson(name, FINANCE);
  const cyd = await desk.open(held.request, { name: "cyd", phone: true });
  await cyd.sees("2 approvals, from bob, cyd or dee", cyd.card);
  await bob.answer("Approve");
  await bob.sees("You have approved, and it waits for others");
  expect(await bob.button("Approve").isEnabled()).toBe(false);
  await cyd.sees(/Approved by\s+bob\s+Waits for\s+1 more, from cyd or dee/, cyd.card);
  await cyd.sees("Approved so far by bob. Yours may be the last approval that it needs.");
  expect((await held.finish()).status).toBe("pending");
  await cyd.answer("Approve");
  await bob.sees("Approved by bob and cyd");
  expect(statuses(await held.finish())).toEqual(["succeeded"]);
});
