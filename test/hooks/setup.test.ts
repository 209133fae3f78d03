import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { PRESETS } from "../../src/cli/presets.js";
import { newHost } from "./stand-in.js";

/** A user whose only coding agents are these settings folders. */
async function userOf(...folders) {
  const agent = await newHost("claude-code");
  for (const folder of folders) mkdirSync(join(agent.env.HOME, folder));
  const setup = (input, args = [], cwd = agent.cwd) =>
    agent.runWith(["setup", ...args], { input, cwd, env: { ...agent.env, PATH: "/nowhere" } });
  return { ...agent, setup, settings: join(agent.env.HOME, ".claude/settings.json") };
}

test("--yes writes the preset, installs for each agent and checks; a second run changes nothing", async () => {
  const user = await userOf(".claude", ".codex");
  await user.holdpoint("install", "claude-code", "--wait", "20m");
  const { code, stdout } = await user.setup("", ["--yes"]);
  expect([code, user.read("holdpoint.yaml")]).toEqual([0, PRESETS.coding]);
  expect(stdout).toMatch(/Found: claude-code, codex\..*\+mode:.*\+.*--answer here.*ok +claude-code.*\/hooks.*Try it/s);
  const installed = readFileSync(user.settings, "utf8");
  expect(installed).toContain("--wait 20m --answer here");
  expect((await user.setup("", ["--yes"])).stdout).toMatch(/Keeping the policy.*Already installed for claude-code/s);
  expect(readFileSync(user.settings, "utf8")).toBe(installed);
});

test("it imports the user's and the project's Claude Code rules, and installs nothing after a no", async () => {
  const user = await userOf(".claude");
  const own = JSON.stringify({ permissions: { allow: ["Bash(npm test:*)"], defaultMode: "acceptEdits" } });
  writeFileSync(user.settings, own);
  mkdirSync(join(user.cwd, ".claude"));
  writeFileSync(join(user.cwd, ".claude/settings.json"), '{ "permissions": { "deny": ["Bash(git push:*)"] } }');
  expect((await user.setup("what?\ni\nn\n")).code).toBe(0);
  expect(parse(user.read("holdpoint.yaml"))).toMatchObject({
    mode: "edit",
    allow: [expect.stringContaining("npm test")],
    deny: [expect.stringContaining("git push")],
  });
  expect(readFileSync(user.settings, "utf8")).toBe(own);
});

test("without an answer or an agent it changes nothing, and it never makes the home folder a workspace", async () => {
  const user = await userOf();
  expect(await user.setup("")).toMatchObject({ code: 1, stderr: expect.stringContaining("No coding agent") });
  mkdirSync(join(user.env.HOME, ".cursor"));
  expect(await user.setup("")).toMatchObject({ code: 1, stderr: expect.stringContaining("--yes") });
  expect((await user.setup("", ["--yes"], user.env.HOME)).stdout).toContain("No policy is written");
  expect([user.has("holdpoint.yaml"), user.has("../user/holdpoint.yaml")]).toEqual([false, false]);
});
