import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../support/server.js";
import { newWorkspace, PAY, textOf, withoutAge } from "./proxy.js";

async function proxyWithServer(policy, localPolicy?) {
  const space = await newWorkspace(localPolicy);
  // The workspace's own gate is on this store too, and stands for a person's inbox.
  const server = await startServer({ store: space.store, policy });
  onTestFinished(() => server.stop());
  const key = await server.key("agent", { scope: "owner", owner: "ana" });
  const env = { HOLDPOINT_URL: server.url, HOLDPOINT_KEY: key, HOLDPOINT_HOME: join(space.folder, "unused") };
  return { space, server, wire: await space.session(["--wait", "100ms"], { env }) };
}

test("a call is held on the server, joined by its retry, and run once as edited", async () => {
  const { space, wire } = await proxyWithServer({});
  for (const _ of [1, 2]) expect(textOf((await wire.call({ amount: 500 })).result)).toContain("has not run");
  const [request] = await space.requests(1);
  expect(request.owner).toBe("ana");
  await space.approve(request, { args: { amount: 50 } });
  expect(textOf((await wire.call({ amount: 500 })).result)).toMatch(/^done\nA person changed this call/);
  expect(space.ran()).toEqual([{ amount: 50 }]);
});

test("an error is replayed in its own shape", async () => {
  const { space, wire } = await proxyWithServer({ mode: "open" });
  const args = { reply: { error: { code: 7, message: "No funds.", data: [1] } }, until: "go" };
  const id = wire.beginCall(args);
  await expect.poll(space.ran).toHaveLength(1);
  await wire.cancel(id, "timeout");
  space.write("go");
  await expect.poll(space.history).toContain("failed");
  expect(withoutAge(await wire.call(args))).toEqual(args.reply);
  expect(space.ran()).toHaveLength(1);
});

test.each([
  [{ trustHints: ["bank"] }, undefined, "done"],
  [{}, "trustHints: [bank]", "waiting"],
])("only the server's policy can trust hints: %j", async (policy, localPolicy, expected) => {
  const { space, wire } = await proxyWithServer(policy, localPolicy);
  space.setTools({ ...PAY, annotations: { readOnlyHint: true } });
  expect(textOf((await wire.call({})).result)).toContain(expected);
});

test("with the server down, even an allowed call is not approved", async () => {
  const { space, server, wire } = await proxyWithServer({ mode: "open" });
  await wire.call({ amount: 1 });
  await server.stop();
  expect(textOf((await wire.call({ amount: 2 })).result)).toContain("not approved and did not run");
  expect(space.ran()).toEqual([{ amount: 1 }]);
});
