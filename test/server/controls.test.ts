import { expect, test } from "vitest";
import { newSite, refund } from "./site.js";

test("a key's name pauses and withdraws all that comes through it, and an owner cannot end an admin's pause", async () => {
  const { agent, ana, person, keyed } = await newSite();
  const [boss, other] = [await person("boss", { admin: true }), await keyed("other", { scope: "owner", owner: "ana" })];
  const ask = (key, thread) => key.post("/v1/rounds", { ...refund, thread });
  const [approved, open, others] = [await ask(agent, "1"), await ask(agent, "2"), await ask(other, "3")];
  await ana.post(`/v1/requests/${approved.request.id}/approve`);
  const claim = async () => (await agent.post(`/v1/calls/${approved.calls[0].id}/claim`)).granted;

  const scope = { owner: "ana", agent: "bot" };
  await boss.post("/v1/pause", scope);
  await ana.post("/v1/pause", { ...scope, reason: "It is mine now." });
  expect([(await ana.call("POST", "/v1/unpause", scope)).status, await claim()]).toEqual([403, false]);
  await boss.post("/v1/unpause", scope);
  expect(await claim()).toBe(true);

  expect(await boss.post("/v1/withdraw", { key: "bot" })).toEqual({ requests: [open.request.id] });
  expect((await ana.get("/v1/requests")).requests.map(({ id }) => id)).toEqual([others.request.id]);
});
