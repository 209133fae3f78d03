import { expect, test } from "vitest";
import { insights } from "../../src/learning/insights.js";
import { pastRounds } from "../../src/learning/past-rounds.js";
import { replay } from "../../src/learning/replay.js";
import { throttled } from "../../src/learning/server-queries.js";
import { RefusalIndex } from "../../src/store/refusals.js";
import { answering, bash, EVERYBODY, newHistory, policyOf, refundOf, thrice, write } from "../learning/history.js";
import { tamper } from "../support/stores.js";
import { lookup } from "../support/world.js";

test("history is read whole and in order, across pages and large rounds", async () => {
  const { run, store } = await newHistory({ policy: { deny: "post" } });
  const large = Array(6).fill({ tool: "post", args: { text: "x".repeat(500_000), visibility: "public" } });
  const made = [];
  for (const calls of [[lookup], large, large, large, ...Array(50).fill([lookup])])
    made.unshift([(await run.execute(calls)).id, calls.length]);
  const read = [];
  for await (const { id, calls } of pastRounds(store)) read.push([id, calls.length]);
  expect(read).toEqual(made);
});

test("replay gives the verdicts that would change, refused calls first, by what the model submitted", async () => {
  const { world, run, store, answer } = await newHistory();
  await answer("approve", [bash("git push --force")], { args: { command: "ls" } });
  await answer("approve", [{ tool: "anything", args: { script: "cat x" } }, refundOf(5)]);
  await answer("approve", [{ tool: "call_api", args: { url: "u", token: "hunter2" } }]);
  await run.execute([bash("ls")]);
  const events = await world.inbox.events();
  expect(await replay(store, await policyOf({}), { limit: 9 })).toMatchObject({ calls: 5, changed: 0 });

  const policy = await policyOf({
    allow: "Shell(git push *)",
    deny: "call_api",
    tools: { anything: { shell: "script" } },
  });
  expect(await replay(store, policy, { limit: 9 })).toMatchObject({
    refusedNowAllowed: 1,
    changes: [
      { args: { command: "git push --force" }, to: "allow", answer: "edited", rule: "allow: Shell(git push *)" },
      { args: { token: "[secret]" }, from: "ask", to: "deny" },
      { tool: "anything", to: "allow", answer: "approved" },
    ],
  });
  expect(await replay(store, policy, { limit: 1 })).toMatchObject({ changed: 3, changes: [{ answer: "edited" }] });
  expect(await replay(store, policy, { limit: 1, folder: `${world.cwd}/other` })).toMatchObject({ calls: 0 });
  expect(await world.inbox.events()).toEqual(events);
});

test("a refusal still drops a rule once its round is erased, by the audit trail", async () => {
  const { world, answer, rules } = await newHistory();
  await answer("abort", [write(`${world.cwd}/src/old.ts`)]);
  await answer("deny", [bash("git push")]);
  await (await world.open()).gate.deleteThread({ owner: "ana", thread: world.place.thread });
  const again = answering((await world.open()).run, world.inbox);
  await again("approve", [
    ...["git push", "npm test"].map(bash).flatMap(thrice),
    ...["src/a", "src/b", "src/c"].map(write),
  ]);
  expect(await rules()).toEqual(["Shell(npm test)"]);
});

test("insights and suggestions cover only what the viewer may see", async () => {
  const { run, store, answer, rules } = await newHistory({ policy: { require: { tool: "refund", approvers: "fay" } } });
  await answer("approve", thrice(bash("npm test")));
  await answer("deny", [bash("git push origin")]);
  await answer("approve", [refundOf(5)], { by: "fay" });
  await run.execute([lookup]);
  const person = (name) => ({ kind: "person", name, groups: [], admin: false });
  const seenBy = (viewer) => insights(store, { viewer, days: 7, utcOffset: -300 });

  const anas = await seenBy(person("ana"));
  expect(anas).toMatchObject({ calls: 5, asked: 4, approved: 3, refused: 1, medianWaitMs: expect.any(Number) });
  expect(anas.askers).toEqual([
    { label: "Bash: npm test", asked: 3, refused: 0 },
    { label: "Bash: git push", asked: 1, refused: 1 },
  ]);
  const total = (items, field) => items.reduce((sum, item) => sum + item[field], 0);
  expect([anas.days.length, total(anas.days, "calls"), total(anas.waits, "requests")]).toEqual([7, 5, 4]);
  expect(await seenBy(person("fay"))).toMatchObject({ calls: 1, askers: [{ label: "refund" }] });
  expect(await seenBy(EVERYBODY)).toMatchObject({ calls: 6 });
  expect(await rules({}, { viewer: person("ana") })).toEqual(["Shell(npm test)"]);
  expect(await rules({}, { viewer: person("fay") })).toEqual([]);
});

test("a period's end, or a bound on rounds, ends the reading, and the figures say where they were cut", async () => {
  const { world, run, store } = await newHistory();
  const lookUp = (times) => Promise.all(Array.from({ length: times }, () => run.execute([lookup])));
  await lookUp(160);
  await tamper(world.backend.store, `UPDATE rounds SET created_at = created_at - ${9 * 86_400_000}`);
  await lookUp(3);
  let reads = 0;
  const counting = { ...store, select: (...query) => ++reads && store.select(...query) };
  const query = { viewer: EVERYBODY, days: 7, utcOffset: 0 };
  expect(await insights(counting, { ...query, mostRounds: 3 })).toMatchObject({ calls: 3, cutAt: undefined });
  // The page that has them, and the one that ends it.
  expect(reads).toBe(2);
  expect(await insights(store, { ...query, days: 30, mostRounds: 9 })).toMatchObject({
    calls: 9,
    cutAt: expect.any(String),
  });
});

test("a refusal drops a rule though it is beyond the rounds that are learnt from, or came since the last search", async () => {
  const { answer, rules } = await newHistory();
  const query = { mostRounds: 7, refusals: new RefusalIndex() };
  await answer("deny", [bash("git push")]);
  await answer("approve", ["make", "git push", "npm test"].map(bash).flatMap(thrice));
  expect(await rules({}, query)).toEqual(["Shell(npm test)"]);
  await answer("deny", [bash("npm test")]);
  expect(await rules({}, query)).toEqual([]);
});

test("throttled reading lets timers run, and ends when its reader goes", async () => {
  const { store } = await newHistory();
  const gone = new AbortController();
  const forEver = async ({ select }) => {
    setTimeout(() => gone.abort(new Error("Gone.")));
    for (;;) await select("SELECT name FROM settings");
  };
  await expect(throttled(store, gone.signal, forEver)).rejects.toThrow("Gone.");
});
