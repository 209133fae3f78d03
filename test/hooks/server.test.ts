import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { newSite } from "../server/site.js";
import { start } from "../support/processes.js";
import { newHost, trustInCodex } from "./stand-in.js";

async function remoteHost(name, options = {}) {
  const agent = await newHost(name, options);
  const site = await newSite({ store: agent.store, policy: { deny: ["Shell(touch no)"] } });
  const remote = { HOLDPOINT_URL: site.url, HOLDPOINT_KEY: site.agent.token };
  Object.assign(agent.env, remote, { HOLDPOINT_HOME: join(agent.folder, "laptop") });
  return { agent, site };
}

test("against a server, its policy rules, an edit runs once on a retry, and the result is recorded", async () => {
  const { agent, site } = await remoteHost("cursor", { processes: true });
  expect(await agent.shell("touch no")).toEqual({ ran: false, told: expect.stringContaining("Shell(touch no)") });
  expect((await agent.shell("touch a", "--wait", "0")).told).toContain("still waiting");
  const [{ id, calls }] = (await site.ana.get("/v1/requests")).requests;
  await site.ana.post(`/v1/requests/${id}/approve`, { args: { ...calls[0].args, command: "touch b" } });
  expect(await agent.shell("touch a")).toEqual({ ran: true, told: expect.stringContaining("A person changed") });
  expect([agent.has("a"), agent.has("b")]).toEqual([false, true]);
  expect(await agent.events("call.succeeded")).toMatchObject([{ owner: "ana" }]);
});

test("doctor checks the server; an agent that has lost the variables is denied, not judged locally", async () => {
  const { agent } = await remoteHost("codex");
  await agent.holdpoint("install", "codex");
  trustInCodex(agent.env.HOME);
  // It blocks its process while it tries the hook, and the server is in this one.
  expect(await agent.spawn(["doctor"], { env: agent.env }).ended).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/ok +server.*ok +codex/s),
  });
  const settings = readFileSync(join(agent.env.HOME, ".codex/hooks.json"), "utf8");
  expect(settings).not.toContain(agent.env.HOLDPOINT_KEY);
  const env = { ...agent.env, HOLDPOINT_URL: "", HOLDPOINT_KEY: "" };
  const line = JSON.parse(settings).hooks.PreToolUse[0].hooks[0].command;
  const ended = await start("sh", ["-c", line], { env, input: agent.before("Bash", { command: "ls" }) }).ended;
  expect(agent.verdictIn(ended).told).toContain("HOLDPOINT_KEY");
});

test("a server that is dead, or never answers, is a denial, and doctor says so", async () => {
  const [silent, dead] = [createServer((socket) => socket.on("error", () => {}).resume()), createServer()];
  await Promise.all([silent, dead].map((server) => once(server.listen(0, "127.0.0.1"), "listening")));
  const [hung, gone] = [silent, dead].map((server) => ({
    HOLDPOINT_URL: `http://127.0.0.1:${server.address().port}`,
    HOLDPOINT_KEY: "key",
  }));
  dead.close();
  onTestFinished(() => void silent.close());
  const agent = await newHost("claude-code", { processes: true });
  const ask = (env) => agent.ask("Bash", { command: "ls" }, { flags: ["--wait", "0"], env });
  const [doctor, ...verdicts] = await Promise.all([
    agent.spawn(["doctor"], { env: { ...agent.env, ...gone } }).ended,
    ask(hung),
    ask(gone),
  ]);
  for (const { input, told } of verdicts)
    expect([input, told]).toEqual([undefined, expect.stringMatching(/not approved.*Cause: (Cannot reach|.*in time)/s)]);
  expect(doctor).toMatchObject({ code: 1, stdout: expect.stringMatching(/failed +server/) });
});

test("a yes in the host's prompt is recorded on a server", async () => {
  const { agent } = await remoteHost("gemini");
  expect((await agent.shell("touch a", "--answer", "here")).ran).toBe(true);
  expect(await agent.events("call.answered")).toMatchObject([{ by: "prompt:gemini", owner: "ana" }]);
  expect(await agent.events("call.succeeded")).toHaveLength(1);
});

test.each(["asked", "yes"])(
  "an agent's key that reports %j releases no waiting hook, and never meets a require",
  async (answer) => {
    const { agent, site } = await remoteHost("cursor");
    const report = ({ round }) => site.agent.post(`/v1/rounds/${round}/prompt`, { host: "cursor", answer });
    const waiting = agent.shell("touch a", "--wait", "2m");
    await report((await agent.requests())[0]);
    expect([(await waiting).ran, await agent.events("call.ready")]).toEqual([false, []]);

    await agent.shell("touch holdpoint.yaml", "--wait", "0");
    await expect(report((await agent.requests())[0])).rejects.toThrow(/forbidden|ordinary ask/);
    expect(await agent.gate.inbox.list()).toHaveLength(1);
  },
);
