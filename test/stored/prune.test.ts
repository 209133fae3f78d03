import { expect, test } from "vitest";
import { OutcomeUnknown } from "../../src/index.js";
import { openStore } from "../../src/wiring/open-store.js";
import { holdpoint } from "../support/in-process.js";
import { openOn, rowsIn, scratchStore, tamper } from "../support/stores.js";
import { codeOf, failureOf, lookup, refund, statuses } from "../support/world.js";

const DAY_MS = 86_400_000;
const add = { tool: "add", args: { a: 1, b: 2 } };

const prune = (store, ...flags) => holdpoint(["prune", ...flags], { env: { HOLDPOINT_STORE: store } });
const pruned = async (store, ...flags) =>
  JSON.parse((await prune(store, "--older-than", "30d", "--json", ...flags)).stdout);

function age(store, days) {
  const by = days * DAY_MS;
  return tamper(
    store,
    `UPDATE rounds SET created_at = created_at - ${by}; UPDATE events SET at = at - ${by};
    UPDATE runs SET changed_at = changed_at - ${by}; UPDATE grants SET expires_at = expires_at - ${by}`,
  );
}

test("prune erases only rounds that finished long ago, and a replay of one is refused, not run again", async () => {
  const store = scratchStore();
  const changes = { add: { result: () => Promise.reject(new OutcomeUnknown()) } };
  const { gate, inbox, step, ran } = await openOn(store, { policy: { allow: ["add"] }, changes });
  const old = await step([lookup], "old");
  await step([add], "unknown");
  await step([refund], "waiting");
  await inbox.approve((await step([refund], "approved")).request.id, { by: "ana" });
  const decidedLately = await step([refund], "decided lately");
  await age(store, 31);
  await inbox.deny(decidedLately.request.id, { by: "ana" });
  await step([lookup], "new");
  const events = await inbox.events();

  expect(await prune(store, "--older-than", "30d")).toMatchObject({
    code: 0,
    stdout: "Pruned 1 finished round. Kept 3 unfinished rounds.\n",
  });
  expect(await inbox.events()).toEqual(events);
  expect(await failureOf(step([lookup], "old"))).toMatchObject({ code: "round_conflict", details: { pruned: true } });
  expect(await codeOf(gate.resume(old.id))).toBe("not_found");
  expect(statuses(await step([refund], "decided lately"))).toEqual(["denied"]);
  expect(statuses(await step([refund], "approved"))).toEqual(["succeeded"]);
  expect(statuses(await step([lookup], "new"))).toEqual(["succeeded"]);
  expect([(await inbox.list()).length, (await inbox.unknown()).length]).toEqual([1, 1]);
  expect(ran()).toEqual(["lookup", "add", "lookup", "refund"]);
});

test("with --audit the old events go too, but not those of a round that is kept, nor a grant", async () => {
  const store = scratchStore();
  const { inbox, step } = await openOn(store);
  await inbox.approve((await step([refund], "done")).request.id, { by: "ana", remember: true });
  await step([refund], "done");
  const waiting = await step([add], "waiting");
  await age(store, 31);
  const all = await inbox.events();
  const kept = all.filter(({ round }) => round === waiting.id);
  expect(await pruned(store, "--audit")).toEqual({ rounds: 1, events: all.length - kept.length, kept: 1 });
  expect(await inbox.events()).toEqual(kept);
  expect(statuses(await step([refund], "by grant"))).toEqual(["succeeded"]);
});

test("with --audit, who sees a call is kept for as long as any of its events, and no longer", async () => {
  const store = scratchStore();
  const { gate, inbox, step } = await openOn(store, { policy: { require: { tool: "refund", approvers: "fay" } } });
  const subjects = async () => {
    const opened = await openStore(store);
    const rows = await opened.read((tx) => tx.all("SELECT subject FROM audiences")).finally(() => opened.close());
    return rows.map(({ subject }) => subject).sort();
  };
  await inbox.deny((await step([refund], "denied")).request.id, { by: "fay" });
  const { id, request } = await step([refund], "deleted lately");
  await age(store, 31);
  await gate.deleteThread({ owner: request.owner, thread: request.thread });
  expect(await subjects()).toHaveLength(6);
  await pruned(store, "--audit");
  expect(await subjects()).toEqual([id, request.id, request.calls[0].id].sort());
  await age(store, 31);
  await pruned(store, "--audit");
  expect(await subjects()).toEqual([]);
});

test("prune goes through more rounds than fit in one page", async () => {
  const store = scratchStore();
  const { step } = await openOn(store);
  for (let key = 0; key < 120; key++) await step([{ tool: "missing", args: {} }], String(key));
  await age(store, 31);
  expect(await pruned(store)).toEqual({ rounds: 120, events: 0, kept: 0 });
});

test.each([[[]], [["--older-than", "30"]]])("prune needs an age with its unit: %j", async (flags) => {
  expect(await prune(scratchStore(), ...flags)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--older-than"),
  });
});

test("prune also erases the runs, threads, messages, policies, tools and expired grants that nothing needs", async () => {
  const store = scratchStore();
  const { gate, inbox } = await openOn(store);
  const said = (...texts) => texts.map((content) => ({ role: "user", content }));
  const ask = (thread, call, messages) =>
    gate.run({ owner: "ana", thread }).execute([call], { key: call.tool, waitMs: 0, messages });
  const finish = async ({ id, request }, remember) => {
    await inbox.approve(request.id, { by: "ana", remember });
    await gate.resume(id);
  };
  await finish(await ask("over", refund, said("only here")), { expiresIn: "1h" });
  await finish(await ask("going on", refund, said("early", "both")));
  const waiting = await ask("going on", add, said("both", "late"));
  await age(store, 31);
  await pruned(store);

  const column = async (query) => (await rowsIn(store, query)).map((row) => Object.values(row)[0]);
  expect(await column("SELECT name FROM threads")).toEqual(["going on"]);
  expect([await column("SELECT id FROM runs"), await column("SELECT id FROM grants")]).toEqual([
    [expect.any(String)],
    [],
  ]);
  expect((await column("SELECT data FROM contents")).join()).not.toMatch(/only here|early|refund/);
  expect((await inbox.get(waiting.request.id)).messages).toEqual(said("both", "late"));
  expect(await codeOf(ask("over", refund))).toBe("round_conflict");

  await inbox.approve(waiting.request.id, { by: "ana", args: { a: 2, b: 2 } });
  expect((await gate.resume(waiting.id)).results[0].output).toBe(4);
  await age(store, 31);
  await pruned(store);
  for (const table of ["threads", "runs", "contents"])
    expect(await rowsIn(store, `SELECT * FROM ${table}`)).toEqual([]);
});
