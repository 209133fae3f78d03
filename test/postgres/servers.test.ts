import { expect, onTestFinished, test } from "vitest";
import { addAccount } from "../../src/accounts/accounts.js";
import { scratchSchema } from "../support/postgres.js";
import { startServer } from "../support/server.js";
import { openOn } from "../support/stores.js";
import { lookup, refund, statuses } from "../support/world.js";

test("two servers on one database are interchangeable, to an agent and to a person", async () => {
  const options = { store: scratchSchema(), policy: { require: [{ tool: "refund", approvers: ["finance"] }] } };
  const [first, second] = await Promise.all([startServer(options), startServer(options)]);
  onTestFinished(() => Promise.all([first.stop(), second.stop()]));
  const key = await first.key("agent", { scope: "owner", owner: "ana" });
  const bob = { name: "bob", password: "a long enough password" };
  await addAccount(first.store, bob.name, { groups: ["finance"], password: bob.password });
  const send = (server, path, token, body) =>
    fetch(server.url + path, {
      method: body ? "POST" : "GET",
      headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
      body: body && JSON.stringify(body),
    });
  const { token } = await (await send(first, "/v1/tokens", undefined, bob)).json();
  const through = ({ url }, key) => openOn(undefined, { server: { url, key }, policy: undefined });
  const [agents, person] = [[await through(first, key), await through(second, key)], await through(second, token)];

  const rounds = Promise.all(agents.map(({ run }) => run.execute([lookup, refund], { key: "step" })));
  await expect.poll(() => person.inbox.list()).toHaveLength(1);
  const metrics = await send(first, "/metrics", await second.key("monitor", { scope: "metrics" }));
  expect(await metrics.text()).toMatch(/^holdpoint_\w*requests\w* 1$/m);
  await person.inbox.approve((await person.inbox.list())[0].id, { by: "bob" });
  for (const round of await rounds) expect(statuses(round)).toEqual(["succeeded", "succeeded"]);
  expect(agents.flatMap(({ ran }) => ran()).sort()).toEqual(["lookup", "refund"]);

  const history = await (await send(first, "/v1/history?search=A1", token)).json();
  expect(history.calls).toMatchObject([{ tool: "refund", status: "succeeded" }]);
  expect((await person.inbox.events({ last: 1 }))[0]).toMatchObject({ type: "call.succeeded", tool: "refund" });
});
