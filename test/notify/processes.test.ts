import { expect, test } from "vitest";
import { newCli } from "../support/cli.js";
import { openOn, scratchStore } from "../support/stores.js";
import { never, REFUND, serveWith, serving, startReceiver } from "./receiver.js";

test("two servers send each notice once, and each request's in order", async () => {
  const [cli, store, receiver] = [await newCli(), scratchStore(), await startReceiver()];
  await Promise.all([1, 2].map(() => serveWith(cli, receiver, { store })));
  const { step, inbox } = await openOn(store);
  const rounds = await Promise.all(
    Array.from({ length: 30 }, async (_, index) => {
      const { request } = await step([REFUND], `k${index}`);
      await inbox.approve(request.id, { by: "ana" });
      return step([REFUND], `k${index}`);
    }),
  );
  await (await serving(store, {})).drained();
  for (const { id } of rounds) {
    const types = receiver.posts.filter(({ data }) => data.round === id).map((post) => receiver.verified(post).type);
    expect(types).toEqual(["request.waiting", "request.decided", "call.succeeded"]);
  }
});

test("what a killed server was sending, and what the CLI decided meanwhile, are sent by the next", async () => {
  const [cli, store, receiver] = [await newCli(), scratchStore(), await startReceiver(never)];
  const first = await serveWith(cli, receiver, { store, leaseMs: 2000 });
  const { request } = await (await openOn(store)).step([REFUND]);
  const [cutOff] = await receiver.got(1);
  expect(cutOff.data.link).toBe(`${first.url}/#/requests/${request.id}`);
  await first.kill();
  const before = receiver.posts.length;
  receiver.answer = () => 204;
  expect(await cli.run("approve", request.id, "--store", store)).toMatchObject({ code: 0 });

  const second = await serveWith(cli, receiver, { store });
  expect((await receiver.got(before + 2)).slice(before)).toMatchObject([
    { id: cutOff.id },
    { type: "request.decided" },
  ]);
  second.child.kill("SIGTERM");
  expect(await second.ended).toMatchObject({ code: 0 });
});
