import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newCli } from "../support/cli.js";
import { openOn } from "../support/stores.js";
import { lookup, refund, statuses } from "../support/world.js";

async function restore({ cwd, folder }) {
  copyFileSync(join(cwd, "copy.db"), join(folder, "restored.db"));
  return openOn(join(folder, "restored.db"));
}

test("a backup made while the store is written to is private, and restores requests, results and grants", async () => {
  const cli = await newCli();
  const live = await openOn(cli.store);
  await live.inbox.approve((await live.step([refund], "done")).request.id, { by: "ana", remember: true });
  const done = await live.step([refund], "done");
  const add = { tool: "add", args: { a: 1, b: 2 } };
  const { request } = await live.step([add], "waiting");

  let ended;
  void cli.run("backup", "copy.db").then((result) => {
    ended = result;
  });
  while (!ended) await live.run.execute([lookup]);
  expect(ended).toMatchObject({ code: 0, stdout: `Wrote ${join(cli.cwd, "copy.db")}\n` });
  expect([readdirSync(cli.cwd), statSync(join(cli.cwd, "copy.db")).mode & 0o777]).toEqual([["copy.db"], 0o600]);

  const restored = await restore(cli);
  expect((await restored.step([refund], "done")).results).toEqual(done.results);
  expect(await restored.inbox.grants()).toEqual(await live.inbox.grants());
  expect(await restored.inbox.list()).toMatchObject([{ id: request.id, note: expect.stringContaining("backup") }]);
  await restored.inbox.approve(request.id, { by: "ana" });
  expect([statuses(await restored.step([add], "waiting")), restored.ran()]).toEqual([["succeeded"], ["add"]]);
});

test("an approval that was used after the backup does not run again when the backup is restored", async () => {
  const cli = await newCli();
  const live = await openOn(cli.store);
  const calls = [lookup, refund];
  const edit = { order: "A1", amount: 50 };
  await live.inbox.approve((await live.step(calls)).request.id, { by: "ana", args: edit });
  await cli.run("backup", "copy.db");
  expect(statuses(await live.step(calls))).toEqual(["succeeded", "succeeded"]);

  const restored = await restore(cli);
  const { request } = await restored.step(calls);
  expect(request).toMatchObject({ status: "waiting", note: expect.stringContaining("has not run since") });
  expect([request.calls.map(({ args }) => args), restored.ran()]).toEqual([[edit], []]);
  await restored.inbox.approve(request.id, { by: "ana" });
  expect((await restored.step(calls)).results[1]).toMatchObject({ status: "succeeded", args: edit });
});

test("backup overwrites nothing, makes no store, and leaves nothing behind when it fails", async () => {
  const cli = await newCli();
  writeFileSync(join(cli.cwd, "notes"), "my notes\n".repeat(100));
  const refusals = [
    [["notes"], "exists already"],
    [[cli.store], "exists already"],
    [["copy.db", "--store", "missing.db"], "no store"],
    [["copy.db", "--store", "notes"], "store_corrupt"],
    [["notes/copy.db"], "was not written"],
  ];
  for (const [args, cause] of refusals) {
    expect(await cli.run("backup", ...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  }
  expect(readdirSync(cli.cwd)).toEqual(["notes"]);
  expect(readFileSync(join(cli.cwd, "notes"), "utf8")).toBe("my notes\n".repeat(100));
});
