import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createGate } from "../../src/index.js";
import { ROOT, start } from "../support/processes.js";
import { scratchFolder } from "../support/scratch.js";
import { decision } from "../support/world.js";

const EXAMPLES = [
  ["ai-sdk", "pauses"],
  ["openai-agents", "pauses"],
  ["own-loop", "pauses"],
  ["langchain", "waits"],
  ["claude-agent", "waits"],
];

test.each(EXAMPLES)("the %s example %s, and then refunds the amount as corrected", async (name, way) => {
  const cwd = scratchFolder();
  const run = () =>
    start(process.execPath, [`${ROOT}examples/${name}.mjs`], { cwd, env: { HOLDPOINT_HOME: cwd } }).ended;
  const gate = await createGate({ store: join(cwd, "holdpoint.db"), policy: {} });
  onTestFinished(() => gate.close());
  const first = run();
  await expect.poll(() => gate.inbox.list()).toHaveLength(1);
  const [request] = await gate.inbox.list();
  if (way === "pauses")
    expect(await first).toMatchObject({ code: 0, stdout: expect.stringContaining(`approve ${request.id}`) });
  await gate.inbox.decide(
    request.id,
    decision(request, "ana", { decision: "approve", args: { order: "A1", amount: 50 } }),
  );
  const stdout = expect.stringMatching(/^Refunding \$50 for A1\.\n(Done\.|\["Refunded\.\\nA person changed.*)\n$/);
  expect(await (way === "pauses" ? run() : first)).toMatchObject({ code: 0, stdout, stderr: "" });
});

test("the adapters' types fit the frameworks' own", async () => {
  const flags = ["--ignoreConfig", "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  const checked = start(`${ROOT}node_modules/.bin/tsc`, [...flags, "test/adapters/consumer-types.mts"], { cwd: ROOT });
  expect(await checked.ended).toMatchObject({ code: 0, stdout: "" });
});

test("the SQL example passes a read, holds each write for a DBA, and denies the rest", async () => {
  const { code, stdout } = await start(process.execPath, [`${ROOT}examples/sql-facts.mjs`]).ended;
  const outcomes = stdout
    .trim()
    .split("\n")
    .map((line) => line.slice(0, 14).trim());
  expect([code, outcomes]).toEqual([0, ["succeeded", ...Array(3).fill("waits for dba"), "blocked", "blocked"]]);
});
