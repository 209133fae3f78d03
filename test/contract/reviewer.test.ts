import { expect, test } from "vitest";
import { reviewer } from "../../src/index.js";
import { approval, messages, standIn } from "../reviewer/stand-in.js";
import { newWorld, refund, statuses } from "../support/world.js";

const forever = { waitMs: undefined, messages };

test("the reviewer that the ledger's policy names approves, and its start, verdict and tokens are events", async () => {
  const [world, { url }] = await Promise.all([newWorld(), standIn()]);
  const { step } = await world.open({ policy: { reviewer: { model: { provider: "openai", name: "m", url } } } });
  expect(statuses(await step([refund], forever))).toEqual(["succeeded"]);
  expect((await world.inbox.events()).filter(({ type }) => type.startsWith("request."))).toMatchObject([
    { type: "request.reviewing" },
    { type: "request.review_started", model: "m" },
    { type: "request.reviewed", verdict: "approve", usage: { inputTokens: 700, outputTokens: 20 } },
    { type: "request.decided", by: "auto:reviewer" },
  ]);
  expect(await world.inbox.grants()).toEqual([]);
});

test("a child's policy cannot name a reviewer", async () => {
  const [world, { url, seen }] = await Promise.all([newWorld(), standIn()]);
  const { run } = await world.open();
  const child = run.child({ policy: { reviewer: { model: { provider: "openai", name: "m", url } } } });
  expect((await child.execute([refund], { waitMs: 0, messages })).request.status).toBe("waiting");
  expect([seen, await world.eventsOf("request.reviewing")]).toEqual([[], []]);
});

test("a hook in code outranks a reviewer that is listed before it", async () => {
  const world = await newWorld();
  const approvers = [reviewer({ model: ({ prompt }) => approval(prompt) }), () => "deny"];
  expect(statuses(await (await world.open({ approvers })).step([refund], forever))).toEqual(["denied"]);
  expect(await world.eventsOf("request.review_started")).toEqual([]);
});

test("a deferral's cause is on the card, and neither a replay nor a resume reviews again", async () => {
  const world = await newWorld();
  let asked = 0;
  const model = () => ++asked && '{"decision":"ask","reason":"The amount is large."}';
  const { gate, step } = await world.open({ approvers: [reviewer({ model })] });
  await expect.poll(async () => (await step([refund], { messages })).request.status).toBe("waiting");
  const [request] = await world.requests();
  expect(request.note).toBe('The reviewer left this to a person (asked). Its model said: "The amount is large."');
  await gate.resume(request.round, { waitMs: 0 });
  expect([asked, world.ran()]).toEqual([1, []]);
});

test("cancelling the round stops the model, and its late approval counts for nothing", async () => {
  const world = await newWorld();
  let signal;
  const model = (given) => {
    signal = given.signal;
    return new Promise((resolve) => signal.addEventListener("abort", () => resolve(approval(given.prompt))));
  };
  const stop = new AbortController();
  const { step } = await world.open({ approvers: [reviewer({ model })] });
  const round = step([refund], { ...forever, signal: stop.signal });
  await expect.poll(() => signal).toBeDefined();
  stop.abort();
  expect(statuses(await round)).toEqual(["cancelled"]);
  await expect.poll(() => signal.aborted).toBe(true);
  expect(world.ran()).toEqual([]);
});
