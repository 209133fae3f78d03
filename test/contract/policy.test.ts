import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { defineTool } from "../../src/index.js";
import { newWorld, refund, statuses } from "../support/world.js";

const bash = (command) => ({ tool: "Bash", args: { command } });
const edit = (file_path) => ({ tool: "Edit", args: { file_path } });
const read = (file_path) => ({ tool: "Read", args: { file_path } });

/** Tools with a coding agent's names, which only note what they were given. */
async function open(policy) {
  const world = await newWorld();
  const ran = [];
  const tools = Object.entries({ Bash: "command", Edit: "file_path", Read: "file_path" }).map(([name, argument]) =>
    defineTool({
      name,
      input: { type: "object", properties: { [argument]: { type: "string" } }, required: [argument] },
      run: (args) => void ran.push(args[argument]),
    }),
  );
  const { run, step } = await world.open({ policy, tools });
  return {
    ...{ world, run, ran },
    async outcome(call, on = run) {
      const round = await on.execute([call], { waitMs: 0 });
      return statuses(round)[0] ?? round.status;
    },
    async alwaysAllow(call, answer) {
      const key = JSON.stringify(call);
      const { request } = await step([call], { key });
      await world.inbox.approve(request.id, { by: "ana", ...answer });
      expect(statuses(await step([call], { key }))).toEqual(["succeeded"]);
      return request.calls[0].remember;
    },
  };
}

test("a child is bound by its parent's denials and its own", async () => {
  const { run, outcome, ran } = await open({ deny: "Read(private/**)" });
  const child = run.child({ policy: { deny: "Read(drafts/**)" } });
  expect([await outcome(read("private/a"), child), await outcome(read("drafts/a"), child)]).toEqual([
    "blocked",
    "blocked",
  ]);
  expect([await outcome(read("notes"), child), await outcome(read("drafts/a"))]).toEqual(["succeeded", "succeeded"]);
  expect(await outcome(read("a"), run.child({ cwd: "private" }))).toBe("blocked");
  expect(ran).toEqual(["notes", "drafts/a"]);
});

test("a rule on a run's name, permissions or folder binds its descendants", async () => {
  const { run, outcome, ran } = await open({
    mode: "edit",
    deny: [
      { rule: "Read(tickets/**)", when: "run.agent == 'support'" },
      { rule: "Read(billing/**)", when: "has(run.permissions.guest)" },
      { rule: "Read(**/draft)", when: "run.cwd.endsWith('/public')" },
    ],
  });
  const support = run.child({ agent: "support", permissions: { guest: true }, cwd: "public" });
  const helper = support.child({ agent: "helper", permissions: {}, cwd: ".." });
  for (const path of ["tickets/a", "billing/a", "draft"]) {
    expect([await outcome(read(path), helper), await outcome(read(path), helper.child())]).toEqual([
      "blocked",
      "blocked",
    ]);
    expect(await outcome(read(path), run.child({ agent: "helper", permissions: {} }))).toBe("succeeded");
  }
  expect(ran).toEqual(["tickets/a", "billing/a", "draft"]);
});

test("a child cannot earn an allow that its parent lacks by taking a name or permissions", async () => {
  const { run, outcome } = await open({
    allow: { rule: "Write(**)", when: "run.agent == 'admin' || has(run.permissions.write)" },
  });
  expect(await outcome(edit("a"), run.child({ agent: "admin" }))).toBe("pending");
  expect(await outcome(edit("b"), run.child({ permissions: { write: true } }))).toBe("pending");
});

test("a child's own policy is not judged with the runs above it", async () => {
  const { run, outcome } = await open({ mode: "edit" });
  const policy = { mode: "edit", deny: { rule: "Write(**)", when: "run.agent != 'writer'" } };
  const writer = run.child({ agent: "writer", policy });
  expect([await outcome(edit("a"), writer), await outcome(edit("b"), writer.child())]).toEqual([
    "succeeded",
    "blocked",
  ]);
});

test("a grant for edits never reaches a denied file", async () => {
  const { alwaysAllow, outcome, ran } = await open({ deny: "Write(src/locked.ts)" });
  const offer = await alwaysAllow(edit("src/a.ts"), { remember: { match: "pattern", pattern: "Write(src/**)" } });
  expect(offer.patterns).toEqual(["Write(src/a.ts)", "Write(src/**)", "Write(**)"]);
  expect([await outcome(edit("src/b.ts")), await outcome(edit("src/locked.ts")), await outcome(edit("b.ts"))]).toEqual([
    "succeeded",
    "blocked",
    "pending",
  ]);
  expect(ran).toEqual(["src/a.ts", "src/b.ts"]);
});

test("a pattern for git diff does not cover git commit", async () => {
  const { alwaysAllow, outcome } = await open({ mode: "manual" });
  await alwaysAllow(bash("git diff"), { remember: { match: "pattern" } });
  expect([await outcome(bash("git diff --stat")), await outcome(bash("git commit -m x"))]).toEqual([
    "succeeded",
    "pending",
  ]);
});

test("an exact grant is never read as a glob", async () => {
  const { alwaysAllow, outcome } = await open({ mode: "manual" });
  await alwaysAllow(bash("grep 'a.*b' f"), { remember: true });
  expect(await outcome(bash("grep 'a.*b' f"))).toBe("succeeded");
  expect([await outcome(bash("grep 'a.xb' f")), await outcome(bash("grep 'a.'; touch m; echo 'b' f"))]).toEqual([
    "pending",
    "pending",
  ]);
});

test.each([true, { match: "pattern" }])("a grant (%j) is for the corrected command", async (remember) => {
  const { alwaysAllow, outcome, ran } = await open({});
  await alwaysAllow(bash("git push"), { remember, args: { command: "git fetch" } });
  expect([await outcome(bash("git fetch")), await outcome(bash("git push"))]).toEqual(["succeeded", "pending"]);
  expect(ran).toEqual(["git fetch", "git fetch"]);
});

test("a search is blocked only where a denied file really is", async () => {
  const { world, outcome } = await open({ deny: "Read(*.private)" });
  for (const folder of ["a", "b"]) mkdirSync(join(world.cwd, folder));
  writeFileSync(join(world.cwd, "b/x.private"), "");
  expect([await outcome(bash("grep -r x a")), await outcome(bash("grep -r x b"))]).toEqual(["succeeded", "blocked"]);
});

test.each([
  ["a stricter rule", { mode: "open", ask: [{ tool: "refund", when: "args.total > 9" }] }, "Its condition"],
  ["an allow rule", { allow: [{ tool: "refund", when: "args.total < 9" }] }, 'The condition of "allow: refund'],
])("the card says when the condition of %s could not be evaluated", async (_, policy, subject) => {
  const { request } = await (await (await newWorld()).open({ policy })).step([refund]);
  const [{ reason }] = request.calls[0].reasons;
  expect([reason.startsWith(subject), reason]).toEqual([true, expect.stringContaining("could not be evaluated")]);
});
