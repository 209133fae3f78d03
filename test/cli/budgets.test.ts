// Budgets and pauses at the command line and through the MCP proxy.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newWorkspace, textOf } from "../mcp/proxy.js";
import { newCli } from "../support/cli.js";
import { refund } from "../support/world.js";

const TOUCHES = "budgets: { name: touches, rule: Shell(touch *), max: 1, over: deny }";

test("exec meets a budget and a pause, which the CLI shows, resets and ends, and a check spends nothing", async () => {
  const { run, spawn, json, cwd, has, step } = await newCli();
  writeFileSync(join(cwd, "holdpoint.yaml"), `mode: open\n${TOUCHES}`);
  const touch = (name) => run("exec", "--wait", "0", "--", "touch", name);
  const call = { tool: "Bash", args: { command: "touch a" } };
  const input = [call, { ...call, after: [call] }].map((line) => JSON.stringify(line)).join("\n");
  const checked = await spawn(["policy", "check", "--jsonl"], { input }).ended;
  expect(checked.stdout.trim().split("\n").map(JSON.parse)).toMatchObject([
    { verdict: "allow", budgets: [{ used: 0 }] },
    { verdict: "deny", budgets: [{ used: 1, over: true }] },
  ]);

  await touch("a");
  expect((await touch("b")).stderr).toContain("budget: touches");
  expect(await json("budgets")).toMatchObject([{ name: "touches", used: 1, max: 1 }]);
  await run("budgets", "reset", "--budget", "touches");
  await run("pause", "--reason", "An incident.");
  expect((await touch("b")).stderr).toContain("An incident.");
  expect([has("a"), has("b")]).toEqual([true, false]);
  await run("unpause");
  await touch("b");
  expect(has("b")).toBe(true);

  const { request } = await step([refund]);
  expect(await json("withdraw", "--agent", "support")).toEqual([request.id]);
});

test("the MCP proxy tells its client of a pause, and of the budget that a call met", async () => {
  const space = await newWorkspace("mode: open\nbudgets: { name: once, tool: mcp__*, max: 1, over: deny }");
  const wire = await space.session(["--wait", "100ms"]);
  const told = async (args) => textOf((await wire.call(args)).result);
  await space.gate.inbox.pause({}, { by: "ana", reason: "An incident." });
  await expect.poll(() => told({ amount: 1 })).toContain("An incident.");
  await space.gate.inbox.unpause({}, { by: "ana" });
  await expect.poll(() => told({ amount: 1 })).toMatch(/^done/);
  expect(await told({ amount: 2 })).toContain("budget: once");
  expect(space.ran()).toEqual([{ amount: 1 }]);
});
