import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SHIPPED_CLI } from "../support/processes.js";
import { HOST_NAMES, newHost, trustInCodex } from "./stand-in.js";

async function doctor(agent, ...flags) {
  const { code, stdout } = await agent.holdpoint("doctor", "--json", ...flags);
  const findings = JSON.parse(stdout);
  const of = (wanted) => findings.filter(({ status }) => status === wanted);
  return {
    code,
    ok: of("ok").map(({ subject }) => subject),
    failed: of("failed").map(({ subject, text }) => `${subject}: ${text}`),
  };
}

function rewrite(agent, name, from, to) {
  const file = join(agent.env.HOME, name);
  writeFileSync(file, readFileSync(file, "utf8").replaceAll(from, to));
}

test("it passes a sound set-up, by a call through each part, and asks nobody even in manual mode", async () => {
  const agent = await newHost("codex", { policy: "mode: manual" });
  await Promise.all(HOST_NAMES.map((name) => agent.holdpoint("install", name)));
  trustInCodex(agent.env.HOME);
  expect(await doctor(agent)).toEqual({ code: 0, ok: ["policy", "store", ...HOST_NAMES], failed: [] });
  expect(await agent.events("call.blocked")).toHaveLength(5);
  expect(await agent.gate.inbox.list({ status: "all" })).toEqual([]);
});

test("a broken policy and a broken store are each named, with what they do to a hook", async () => {
  const agent = await newHost("codex", { policy: "mode: standrad" });
  await agent.holdpoint("install", "codex");
  trustInCodex(agent.env.HOME);
  expect(await doctor(agent, "--store", agent.folder)).toEqual({
    code: 1,
    ok: [],
    failed: [/^policy: .*holdpoint\.yaml:1/, /^store: /, /^codex: .*denies every call.*holdpoint\.yaml:1/].map((text) =>
      expect.stringMatching(text),
    ),
  });
});

test("it finds hooks that are switched off, time out first, have lost their program or use another store", async () => {
  const agent = await newHost("codex");
  await Promise.all(HOST_NAMES.slice(0, 3).map((name) => agent.holdpoint("install", name)));
  await agent.holdpoint("install", "cursor", "--store", "other.db");
  rewrite(agent, ".claude/settings.json", /^\{/g, '{ "disableAllHooks": true,');
  rewrite(agent, ".codex/hooks.json", SHIPPED_CLI, "/gone/dist/cli/main.cjs");
  trustInCodex(agent.env.HOME, "[features]\nsteer = true\nhooks = false\n");
  rewrite(agent, ".gemini/settings.json", "600000", "600");
  expect((await doctor(agent)).failed).toEqual(
    [
      /^claude-code: disableAllHooks/,
      /^codex: features.hooks/,
      /^codex: .*does not answer: Error: Cannot find module.*holdpoint install codex/,
      /^gemini: .*times out before/,
      /^cursor: .*another store/,
    ].map((text) => expect.stringMatching(text)),
  );
});

test("it does not run a program that a project's settings name", async () => {
  const agent = await newHost("codex");
  mkdirSync(join(agent.cwd, ".codex"));
  const PreToolUse = [{ hooks: [{ type: "command", command: "touch ran holdpoint hook codex" }] }];
  writeFileSync(join(agent.cwd, ".codex/hooks.json"), JSON.stringify({ hooks: { PreToolUse } }));
  expect((await doctor(agent)).failed).toContainEqual(expect.stringContaining("was not run"));
  expect(agent.has("ran")).toBe(false);
});

test("it fails once a line that Codex trusted has changed, and says when each hook last fired", async () => {
  const agent = await newHost("codex");
  await agent.holdpoint("install", "codex");
  trustInCodex(agent.env.HOME);
  expect((await agent.holdpoint("doctor")).stdout).toMatch(/ok +codex .*It has not fired yet/);
  await agent.shell("ls");
  await agent.holdpoint("install", "codex", "--wait", "5m");
  expect(await doctor(agent)).toMatchObject({
    code: 1,
    failed: [expect.stringMatching(/skips them: PreToolUse, PermissionRequest\..*It last fired \w+ ago/)],
  });
});

test("it checks Codex's trust in every line, also those that guard no call", async () => {
  const agent = await newHost("codex");
  await agent.holdpoint("install", "codex");
  trustInCodex(agent.env.HOME);
  rewrite(agent, ".codex/config.toml", /:(session_start|interrupt):/g, ":other_$1:");
  expect((await doctor(agent)).failed).toEqual([expect.stringContaining("skips them: SessionStart, Interrupt.")]);
});

test("it fails where Gemini would drop the hook: in an untrusted folder, without the extension", async () => {
  const agent = await newHost("gemini");
  await agent.holdpoint("install", "gemini", "--project");
  expect((await doctor(agent)).failed).toEqual([expect.stringContaining("does not trust this folder")]);
  mkdirSync(join(agent.env.HOME, ".gemini"));
  writeFileSync(
    join(agent.env.HOME, ".gemini/trustedFolders.json"),
    JSON.stringify({ [agent.env.HOME]: "TRUST_PARENT" }),
  );
  expect((await doctor(agent)).failed).toEqual([]);
});

test("it fails for a proxy that Codex would start on another store, and for a changed plugin", async () => {
  const agent = await newHost("codex");
  await Promise.all(["codex", "opencode"].map((name) => agent.holdpoint("install", name)));
  trustInCodex(
    agent.env.HOME,
    'mcp_servers.fs = { command = "holdpoint", args = ["mcp", "--name", "fs", "--", "x"] }\n',
  );
  rewrite(agent, ".config/opencode/plugins/holdpoint.js", "throw new Error", "new Error");
  expect((await doctor(agent)).failed).toEqual([
    expect.stringMatching(/^codex: The proxy for "fs".*HOLDPOINT_HOME/),
    expect.stringMatching(/^opencode: .*not this version's plugin/),
  ]);
});
