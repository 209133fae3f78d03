import { expect, test } from "vitest";
import { firstInLine } from "../../src/store/outbox-notices.js";
import { REFUND, serving, startReceiver } from "../notify/receiver.js";
import { openOn, scratchStore } from "../support/stores.js";
import { relayTo } from "./relay.js";

test("a notice that arrives while the database is away is not sent again, though its lease has run out", async () => {
  const store = scratchStore();
  const relay = await relayTo(store);
  const receiver = await startReceiver(() => {
    receiver.answer = () => 204;
    relay.refusing = true;
    relay.cutOthers();
    return 204;
  });
  const server = await serving(relay.url, { webhooks: [receiver.webhook()] }, { leaseMs: 1000 });
  const [{ step, inbox }, direct] = [await openOn(store), await serving(store, {})];
  const { request } = await step([REFUND]);
  await receiver.got(1);
  await inbox.approve(request.id, { by: "ana" });
  const hasRunOut = async (tx) => (await firstInLine(tx, "webhook:app", 1))[0].dueAt < tx.now;
  await expect.poll(() => direct.store.read(hasRunOut)).toBe(true);
  relay.refusing = false;
  await direct.drained();
  expect(receiver.types()).toEqual(["request.waiting", "request.decided"]);
  expect(await server.health()).toMatchObject({ failures: 0 });
});
