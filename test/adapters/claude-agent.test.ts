// Through the real SDK, with a stand-in for Claude Code's process. Each query has a gate of its own.
import { query } from "@anthropic-ai/claude-agent-sdk";
import { expect, test, vi } from "vitest";
import { scriptedClaudeCode } from "../../examples/scripted/claude-code.mjs";
import { withHoldpoint } from "../../src/adapters/claude-agent/index.js";
import { decision, newWorld } from "../support/world.js";

const bash = (command, more) => ({ id: `toolu-${command}`, tool: "Bash", args: { command }, ...more });
const deploy = bash("./deploy prod");
const OPEN = { gate: { policy: { mode: "open" } } };

async function newHost() {
  const world = await newWorld();
  const ran = [];
  const runTool = (_, { command, file_path }) => {
    ran.push(command ?? file_path);
    if (command === "false") throw new Error("Exit code 1");
    return "ok";
  };
  async function converse(calls, { gate, hold, options } = {}) {
    const { run } = await world.open({ tools: [], ...gate });
    const spawnClaudeCodeProcess = scriptedClaudeCode(calls, runTool);
    const given = { cwd: world.cwd, pathToClaudeCodeExecutable: "scripted", spawnClaudeCodeProcess, ...options };
    let told;
    for await (const message of query({ prompt: "Ship it.", options: withHoldpoint(run, given, hold) })) {
      if (message.type === "result") told = JSON.parse(message.result);
    }
    return told;
  }
  const answer = async (given) => {
    const [request] = await world.requests();
    await world.inbox.decide(request.id, decision(request, "ana", given));
    return world.inbox.get(request.id);
  };
  return { ...world, ran, converse, answer };
}

/** The callbacks themselves, for what the stand-in never does. */
async function callbacks(world, gate = OPEN.gate) {
  const opened = await world.open({ tools: [], ...gate });
  const { hooks, canUseTool } = withHoldpoint(opened.run);
  const input = {
    hook_event_name: "PreToolUse",
    tool_name: "Bash",
    tool_use_id: "t",
    tool_input: deploy.args,
    cwd: world.cwd,
  };
  const pre = async (more, signal = new AbortController().signal) =>
    (await hooks.PreToolUse[0].hooks[0]({ ...input, ...more }, "t", { signal })).hookSpecificOutput;
  const permit = (args) => canUseTool("Bash", args, { toolUseID: "t", signal: new AbortController().signal });
  return { gate: opened.gate, pre, permit };
}

test("of four calls, one is approved, one denied, one edited and one allowed", async () => {
  const host = await newHost();
  const told = host.converse([bash("./a"), bash("./b"), deploy, bash("ls")]);
  expect((await host.answer({ decision: "approve" })).messages).toEqual([{ role: "user", content: "Ship it." }]);
  await host.answer({ decision: "deny", reason: "Not that one." });
  await host.answer({ decision: "approve", args: { command: "./deploy staging" } });
  expect(await told).toEqual([
    "ok",
    expect.stringContaining("They said: Not that one."),
    expect.stringMatching(/A person changed this call.*deploy staging/),
    "ok",
  ]);
  expect(host.ran).toEqual(["./a", "./deploy staging", "ls"]);
  expect(await host.eventsOf("call.succeeded")).toHaveLength(3);
});

test("a pause ends the turn; the call made again, under a new id, joins its request and runs once", async () => {
  const host = await newHost();
  const paused = [];
  const hold = { waitMs: 0, onPause: ({ id }) => paused.push(id) };
  expect(await host.converse([deploy, bash("ls")], { hold })).toEqual([
    expect.stringContaining("waiting for a person"),
  ]);
  // A rule that loosens meanwhile does not end the wait.
  await host.converse([{ ...deploy, id: "second" }], { hold, ...OPEN });
  expect([host.ran, paused[1]]).toEqual([[], paused[0]]);
  await host.answer({ decision: "approve" });
  await Promise.all(["third", "fourth"].map((id) => host.converse([{ ...deploy, id }], { hold })));
  expect(host.ran).toEqual(["./deploy prod"]);
  expect(await host.eventsOf("call.succeeded")).toHaveLength(1);
});

test("a denial given during a pause stands though the policy loosens, and changed arguments ask afresh", async () => {
  const host = await newHost();
  const hold = { waitMs: 0 };
  await host.converse([deploy], { hold });
  await host.answer({ decision: "deny" });
  expect(await host.converse([deploy], { hold, ...OPEN })).toEqual([expect.stringContaining("without saying why")]);
  await host.converse([deploy], { hold });
  await host.answer({ decision: "approve" });
  await host.converse([{ ...deploy, args: { command: "./deploy everything" } }], { hold });
  expect(host.ran).toEqual([]);
});

test("a reused id inherits no approval", async () => {
  const host = await newHost();
  const told = host.converse([deploy, deploy]);
  await host.answer({ decision: "approve" });
  await host.answer({ decision: "deny" });
  expect([await told, host.ran]).toEqual([["ok", expect.stringContaining("denied")], ["./deploy prod"]]);
});

test("a failure is recorded, and an aborted step stops the agent", async () => {
  const host = await newHost();
  const told = host.converse([bash("false"), deploy, bash("ls")], { gate: { policy: { allow: ["Shell(false)"] } } });
  await host.inbox.abort((await host.requests())[0].id, { by: "ana" });
  expect(await told).toEqual(["Exit code 1", expect.stringContaining("aborted this whole step")]);
  expect(await host.eventsOf("call.failed")).toMatchObject([{ reason: "Exit code 1" }]);
});

test("a sub-agent is a child run, bound by its parent's denials and by its own", async () => {
  const host = await newHost();
  const reads = ["private/a", "drafts/b", "notes/c"].map((file_path) => ({
    id: file_path,
    tool: "Read",
    args: { file_path },
  }));
  await host.converse(
    [...reads, deploy].map((call) => ({ ...call, agent: "researcher" })),
    {
      gate: { policy: { deny: ["Read(private/**)"] }, run: { agent: "main" } },
      hold: { waitMs: 0, agents: { researcher: { policy: { deny: ["Read(drafts/**)"] } } } },
    },
  );
  expect([host.ran, (await host.requests())[0].agents]).toEqual([["notes/c"], ["main", "researcher"]]);
});

test("Claude Code's own ask rule is met by a person's approval, or by your canUseTool, and not by a rule of ours", async () => {
  const host = await newHost();
  const asked = (command) => [bash(command, { askRule: true })];
  const approved = host.converse(asked("./approved"));
  await host.answer({ decision: "approve" });
  await approved;
  expect(await host.converse(asked("./allowed"), OPEN)).toEqual([expect.stringContaining("want a person to confirm")]);
  await host.converse(asked("./confirmed"), { ...OPEN, options: { canUseTool: async () => ({ behavior: "allow" }) } });
  expect(host.ran).toEqual(["./approved", "./confirmed"]);
  expect(await host.inbox.list({ status: "all" })).toHaveLength(1);
});

test("your canUseTool may hand the input back, but a call whose input it changes does not run", async () => {
  const host = await newHost();
  const answering = (change) => {
    const canUseTool = async (_, input) => ({ behavior: "allow", updatedInput: { ...input, ...change } });
    return host.converse([bash("./judged", { askRule: true })], { ...OPEN, options: { canUseTool } });
  };
  expect(await answering({ command: "./other" })).toEqual([expect.stringContaining("changed its input")]);
  await answering({});
  expect(host.ran).toEqual(["./judged"]);
});

test("your own hooks still run", async () => {
  const host = await newHost();
  const veto = async () => ({
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: "Mine." },
  });
  expect(await host.converse([deploy], { ...OPEN, options: { hooks: { PreToolUse: [{ hooks: [veto] }] } } })).toEqual([
    "Mine.",
  ]);
});

test("a call that was handed over is not allowed a second time, by the hook or by canUseTool", async () => {
  const { pre, permit } = await callbacks(await newWorld());
  expect(await permit(deploy.args)).toEqual({ behavior: "allow", updatedInput: deploy.args });
  expect(await permit(deploy.args)).toMatchObject({
    behavior: "deny",
    message: expect.stringContaining("once already"),
  });
  expect(await pre()).toMatchObject({ permissionDecision: "deny" });
});

test("input that another hook changed after ours is judged anew", async () => {
  const { pre, permit } = await callbacks(await newWorld(), { policy: { mode: "open", deny: ["Shell(rm *)"] } });
  expect(await pre()).toMatchObject({ permissionDecision: "allow" });
  expect(await permit({ command: "rm a" })).toMatchObject({ message: expect.stringContaining("policy blocks it") });
});

test("an interrupt cancels the request", async () => {
  const world = await newWorld();
  const abort = new AbortController();
  const asking = (await callbacks(world, {})).pre({}, abort.signal);
  await world.requests(1);
  abort.abort();
  expect([(await asking).permissionDecision, await world.inbox.list()]).toEqual(["deny", []]);
});

test("bad input, or a gate that cannot answer, is a denial and never an error", async () => {
  const { gate, pre } = await callbacks(await newWorld());
  for (const broken of [{ tool_input: null }, { tool_name: undefined }]) {
    expect(await pre(broken)).toMatchObject({ permissionDecision: "deny" });
  }
  await gate.close();
  expect(await pre()).toMatchObject({
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining("closed"),
  });
});

test("Claude Code's bookkeeping asks nobody, but leaving plan mode does", async () => {
  const host = await newHost();
  const call = (tool) => ({ id: `toolu-${tool}`, tool, args: {} });
  await host.converse([call("TodoWrite"), call("ExitPlanMode")], { hold: { waitMs: 0 } });
  expect(host.ran).toHaveLength(1);
  expect(await host.inbox.list()).toMatchObject([{ calls: [{ tool: "ExitPlanMode" }] }]);
});

test("a rule of ours does not take a command out of Claude Code's sandbox or its plan mode, and a person does", async () => {
  const host = await newHost();
  const leaving = (command) => [bash(command, { args: { command, dangerouslyDisableSandbox: true } })];
  expect(await host.converse(leaving("./allowed"), OPEN)).toEqual([
    expect.stringContaining("want a person to confirm"),
  ]);
  const approved = host.converse(leaving("./approved"));
  await host.answer({ decision: "approve" });
  await approved;
  expect(host.ran).toEqual(["./approved"]);
  expect(await (await callbacks(host)).pre({ permission_mode: "plan" })).toBeUndefined();
});

test("options under a name that Claude Code does not use are named in a warning", async () => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  const hold = { tools: { pay: { secrets: ["card"] }, mcp__shop__refnd: { secrets: ["card"] }, Read: {} } };
  await (await newHost()).converse([{ id: "t", tool: "mcp__shop__refund", args: {} }], { ...OPEN, hold });
  expect(warn.mock.calls.filter(([, type]) => type === "HoldpointWarning").map(([text]) => text)).toEqual([
    expect.stringMatching(/"pay".*mcp__SERVER__TOOL/),
    expect.stringMatching(/"mcp__shop__refnd".*Did you mean "mcp__shop__refund"/),
  ]);
});

test("a prompt that is sent twice under one key runs its call once, and a later key runs it again", async () => {
  const host = await newHost();
  const send = (key, id) => host.converse([{ ...deploy, id }], { ...OPEN, hold: { key } });
  await send("m1", "first");
  expect([await send("m1", "second"), host.ran.length]).toEqual([[expect.stringContaining("ran and succeeded")], 1]);
  await send("m2", "third");
  expect(host.ran).toHaveLength(2);
});

test("a call that paused under one key is joined under the next, and a fresh session is told how it ended", async () => {
  const host = await newHost();
  await host.converse([deploy], { hold: { waitMs: 0, key: "m1" } });
  await host.answer({ decision: "approve" });
  await host.converse([{ ...deploy, id: "again" }], { hold: { waitMs: 0, key: "m2" } });
  expect(host.ran).toEqual(["./deploy prod"]);

  const { run } = await host.open({ tools: [] });
  const prompt = ({ hooks }) =>
    Promise.all(hooks.UserPromptSubmit[0].hooks.map((hook) => hook({ hook_event_name: "UserPromptSubmit" })));
  const fresh = withHoldpoint(run);
  expect(JSON.stringify(await prompt(fresh))).toMatch(/additionalContext.*deploy prod.*ran and succeeded/);
  expect([await prompt(fresh), await prompt(withHoldpoint(run, { resume: "session" }))]).toEqual([[{}, {}], [{}]]);
});
