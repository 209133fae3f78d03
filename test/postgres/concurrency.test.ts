// What only a database with overlapping writers can get wrong.
import { expect, onTestFinished, test, vi } from "vitest";
import { appendEvent, eventOf, eventsAfter } from "../../src/store/events.js";
import { deleteGrant } from "../../src/store/grants.js";
import { Transactions } from "../../src/store/postgres/transactions.js";
import { lockOrCreateThread } from "../../src/store/threads.js";
import { openStore } from "../../src/wiring/open-store.js";
import { impatient, scratchSchema, sql } from "../support/postgres.js";
import { openOn } from "../support/stores.js";
import { failureOf, lookup, refund, statuses } from "../support/world.js";

const thread = { owner: "ana", thread: "t" };
const record = (tx, run) => appendEvent(tx, thread, { type: "run.cancelled", run });

async function open(url = scratchSchema()) {
  const store = await openStore(url);
  onTestFinished(() => store.close());
  return store;
}

/** Does the work, and keeps its transaction open until `commit`. */
async function underWay(store, work) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  let writing;
  const pid = await new Promise((resolve, reject) => {
    writing = store.write(async (tx) => {
      await work(tx);
      resolve((await tx.all("SELECT pg_backend_pid() AS pid"))[0].pid);
      await released;
    });
    writing.catch(reject);
  });
  onTestFinished(() => release());
  const waiters = `SELECT 1 FROM pg_stat_activity WHERE ${pid} = ANY (pg_blocking_pids(pid))`;
  return {
    blocks: () => expect.poll(() => store.read((tx) => tx.all(waiters))).not.toEqual([]),
    commit() {
      release();
      return writing;
    },
  };
}

test("a cursor does not skip an event that was written first and committed last", async () => {
  const store = await open();
  const slow = await underWay(store, (tx) => record(tx, "slow"));
  await store.write((tx) => record(tx, "quick"));
  const [seen] = await store.read((tx) => eventsAfter(tx, 0, 10));
  await slow.commit();
  const later = await store.read((tx) => eventsAfter(tx, seen.seq, 10));
  expect([seen, ...later].map((row) => eventOf(row).run)).toEqual(["quick", "slow"]);
});

test("a statement that was sent ahead and fails undoes its write, and spoils none of those that followed it", async () => {
  const store = await open();
  const taken = (tx) => tx.run("INSERT INTO settings (name, value) VALUES (?, ?)", "key", "another");
  await expect(store.write((tx) => taken(tx).then(() => record(tx, "undone")))).rejects.toThrow("duplicate key");
  await store.write((tx) => record(tx, "kept"));
  expect((await store.read((tx) => eventsAfter(tx, 0, 10))).map((row) => eventOf(row).run)).toEqual(["kept"]);
});

test("a read sees one snapshot", async () => {
  const store = await open();
  await store.read(async (tx) => {
    await store.write((other) => record(other, "meanwhile"));
    expect(await eventsAfter(tx, 0, 10)).toEqual([]);
  });
});

test("the clock is read after a wait for the thread's lock", async () => {
  const store = await open();
  await store.write((tx) => lockOrCreateThread(tx, thread));
  const holder = await underWay(store, (tx) => lockOrCreateThread(tx, thread));
  const waiting = store.write(async (tx) => (await lockOrCreateThread(tx, thread)) && tx.now);
  await holder.blocks();
  const beforeRelease = await store.read(async (tx) => tx.now);
  await holder.commit();
  expect(await waiting).toBeGreaterThanOrEqual(beforeRelease);
});

test("a process whose clock is a day ahead expires nothing", async () => {
  const { inbox, step } = await openOn(scratchSchema(), { policy: { ask: [{ tool: "refund", expiresIn: "1h" }] } });
  const { request } = await step([refund]);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 86_400_000 });
  onTestFinished(() => void vi.useRealTimers());
  await inbox.approve(request.id, { by: "ana" });
  expect(statuses(await step([refund]))).toEqual(["succeeded"]);
});

test("a claim does not start on a grant that is being revoked", async () => {
  const url = scratchSchema();
  const { inbox, step, ran } = await openOn(url);
  await inbox.approve((await step([refund], "first")).request.id, { by: "ana", remember: { scope: "owner" } });
  const [grant] = await inbox.grants();
  const revoking = await underWay(await open(url), (tx) => deleteGrant(tx, grant.id));
  const round = step([refund], "second");
  await revoking.blocks();
  await revoking.commit();
  expect([(await round).request.status, ran()]).toEqual(["waiting", []]);
});

test("two writes that deadlock both succeed", async () => {
  const store = await open();
  const lock = (tx, name) => lockOrCreateThread(tx, { owner: "ana", thread: name });
  let holding = 0;
  const cross = (first, second) =>
    store.write(async (tx) => {
      await lock(tx, first);
      holding += 1;
      await vi.waitUntil(() => holding > 1, { timeout: 60_000 });
      return lock(tx, second);
    });
  expect(new Set(await Promise.all([cross("a", "b"), cross("b", "a")])).size).toBe(2);
  expect(holding).toBeGreaterThan(2);
});

test("a process that freezes with a thread's lock loses it", async () => {
  const url = scratchSchema();
  const { step } = await openOn(url);
  const frozen = await open(url);
  impatient({ silentMs: 1000 });
  await underWay(frozen, (tx) => lockOrCreateThread(tx, thread));
  expect(statuses(await step([lookup]))).toEqual(["succeeded"]);
});

test("a lock that stays held gives a coded error, and holds up no other thread", async () => {
  impatient({ silentMs: 60_000 });
  const url = scratchSchema();
  const { gate, inbox, step, ran } = await openOn(url);
  await inbox.approve((await step([refund])).request.id, { by: "ana" });
  const holder = await underWay(await open(url), (tx) => lockOrCreateThread(tx, thread));
  const message = expect.stringContaining("held a lock");
  impatient({ lockMs: 200 });
  expect(await failureOf(step([refund]))).toMatchObject({ code: "store_unavailable", message });
  impatient({ lockMs: 10_000 });
  await gate.run({ thread: "another" }).execute([lookup]);
  expect(ran()).toEqual(["lookup"]);
  await holder.commit();
  expect(statuses(await step([refund]))).toEqual(["succeeded"]);
});

test("changes that share a commit with one that meets a lock are not held up by it", async () => {
  const url = scratchSchema();
  const { gate, ran } = await openOn(url);
  const lookUpIn = (name, key) => gate.run({ owner: "ana", thread: name }).execute([lookup], { key });
  const others = Array.from({ length: 40 }, (_, index) => `other ${index}`);
  await lookUpIn("t", "first");
  const holder = await underWay(await open(url), (tx) => lockOrCreateThread(tx, thread));
  const blocked = Array.from({ length: 8 }, (_, index) => lookUpIn("t", `blocked ${index}`));
  const rounds = await Promise.all(others.map((name) => lookUpIn(name, "free")));
  expect(rounds.flatMap(statuses)).toEqual(others.map(() => "succeeded"));
  expect(ran()).toHaveLength(1 + others.length);

  await holder.commit();
  expect((await Promise.all(blocked)).flatMap(statuses)).toEqual(blocked.map(() => "succeeded"));
  expect(ran()).toHaveLength(1 + others.length + blocked.length);
});

test("closing finishes each change that it has accepted, also those that shared a commit that met a lock", async () => {
  impatient({ silentMs: 60_000 });
  const url = scratchSchema();
  const { gate, inbox } = await openOn(url);
  const requests = [];
  for (const name of ["first", "t", "other"])
    requests.push((await gate.run({ owner: "ana", thread: name }).execute([refund], { waitMs: 0 })).request);
  const holder = await underWay(await open(url), (tx) => lockOrCreateThread(tx, thread));
  const commits = vi.spyOn(Transactions.prototype, "commit");
  // The first goes at once, and the others gather behind it.
  const approvals = requests.map(({ id }) => inbox.approve(id, { by: "ana" }).catch(() => {}));
  while (commits.mock.calls.length < requests.length) await new Promise(setImmediate);
  const closing = gate.close();
  const waiting = () => sql(url, "SELECT thread FROM requests WHERE status = 'waiting'");
  await expect.poll(waiting).toEqual([{ thread: "t" }]);
  await holder.commit();
  await Promise.all([closing, ...approvals]);
  expect(await waiting()).toEqual([]);
});

test("a wait ends on time while a change to its round is held up by a lock", async () => {
  impatient({ silentMs: 600_000, lockMs: 600_000, answerMs: 600_000 });
  const url = scratchSchema();
  const { inbox, run, step } = await openOn(url);
  const { request } = await step([refund]);
  const holder = await underWay(await open(url), (tx) => lockOrCreateThread(tx, thread));
  const approving = inbox.approve(request.id, { by: "ana" });
  await holder.blocks();
  expect((await run.execute([refund], { key: "step", waitMs: 200 })).status).toBe("pending");
  await holder.commit();
  await approving;
  expect(statuses(await step([refund]))).toEqual(["succeeded"]);
});

test("another process's commit is announced, also after the listener's connection was ended", async () => {
  const url = scratchSchema();
  const name = new URL(url).searchParams.get("schema");
  const [hearer, writer] = [await open(`${url}&application_name=${name}`), await open(url)];
  let heard = 0;
  hearer.onCommit(() => heard++);
  // It also speaks up each time that it starts to listen, since it may have missed something.
  await expect.poll(() => heard).toBe(1);
  await sql(url, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = '${name}'`);
  await expect.poll(() => heard).toBe(2);
  await writer.write((tx) => record(tx, "run"));
  await expect.poll(() => heard).toBe(3);
});

test("a write that has swallowed a failed statement is not acknowledged", async () => {
  const store = await open();
  const careless = store.write((tx) => record(tx, "run").then(() => tx.all("SELECT 1 / 0").catch(() => {})));
  expect((await failureOf(careless)).code).toBe("store_unavailable");
});
