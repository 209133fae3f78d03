import { describe, expect, test } from "vitest";
import { refund } from "../../support/world.js";
import { bash, newDesk } from "./desk.js";

describe("editing", () => {
  test("a mistake is shown beside its field, and the mended edit is what runs and what history tells", async () => {
    const desk = await newDesk({ policy: { deny: [{ tool: "refund", when: "args.amount > 900" }] } });
    const held = await desk.hold(refund);
    const ana = await desk.open(held.request);
    await ana.button("Edit").click();
    const amount = ana.field("amount");
    const besideAmount = ana.page.locator(`[id="${await amount.getAttribute("aria-describedby")}"]`);

    await amount.fill("1,500");
    await ana.sees("amount must be a number", besideAmount);
    await amount.fill("");
    await ana.sees("amount is required", besideAmount);
    await amount.fill("950");
    await ana.sees("The policy denies it");
    await ana.armed("Deny");
    expect(await ana.button("Approve").isEnabled()).toBe(false);
    await amount.fill("50");
    await ana.answer("Approve edit");

    expect((await held.finish()).results[0]).toMatchObject({ status: "succeeded", edited: true });
    expect(desk.effects()).toEqual([{ tool: "refund", args: { order: "A1", amount: 50 } }]);
    await ana.go(`history/${held.request.calls[0].id}`);
    await ana.sees(/Edited by ana.*500\s*50\s*Approved by ana.*Succeeded/s);
  });

  test("a file's Windows line ends survive an edit", async () => {
    const desk = await newDesk();
    const held = await desk.hold({ tool: "Write", args: { file_path: "a.txt", content: "one\r\ntwo\r\n" } });
    const ana = await desk.open(held.request);
    await ana.button("Edit").click();
    await ana.field("content").fill("one\nthree\n");
    await ana.readAll();
    await ana.answer("Approve edit");
    await held.finish();
    expect(desk.effects()[0].args.content).toBe("one\r\nthree\r\n");
  });

  test("there is no box where an edit could not be applied", async () => {
    const desk = await newDesk();
    const held = await desk.hold(
      { tool: "anything", args: { size: 1 } },
      { tool: "shell", args: { command: "make", timeout: 5 } },
    );
    const ana = await desk.open(held.request);
    await ana.call(2).getByRole("button", { name: "Edit" }).click();
    expect(await ana.call(1).getByRole("button", { name: "Edit" }).count()).toBe(0);
    expect(await ana.card.locator(".field label").allTextContents()).toEqual(["command"]);
  });
});

describe("always allow", () => {
  test("remembers the pattern that it showed, which is that of the edit, until it is revoked", async () => {
    const desk = await newDesk();
    const held = await desk.hold(bash("git push origin main"));
    const ana = await desk.open(held.request);
    await ana.page.getByLabel("Always allow").check();
    await ana.button("Edit").click();
    await ana.field("command").fill("git commit -m one");
    await ana.page.getByRole("radio", { name: "Calls of any tool that match git commit *" }).check();
    await ana.answer("Approve always");
    await held.finish();

    expect(await desk.inbox.grants()).toMatchObject([{ label: "git commit *", scope: "thread", by: "ana" }]);
    expect((await desk.hold(bash("git commit -m two"))).request).toBeUndefined();
    await ana.go("grants");
    await ana.answer("Revoke");
    await ana.sees("Nothing is always allowed");
    expect((await desk.hold(bash("git commit -m three"))).request).toBeDefined();
    expect(desk.effects()).toEqual([bash("git commit -m one"), bash("git commit -m two")]);
  });

  test("is exact unless more is chosen, and a thread's grants can be revoked at once", async () => {
    const desk = await newDesk();
    const earlier = await desk.hold(bash("make"));
    await desk.inbox.approve(earlier.request.id, { by: "ana", remember: true });
    const ana = await desk.open((await desk.hold(refund)).request);
    await ana.page.getByLabel("Always allow").check();
    await ana.page.getByLabel("Where").selectOption("owner");
    await ana.page.getByLabel("How long").selectOption("1h");
    await ana.answer("Approve always");
    expect(await desk.inbox.grants()).toContainEqual(
      expect.objectContaining({ tool: "refund", match: "exact", scope: "owner", expiresAt: expect.any(String) }),
    );

    await ana.go("grants");
    await ana.button("Revoke all of this thread…").click();
    await ana.answer("Revoke all");
    expect(await desk.inbox.grants()).toEqual([]);
  });

  test("names the tool where a pattern would cover no other", async () => {
    const desk = await newDesk({ changes: { Bash: { version: "2" } } });
    const ana = await desk.open((await desk.hold(bash("git commit -m one"))).request);
    await ana.page.getByLabel("Always allow").check();
    await ana.page.getByRole("radio", { name: "Bash calls that match git commit *" }).check();
    await ana.answer("Approve always");
    expect((await desk.hold({ ...bash("git commit -m two"), tool: "shell" })).request).toBeDefined();
  });

  test("says so when nothing can be remembered", async () => {
    const desk = await newDesk({ policy: { require: ["refund"] } });
    const ana = await desk.open((await desk.hold(refund)).request);
    await ana.sees("This call cannot be always allowed. A rule requires a person every time.");
    expect(await ana.page.getByLabel("Always allow").count()).toBe(0);
  });
});

describe("an unknown outcome", () => {
  test("is resolved as having happened, as not, or by running it once more", async () => {
    const desk = await newDesk({ policy: { allow: ["flaky"] } });
    const held = [];
    for (const n of [1, 2, 3]) held.push(await desk.hold({ tool: "flaky", args: { n: `call ${n}` } }));
    const ana = await desk.open("unknown");
    await ana.sees("The gateway timed out");
    expect(await ana.page.title()).toBe("(3) Holdpoint");
    const order = (await desk.inbox.unknown()).map(({ args }) => args.n);

    await ana.sees(order[0], ana.card);
    await ana.page.getByLabel("What you found").fill("It is on the statement");
    await ana.answer("It happened");
    await ana.sees(order[1], ana.card);
    await ana.answer("It did not happen");
    await ana.sees(order[2], ana.card);
    await ana.button("Run again…").click();
    await ana.sees("it will have happened twice");
    await ana.answer("Run again");
    await ana.sees("Every outcome is known");

    const ends = {};
    for (const each of held) {
      const [{ args, resolution }] = (await each.finish()).results;
      ends[args.n] = resolution?.status;
    }
    expect(order.map((n) => ends[n])).toEqual(["succeeded", "failed", "succeeded"]);
    expect(desk.effects().map(({ args }) => args.n)).toEqual(["call 1", "call 2", "call 3", order[2]]);
    expect(await desk.eventsOf("call.succeeded")).toContainEqual(
      expect.objectContaining({ by: "ana", reason: "It is on the statement" }),
    );
  });
});
