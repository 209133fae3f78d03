import { expect, test } from "vitest";
import { OutcomeUnknown } from "../../src/index.js";
import { insights } from "../../src/learning/insights.js";
import { Tally } from "../../src/learning/tally.js";
import { bash, EVERYBODY, newHistory, refundOf, thrice, write } from "./history.js";

test("it proposes the narrowest rule that recurs, with the questions that each would have saved", async () => {
  const { answer, suggested } = await newHistory();
  await answer("approve", [...thrice(bash("npm test")), bash("npm test --silent"), bash("make docs")]);
  await answer(
    "approve",
    ["a", "b", "c"].map((text) => bash(`git commit -m 'Add ${text}' && npm test`)),
  );
  await answer("approve", ["src/api/a.ts", "src/api/b.ts", "src/api/v2/c.ts", "x.md", "y.md", "z.md"].map(write));
  await answer("approve", [...thrice(write("notes.md")), ...[5, 40, 12.5].map(refundOf)]);
  const { suggestions, ...totals } = await suggested();
  expect(suggestions.map(({ rule, saves }) => [rule, saves])).toEqual([
    ["Shell(npm test)", 6],
    ["Shell(git commit *)", 3],
    ["Write(./notes.md)", 3],
    ["Write(src/api/**)", 3],
    ['{ tool: refund, when: "args.amount >= 5 && args.amount <= 40" }', 3],
  ]);
  expect(totals).toEqual({ questions: 20, saved: 15 });
});

test("a wider rule replaces a narrower one that it covers", async () => {
  const { answer, rules } = await newHistory();
  await answer("approve", [...thrice(bash("npm test")), ...["A", "B", "C"].map((name) => bash(`npm test ${name}`))]);
  expect(await rules()).toEqual(["Shell(npm test *)"]);
});

test.each([
  ["deny", undefined],
  ["abort", undefined],
  ["approve", { args: { command: "ls" } }],
])("one %s (%j) of a call that a rule would touch drops it, however long ago", async (method, more) => {
  const { answer, rules } = await newHistory();
  await answer(method, [bash("git push --force && make")], more);
  const since = Date.now() + 1;
  await expect.poll(Date.now).toBeGreaterThan(since);
  await answer("approve", [...["A", "B", "C"].map((name) => bash(`git push ${name}`)), ...thrice(bash("npm test"))]);
  expect(await rules({}, { since })).toEqual(["Shell(npm test)"]);
});

test("a tool's bounds stop short of a denial above them, and are dropped for one inside them", async () => {
  const { answer, rules } = await newHistory();
  await answer("approve", [5, 10, 40].map(refundOf));
  await answer("deny", [refundOf(500)]);
  expect(await rules()).toHaveLength(1);
  await answer("deny", [refundOf(20)]);
  expect(await rules()).toEqual([]);
});

test("it names no interpreter, wrapper, secret file or secret", async () => {
  const { answer, rules } = await newHistory({ changes: { Write: { secrets: ["file_path"] } } });
  const lines = ["python3 build.py", "sudo make", "npx tsc", 'eval "$X"', "cat .env", "rm -r out", "ship swordfish"];
  const others = [write("a.txt"), { tool: "anything", args: { sql: "select 1" } }];
  await answer("approve", [...lines.map(bash), ...others, bash("timeout 5 pytest --token hunter")].flatMap(thrice));
  await answer("approve", [{ tool: "call_api", args: { url: "u", token: "swordfish" } }]);
  expect(await rules()).toEqual(["Shell(pytest *)"]);
});

test("it proposes nothing that the policy allows already, asks for by rule, or tests against", async () => {
  const { answer, rules } = await newHistory();
  await answer("approve", ["npm test", "npm ci", "git push", "git pull"].map(bash).flatMap(thrice));
  const policy = { allow: "Shell(npm test)", ask: "Shell(npm ci)", tests: { ...bash("git push"), expect: "ask" } };
  expect(await rules(policy)).toEqual(["Shell(git pull)"]);
});

test("approvals by code are no evidence, and its denials count", async () => {
  const hook = ({ calls: [{ args }] }) => ({ "npm ci": "approve", "git push X": "deny" })[args.command] ?? "defer";
  const { world, run, answer, suggested } = await newHistory();
  const hooked = await world.open({ approvers: [hook] });
  for (const call of [...thrice(bash("npm ci")), bash("git push X")]) await hooked.run.execute([call]);
  await answer(
    "approve",
    ["A", "B", "C"].map((name) => bash(`git push ${name}`)),
  );
  await run.execute([bash("make")], { waitMs: 0 });
  expect(await suggested()).toEqual({ suggestions: [], questions: 3, saved: 0 });
});

test("a tally forgets what is rare, and keeps what recurs", () => {
  const tally = new Tally();
  for (let key = 0; key < 3 * Tally.MOST; key++) tally.add(key % 100 === 0 ? "often" : String(key), {});
  expect(tally.size).toBeLessThanOrEqual(Tally.MOST);
  expect(tally.get("often")).toEqual({ count: 300 });
});

test("an edit is counted apart from a refusal, and a call whose outcome is unknown supports no rule", async () => {
  const result = () => Promise.reject(new OutcomeUnknown("The gateway timed out"));
  const { world, run, store, rules, answer } = await newHistory({ changes: { refund: { result } } });
  for (const key of ["a", "b", "c"]) {
    const step = () => run.execute([refundOf(5)], { key, waitMs: 0 });
    await world.inbox.approve((await step()).request.id, { by: "ana" });
    await step();
  }
  expect(await rules()).toEqual([]);
  for (const { id } of await world.inbox.unknown()) await world.inbox.resolve(id, { by: "ana", outcome: "happened" });
  expect(await rules()).toHaveLength(1);

  await answer("approve", [refundOf(500)], { args: refundOf(50).args });
  expect(await insights(store, { viewer: EVERYBODY, days: 2, utcOffset: 0 })).toMatchObject({
    approved: 3,
    edited: 1,
    refused: 0,
  });
});
