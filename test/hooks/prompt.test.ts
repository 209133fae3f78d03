// `--answer here`. test/hosts has the same on the real screens.
import { spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { geminiCanPrompt } from "../../src/adapters/hooks/gemini-process.js";
import { scratchFolder } from "../support/scratch.js";
import { newHost } from "./stand-in.js";

const HERE = ["--answer", "here", "--wait", "0"];
const TOUCH = { command: "touch a" };
const PERMISSION = { hook_event_name: "PermissionRequest", tool_name: "Bash", tool_input: TOUCH };

async function prompted(name = "claude-code") {
  const agent = await newHost(name, { policy: "ask: [{ rule: Shell(touch *), reason: Files pile up. }]" });
  const { answer } = await agent.ask(agent.host.shell, TOUCH, { flags: HERE, id: "c" });
  const ran = () => agent.report(agent.host.succeeded("c", ""), agent.host.shell, TOUCH);
  const audit = async () => (await agent.gate.inbox.events()).map(({ type, by }) => [type, by].join(" ").trim());
  return { agent, answer, ran, audit };
}

test("a yes in the prompt is recorded as given there, and approves nothing else", async () => {
  const { agent, answer, ran, audit } = await prompted();
  expect(answer.hookSpecificOutput).toMatchObject({
    permissionDecision: "ask",
    permissionDecisionReason: expect.stringContaining("Files pile up."),
  });
  await ran();
  const by = "prompt:claude-code";
  expect((await audit()).slice(3)).toEqual([
    `call.answered ${by}`,
    `request.decided ${by}`,
    `call.released ${by}`,
    "call.succeeded",
  ]);
  expect((await agent.ask("Bash", TOUCH, { flags: ["--wait", "0"] })).told).toContain("still waiting");
});

test("an approval from the inbox that the prompt overtook is spent; a denial that it overtook is shown to be", async () => {
  const approved = await prompted();
  await approved.agent.approve((await approved.agent.requests())[0]);
  await approved.ran();
  expect((await approved.agent.ask("Bash", TOUCH, { flags: ["--wait", "0"] })).told).toContain("still waiting");

  const denied = await prompted();
  await denied.agent.gate.inbox.deny((await denied.agent.requests())[0].id, { by: "ana" });
  await denied.ran();
  expect((await denied.audit()).at(-1)).toBe("call.answered prompt:claude-code");
});

test("beside the prompt, the inbox's answer goes to the host, and a wait that ends leaves the prompt", async () => {
  const { agent, ran, audit } = await prompted();
  expect(await agent.send(PERMISSION, ...HERE)).toBeUndefined();
  await agent.approve((await agent.requests())[0], { args: { command: "touch b" } });
  expect((await agent.send(PERMISSION, ...HERE)).hookSpecificOutput.decision).toEqual({
    behavior: "allow",
    updatedInput: { command: "touch b" },
  });
  expect((await ran()).told).toContain("A person changed this call");
  expect((await audit()).join()).not.toContain("prompt:");
});

test("Gemini's prompt takes the request's place", async () => {
  const { agent, answer, ran } = await prompted("gemini");
  expect(answer).toEqual({ decision: "ask", systemMessage: expect.stringContaining("Files pile up.") });
  expect(await agent.gate.inbox.list()).toEqual([]);
  await ran();
  expect(await agent.events("call.answered")).toMatchObject([{ by: "prompt:gemini", answer: "yes" }]);
});

test.each(["claude-code", "gemini"])("%s opens no prompt under a pause, and does once it is over", async (name) => {
  const agent = await newHost(name);
  const ask = () => agent.ask(agent.host.shell, TOUCH, { flags: HERE });
  await agent.gate.inbox.pause({ agent: name }, { by: "ana", reason: "An incident." });
  expect((await ask()).told).toMatch(/because of a pause.*An incident/s);
  await agent.gate.inbox.unpause({ agent: name }, { by: "ana" });
  expect(JSON.stringify((await ask()).answer)).toContain("Holdpoint asks");
  expect(await agent.gate.inbox.list({ status: "all" })).toHaveLength(1);
});

test.each(["claude-code", "gemini"])("a call that %s's prompt approves counts against its budget", async (name) => {
  const budgets = "budgets: [{ name: files, rule: Shell(touch *), max: 1, over: deny }]";
  const agent = await newHost(name, { policy: budgets });
  await agent.ask(agent.host.shell, TOUCH, { flags: HERE, id: "c" });
  await agent.report(agent.host.succeeded("c", ""), agent.host.shell, TOUCH);
  const { told } = await agent.ask(agent.host.shell, { command: "touch b" }, { flags: HERE });
  expect(told).toContain('over the budget "files"');
});

test("a require, a headless session and a host without a prompt all wait in the inbox", async () => {
  const [claude, codex] = [
    await newHost("claude-code", { policy: "require: [Shell(mkdir *)]" }),
    await newHost("codex"),
  ];
  const verdicts = await Promise.all([
    claude.ask("Bash", { command: "mkdir a" }, { flags: HERE }),
    claude.ask("Bash", TOUCH, { flags: HERE, env: { CLAUDE_CODE_ENTRYPOINT: "sdk-cli" } }),
    claude.ask("Bash", TOUCH, { flags: HERE, fields: { permission_mode: undefined } }),
    codex.ask("Bash", TOUCH, { flags: HERE }),
  ]);
  for (const { told } of verdicts) expect(told).toContain("still waiting");
});

test.each([
  ["0.35.3", false],
  ["0.72.0", true],
])("Gemini CLI %s is left to prompt: %s, since an old one takes our ask for an allow", (version, expected) => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "bundle"));
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name: "@google/gemini-cli", version }));
  writeFileSync(join(folder, "bundle/gemini.js"), "sleep 60");
  const standIn = spawn("sh", [join(folder, "bundle/gemini.js")], { stdio: "ignore", detached: true });
  onTestFinished(() => void process.kill(-standIn.pid));
  expect(geminiCanPrompt(standIn.pid, 1)).toBe(expected);
});
