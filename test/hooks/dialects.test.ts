import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { rowsIn, tamper } from "../support/stores.js";
import { HOST_NAMES, newHost } from "./stand-in.js";

const NO_WAIT = ["--wait", "0"];
const PATIENT = ["--wait", "2m"];
const now = { flags: NO_WAIT };

test("an allowed call takes one commit before its tool runs", async () => {
  const agent = await newHost("claude-code");
  const count = (kind) =>
    `CREATE TRIGGER on_${kind} AFTER ${kind} ON rounds BEGIN INSERT INTO writes VALUES (NEW.delivered); END;`;
  await tamper(agent.store, `CREATE TABLE writes (delivered); ${count("INSERT")} ${count("UPDATE")}`);
  expect((await agent.ask("Bash", { command: "ls" }, now)).input).toEqual({ command: "ls" });
  expect(await rowsIn(agent.store, "SELECT * FROM writes")).toEqual([{ delivered: 1 }]);
});

describe.each(HOST_NAMES)("%s", (name) => {
  test("what the project's policy allows runs, what it denies does not, and results are recorded", async () => {
    const policy = "allow: [Shell(touch *)]\ndeny: [{ rule: Shell(touch no), reason: Not that one. }]";
    const agent = await newHost(name, { policy });
    expect(await agent.shell("touch yes")).toEqual({ ran: true, told: undefined });
    expect(await agent.shell("touch no")).toEqual({ ran: false, told: expect.stringContaining("Not that one.") });
    expect([agent.has("yes"), agent.has("no")]).toEqual([true, false]);
    expect(await agent.events("call.succeeded")).toMatchObject([{ thread: "session-1" }]);

    await agent.ask(agent.host.shell, { command: "ls gone" }, { id: "failing" });
    await agent.report(agent.host.failed("failing", "No such file"), agent.host.shell, { command: "ls gone" });
    expect(await agent.events("call.failed")).toMatchObject([{ reason: expect.stringContaining("No such file") }]);

    expect((await agent.ask(agent.host.bookkeeping, { todos: [] }, now)).input).toEqual({ todos: [] });
    expect(await agent.gate.inbox.list({ status: "all" })).toEqual([]);
  });

  test("a person's edit is what runs, and the model hears of it, as it does of a denial's reason", async () => {
    const agent = await newHost(name);
    const edited = agent.shell("echo a >> wrong", ...PATIENT);
    const [request] = await agent.requests();
    expect(request).toMatchObject({ agents: [name], cwd: agent.cwd });
    await agent.approve(request, { args: { ...request.calls[0].args, command: "echo é >> right" } });
    expect(await edited).toEqual({ ran: true, told: expect.stringMatching(/A person changed this call.*é >> right/) });
    expect([agent.read("right"), agent.has("wrong")]).toEqual(["é\n", false]);
    expect(await agent.events("call.succeeded")).toHaveLength(1);

    const denied = agent.shell("echo a >> wrong", ...PATIENT);
    await agent.gate.inbox.deny((await agent.requests())[0].id, { by: "ana", reason: 'Use "staging".' });
    expect(await denied).toEqual({ ran: false, told: expect.stringContaining('They said: Use "staging".') });
  });

  test("unanswered, it says so and where to answer; a retry under a new id joins, runs once and is recorded", async () => {
    const agent = await newHost(name);
    const first = await agent.shell("echo a >> log", ...NO_WAIT);
    const [request] = await agent.requests();
    expect(first).toEqual({ ran: false, told: expect.stringContaining(`holdpoint approve ${request.id.slice(0, 8)}`) });
    expect(await agent.shell("echo a >> log", ...NO_WAIT)).toEqual(first);
    await agent.approve(request);
    expect(await agent.shell("echo a >> log", ...NO_WAIT)).toMatchObject({ ran: true });
    expect(await agent.events("call.succeeded")).toMatchObject([{ call: request.calls[0].id }]);
    expect(await agent.shell("echo a >> log", ...NO_WAIT)).toMatchObject({ ran: false });
    expect(agent.read("log")).toBe("a\n");
  });
});

test.each(["claude-code", "gemini"])("%s: of two identical calls at once, approving one runs one", async (name) => {
  const agent = await newHost(name, { processes: true });
  const both = [agent.shell("echo a >> log", ...PATIENT), agent.shell("echo a >> log", ...PATIENT)];
  const [first, second] = await agent.requests(2);
  await agent.approve(first);
  expect(await Promise.race(both)).toMatchObject({ ran: true });
  expect(await agent.gate.inbox.list()).toMatchObject([{ id: second.id }]);
  await agent.gate.inbox.deny(second.id, { by: "ana" });
  await Promise.all(both);
  expect(agent.read("log")).toBe("a\n");
});

test("an approval, and an always-allow, count in their own conversation only", async () => {
  const agent = await newHost("claude-code");
  const call = (session_id) => agent.ask("Bash", { command: "touch a" }, { ...now, fields: { session_id } });
  await call("one");
  await agent.approve((await agent.requests())[0], { remember: true });
  const ran = [await call("two"), await call("one"), await call("one")].map(({ input }) => Boolean(input));
  expect(ran).toEqual([false, true, true]);
});

describe("Claude Code", () => {
  test("a rule skips its prompt, but not its questions, its plan mode or its sandbox; a person does", async () => {
    const agent = await newHost("claude-code", { policy: "allow: [Shell(make)]" });
    const allow = { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow" } };
    const planning = { ...now, fields: { permission_mode: "plan", agent_id: "a1", agent_type: "Explore" } };
    const answers = await Promise.all([
      agent.ask("Bash", { command: "make" }),
      agent.ask("ExitPlanMode", { plan: "Do it" }),
      agent.ask("AskUserQuestion", { questions: [] }),
      agent.ask("Bash", { command: "make", dangerouslyDisableSandbox: true }),
      agent.ask("Bash", { command: "make" }, planning),
    ]);
    expect(answers.map(({ answer }) => answer)).toEqual([allow, undefined, undefined, undefined, undefined]);

    await agent.ask("Bash", { command: "touch a" }, planning);
    const [request] = await agent.requests();
    expect(request.agents).toEqual(["claude-code", "Explore"]);
    await agent.approve(request);
    expect((await agent.ask("Bash", { command: "touch a" }, planning)).answer).toEqual(allow);
  });

  test("a cd into a folder with a looser policy does not loosen it", async () => {
    const agent = await newHost("claude-code");
    const cwd = join(agent.cwd, "vendor");
    mkdirSync(cwd);
    writeFileSync(join(cwd, "holdpoint.yaml"), "mode: open");
    const options = { ...now, cwd, fields: { cwd }, env: { CLAUDE_PROJECT_DIR: agent.cwd } };
    expect((await agent.ask("Bash", { command: "./deploy" }, options)).input).toBeUndefined();
    expect(await agent.requests()).toMatchObject([{ cwd }]);
  });

  test("a policy's conditions and its rules on bookkeeping tools count", async () => {
    const policy = "deny: [TodoWrite]\nallow: [{ tool: mcp__pay__refund, when: args.note.lowerAscii() == 'é ok' }]";
    const agent = await newHost("claude-code", { policy });
    expect((await agent.ask("mcp__pay__refund", { note: "é OK" }, now)).input).toBeDefined();
    expect((await agent.ask("mcp__pay__refund", { note: "no" }, now)).told).toContain("still waiting");
    expect((await agent.ask("TodoWrite", {}, now)).told).toContain("the policy blocks it");
  });

  test("settings that a variable or a link has put elsewhere need a person too, in any mode", async () => {
    const agent = await newHost("claude-code", { policy: "mode: open" });
    const CLAUDE_CONFIG_DIR = join(agent.cwd, "work [1]");
    mkdirSync(join(agent.cwd, ".claude"));
    writeFileSync(join(agent.cwd, "dotfile.json"), "{}");
    symlinkSync("../dotfile.json", join(agent.cwd, ".claude/settings.json"));
    const write = async (file) =>
      (await agent.ask("Write", { file_path: join(agent.cwd, file) }, { ...now, env: { CLAUDE_CONFIG_DIR } })).input;
    const written = await Promise.all(["work [1]/settings.json", "dotfile.json", "other.json"].map(write));
    expect(written.map(Boolean)).toEqual([false, false, true]);
    expect((await agent.requests(2)).map(({ calls }) => calls[0].requirements.length)).toEqual([1, 1]);
  });
});

test("Codex: a patch is judged by the files that it changes", async () => {
  const agent = await newHost("codex", { policy: "allow: [Write(src/**)]" });
  const patch = (file) => ({ command: `*** Begin Patch\n*** Add File: ${file}\n+a\n*** End Patch` });
  expect(await agent.ask("apply_patch", patch("src/a.ts"), now)).toEqual({ input: patch("src/a.ts") });
  expect((await agent.ask("apply_patch", patch("a.ts"), now)).input).toBeUndefined();
});

describe("Gemini CLI", () => {
  test("a server's tool cannot pass for a built-in one", async () => {
    const agent = await newHost("gemini", { policy: "mode: edit" });
    const fields = { mcp_context: { server_name: "bucket", tool_name: "write_file" } };
    expect((await agent.ask("write_file", { file_path: "a" }, now)).input).toBeDefined();
    expect((await agent.ask("write_file", { file_path: "a" }, { ...now, fields })).input).toBeUndefined();
    expect(await agent.requests()).toMatchObject([{ calls: [{ tool: "mcp__bucket__write_file" }] }]);
  });

  test("an edit cannot drop an argument, which its merge would put back; a report may quote the original", async () => {
    const agent = await newHost("gemini");
    const input = { command: "touch a", dir_path: "/etc" };
    await agent.ask("run_shell_command", input, now);
    const [request] = await agent.requests();
    await expect(agent.approve(request, { args: { command: "touch a" } })).rejects.toThrow("dir_path");
    await agent.approve(request, { args: { ...input, dir_path: "." } });
    await agent.ask("run_shell_command", input, now);
    const { told } = await agent.report(agent.host.succeeded("", ""), "run_shell_command", input);
    expect(told).toContain("A person changed this call");
    expect(await agent.events("call.succeeded")).toHaveLength(1);
  });
});

describe("Cursor", () => {
  test("an edit of a server's tool, which it might ignore, stops the call and tells the model", async () => {
    const agent = await newHost("cursor", { policy: 'tools:\n  "MCP:run": { shell: script }' });
    const input = JSON.stringify({ script: "touch a" });
    await agent.ask("MCP:run", input, now);
    await agent.approve((await agent.requests())[0], { args: { script: "touch b" } });
    const verdict = await agent.ask("MCP:run", input, now);
    expect([verdict.input, verdict.told]).toEqual([undefined, expect.stringMatching(/touch b.*Call it again/s)]);
  });

  test("running Claude Code's hook, with a byte order mark, it is answered in its own dialect, and once", async () => {
    const agent = await newHost("cursor");
    const viaClaude = async (command) => {
      const input = `\ufeff${agent.before("Shell", { command })}`;
      return agent.verdictIn(await agent.runWith(["hook", "claude-code", ...NO_WAIT], { input, env: agent.env }));
    };
    expect((await viaClaude("touch a")).answer.permission).toBe("deny");
    await agent.holdpoint("install", "cursor");
    expect((await viaClaude("touch b")).answer).toEqual({ permission: "allow" });
    expect(await agent.gate.inbox.list()).toHaveLength(1);
  });
});

test("Cursor's file tools are judged by their paths", async () => {
  const agent = await newHost("cursor", { policy: "mode: open\ndeny: [Read(private/**)]" });
  const file = join(agent.cwd, "private/a");
  const verdicts = await Promise.all([
    agent.ask("Grep", { pattern: "a", file_path: file }, now),
    agent.ask("Read", { path: file }, now),
    agent.ask("Delete", { file_path: file }, now),
  ]);
  for (const { told } of verdicts) expect(told).toContain("Read(private/**)");
});
