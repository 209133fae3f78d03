import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startInTerminal } from "../support/cli.js";
import { ROOT, start } from "../support/processes.js";
import { scratchFolder } from "../support/scratch.js";

test("the example's read passes, and its write and its command wait for their answers", async () => {
  const env = { TMPDIR: scratchFolder() };
  const terminal = startInTerminal(process.execPath, ["examples/scripted-agent.mjs"], { cwd: ROOT, env });
  await terminal.shows("Run write_file? ");
  const workspace = join(
    env.TMPDIR,
    readdirSync(env.TMPDIR).find((name) => name.includes("example")),
  );
  expect(readdirSync(workspace)).toEqual(["CHANGES.txt"]);
  terminal.type("y");
  await terminal.answer("Run run_command? ", "n");
  expect(await terminal.ended).toMatchObject({ exitCode: 0 });
  expect(readdirSync(workspace).sort()).toEqual(["CHANGES.txt", "RELEASE.md"]);
  expect(readFileSync(join(workspace, "RELEASE.md"), "utf8")).toContain("Release 1.1");
});

test("the support agent meets each rule of its policy", async () => {
  const env = { TMPDIR: scratchFolder() };
  const { stdout, stderr } = await start(process.execPath, ["examples/support-agent.mjs"], { cwd: ROOT, env }).ended;
  expect(stderr).toBe("");
  expect(stdout.match(/^[a-z]+/gm).join(" ")).toBe(
    "succeeded succeeded succeeded succeeded waits blocked waits waits blocked paused",
  );
});
