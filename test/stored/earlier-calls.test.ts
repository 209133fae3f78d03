import { expect, test } from "vitest";
import { newWorld, refund } from "../support/world.js";

const worth = (amount) => ({ ...refund.args, amount });

test("a card shows how the same call ended before, in any thread, as far as its reader may see", async () => {
  const world = await newWorld();
  const { gate } = await world.open();
  async function ask(owner, thread, amount) {
    const { id, request } = await gate
      .run({ owner, thread })
      .execute([{ ...refund, args: worth(amount) }], { waitMs: 0 });
    return { id: request.id, run: () => gate.resume(id) };
  }
  const earlier = async ({ id }, person) => (await gate.inbox.as(person).get(id)).calls[0].earlier;
  const [ana, admin] = [{ name: "ana" }, { name: "root", admin: true }];

  const first = await ask("ana", "a", 500);
  await gate.inbox.as(ana).approve(first.id, { args: worth(250) });
  await first.run();
  await gate.inbox.as(admin).deny((await ask("eve", "b", 500)).id);
  const [same, asEdited, other] = [await ask("ana", "c", 500), await ask("ana", "d", 250), await ask("ana", "e", 7)];
  await ask("ana", "later", 500);

  expect(await earlier(same, ana)).toMatchObject([{ status: "succeeded", edited: true }]);
  expect(await earlier(same, admin)).toMatchObject([{ status: "denied" }, { status: "succeeded" }]);
  expect(await earlier(asEdited, ana)).toMatchObject([{ status: "succeeded", edited: false }]);
  expect(await earlier(other, ana)).toBeUndefined();
});
