import { readFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { answerOpenAI } from "../../src/adapters/messages/index.js";
import { verifyTrail } from "../../src/audit/verify.js";
import { OutcomeUnknown } from "../../src/index.js";
import { prune } from "../../src/ledger/upkeep/prune.js";
import { appendEvent } from "../../src/store/events.js";
import { readTrail } from "../../src/store/trail.js";
import { openStore } from "../../src/wiring/open-store.js";
import { serving, startReceiver } from "../notify/receiver.js";
import { checkpointOf, database, everyRowIn, openOn, scratchStore, verified } from "../support/stores.js";
import { failureOf, lookup, refund, statuses } from "../support/world.js";

const POLICY = {
  budgets: [{ name: "orders", tool: "refund", by: "args.order", max: 5 }],
  sources: { trusted: ["lookup"], untrusted: ["weather"] },
  allow: ["weather"],
  require: [
    { tool: "add", approvers: ["fay"] },
    { tool: "post", when: "!vouched(args.text)" },
  ],
};
/** A new table belongs in one of these lists. If it can hold an owner's text, `liveAs` must put some there. */
const PERSONAL = "threads runs rounds calls requests contents grants used_keys events outbox passages pauses";
const OTHERS = `holdpoint_format settings sqlite_sequence erased_events audiences budget_totals budget_shares destinations
  outbox_memos accounts agent_keys sign_ins sign_in_attempts newcomers access_changes`;
const echo = { result: ({ order }) => `the address of ${order}` };

/** Calls of every fate, with the mark in the owner's name and in every text that they can bring. */
async function liveAs(mark, { gate, inbox }) {
  const run = gate.run({
    owner: `${mark}@example.com`,
    thread: `${mark} thread`,
    agent: `${mark} bot`,
    cwd: `/${mark}`,
  });
  const step = (key, tool, args, on = run) =>
    on.execute([{ id: `${mark} id`, tool, args }], {
      key: `${mark} ${key}`,
      waitMs: 0,
      state: { mark },
      messages: [{ role: "user", content: `I am ${mark}` }],
    });
  const order = (text) => ({ order: `${mark} ${text}`, amount: 1 });
  await step("small", "lookup", { order: mark });
  await step("made-up tool", `mail_${mark}`, {});
  await step("large", "lookup", { order: `${mark} `.repeat(500) });
  const edited = await step("edited", "refund", order("before"));
  await inbox.approve(edited.request.id, {
    by: "fay",
    comment: `Rang ${mark}`,
    args: order("after"),
    remember: { scope: "owner" },
  });
  await gate.resume(edited.id);
  await inbox.deny((await step("denied", "refund", order("denied"))).request.id, {
    by: "fay",
    reason: `No, ${mark}.`,
    comment: mark,
  });
  const weather = { name: "weather", arguments: JSON.stringify({ city: `${mark} town` }) };
  const turn = [
    { role: "user", content: `Is it raining on ${mark}?` },
    { role: "assistant", tool_calls: [{ id: `${mark} call`, type: "function", function: weather }] },
  ];
  await answerOpenAI(run, turn, { key: `${mark} turn` });
  await inbox.approve((await step("vouched", "post", { text: `${mark}@post.test` })).request.id, { by: "fay" });
  const scope = { owner: `${mark}@example.com` };
  await inbox.pause(scope, { by: "fay", reason: `${mark} has complained.` });
  await step("paused", "lookup", { order: mark });
  await inbox.unpause(scope, { by: "fay" });
  await run.child({ id: `${mark} run` }).cancel({ reason: mark });
  const deleted = { owner: `${mark}@example.com`, thread: `${mark} deleted` };
  await step("deleted", "refund", order("deleted"), gate.run(deleted));
  await gate.deleteThread(deleted);
  return step("waiting", "add", { a: 1, b: 2 });
}

const tablesWith = async (store, text) =>
  Object.entries(await everyRowIn(store)).flatMap(([table, rows]) => (rows.toLowerCase().includes(text) ? table : []));

test("after pruning and erasure the trail verifies, and no column of any table has anything of the owner's", async () => {
  const store = scratchStore();
  // A webhook that nobody serves any more, so that notices stay queued.
  await (await serving(store, { webhooks: [(await startReceiver()).webhook()] })).stop();
  const world = await openOn(store, { policy: POLICY, changes: { lookup: echo, refund: echo } });
  const { gate, inbox } = world;
  const opened = await openStore(store);
  onTestFinished(() => opened.close());
  // Its thread outlives pruning, since it is marked as untrusted.
  const untrusted = { id: "c1", tool: "weather", args: { city: "Oslo" } };
  await gate.run({ owner: "zelda@example.com", thread: "zelda pruned" }).execute([untrusted], { key: "zelda key" });
  const checkpoints = [await checkpointOf(store)];
  expect(await prune(opened, { olderThanMs: -1000, audit: true, by: "ops" })).toMatchObject({ rounds: 1, events: 4 });
  const waiting = await liveAs("zelda", world);
  const others = await liveAs("yusuf", world);
  checkpoints.push(await checkpointOf(store));
  const kept = await inbox.events({ owner: "yusuf@example.com" });
  expect(kept.map(({ type }) => type)).toEqual(expect.arrayContaining(["pause.started", "round.paused"]));
  const zelda = { owner: "zelda@example.com" };
  await inbox.pause(zelda, { by: "fay", reason: "Xanadu Road has written." });
  const mayHoldText = Object.keys(await everyRowIn(store)).filter((table) => !OTHERS.split(/\s+/).includes(table));
  for (const tables of [mayHoldText, await tablesWith(store, "zelda")])
    expect(tables.sort()).toEqual(PERSONAL.split(" ").sort());

  const erased = await gate.erase(zelda);
  expect(erased).toMatchObject({ threads: 2, rounds: 9 });
  expect(erased.cancelled).toContainEqual({ round: waiting.id, request: waiting.request.id });
  // A pause stays in force, so it keeps the name. Once it has ended, a second erasure takes that too.
  expect([await tablesWith(store, "zelda"), await tablesWith(store, "xanadu")]).toEqual([["pauses"], []]);
  await inbox.unpause(zelda, { by: "fay" });
  const again = await gate.erase(zelda);
  expect(await tablesWith(store, "zelda")).toEqual([]);
  // Only the notice that closes its card names the round.
  expect(await tablesWith(store, waiting.id)).toEqual(["outbox"]);
  if (database === "sqlite") {
    await Promise.all([gate.close(), opened.close()]);
    expect(readFileSync(store).includes("zelda")).toBe(false);
  }

  expect(await verified(store, { checkpoints })).toMatchObject({
    fault: undefined,
    checkpoints: 2,
    erased: 4 + erased.events + again.events,
  });
  const after = await openOn(store, { policy: POLICY });
  expect(await after.inbox.events()).toEqual(kept);
  expect((await after.inbox.events({ system: true })).filter(({ erasure }) => erasure)).toMatchObject([
    { type: "events.erased", events: 4 },
    { type: "store.pruned", by: "ops", rounds: 1, events: 4 },
    { type: "events.erased", erasure: erased.erasure, events: erased.events },
    { type: "owner.erased", erasure: erased.erasure, rounds: 9 },
    { type: "events.erased", erasure: again.erasure, events: 1 },
    { type: "owner.erased", erasure: again.erasure, rounds: 0 },
  ]);
  await after.inbox.approve(others.request.id, { by: "fay" });
  expect(statuses(await after.gate.resume(others.id))).toEqual(["succeeded"]);
});

test("erasure is refused while a call runs or is unknown, and tells a waiting agent that its call was cancelled", async () => {
  let finish;
  const running = () => new Promise((_, reject) => (finish = () => reject(new OutcomeUnknown())));
  const { gate, inbox, ran } = await openOn(scratchStore(), {
    policy: { allow: ["add"] },
    changes: { add: { result: running } },
  });
  const waiting = gate.run({ owner: "ana", thread: "a" }).execute([refund]);
  const adding = gate.run({ owner: "ana", thread: "b" }).execute([{ tool: "add", args: { a: 1, b: 2 } }]);
  await expect.poll(async () => finish && inbox.list()).toHaveLength(1);
  const refusal = (status) => ({ code: "round_conflict", details: { calls: [{ tool: "add", status }] } });
  expect(await failureOf(gate.erase({ owner: "ana" }))).toMatchObject(refusal("running"));
  finish();
  const [{ id }] = (await adding).results;
  expect(await failureOf(gate.erase({ owner: "ana" }))).toMatchObject(refusal("unknown"));
  expect(await inbox.list()).toHaveLength(1);

  await inbox.resolve(id, { by: "ana", outcome: "happened" });
  expect((await gate.erase({ owner: "ana" })).cancelled).toHaveLength(1);
  expect([statuses(await waiting), ran()]).toEqual([["cancelled"], ["add"]]);
  expect(await failureOf(gate.erase({}))).toMatchObject({ code: "invalid_input" });
});

test("an erasure of more than a page verifies, also for a reader that is part way through", async () => {
  const store = scratchStore();
  const { gate } = await openOn(store);
  const opened = await openStore(store);
  onTestFinished(() => opened.close());
  await opened.write(async (tx) => {
    for (let run = 0; run < 2100; run++)
      await appendEvent(tx, { owner: "ana", thread: "t" }, { type: "run.cancelled", run });
  });
  async function* interrupted() {
    for await (const page of readTrail(opened)) {
      yield page;
      if (page[0].seq <= 2101 && page[0].data) await gate.erase({ owner: "ana" });
    }
  }
  expect(await verifyTrail(interrupted())).toMatchObject({ fault: undefined, erased: 1100 });
  expect(await verified(store)).toMatchObject({ fault: undefined, erased: 2100 });
});

test.runIf(database === "sqlite")("a server prunes by its retention setting, and only if it has one", async () => {
  const store = scratchStore();
  const { gate, inbox, step } = await openOn(store);
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const today = Date.now();
  for (const days of [400, 40, 4]) {
    vi.setSystemTime(today - days * 86_400_000);
    await step([lookup], `${days} days old`);
  }
  vi.useRealTimers();
  await (await serving(store, {})).stop();
  expect(await inbox.events({ system: true })).toHaveLength(12);

  const { logs } = await serving(store, {}, { retention: { rounds: "30d", events: "365d" } });
  await expect.poll(() => logs).toContainEqual(expect.objectContaining({ message: "pruned", rounds: 2, events: 4 }));
  expect(await gate.inbox.events()).toHaveLength(8);
  expect(await verified(store)).toMatchObject({ fault: undefined, erased: 4 });
  for (const retention of [{ rounds: "6m" }, { rounds: 30 }, { events: "30d" }, { rounds: "30d", events: "7d" }]) {
    expect((await failureOf(serving(store, {}, { retention }))).message).toContain("retention.");
  }
});
