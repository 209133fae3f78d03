// What only the OpenAI Agents SDK has. The shared contract is in frameworks.test.ts.
import {
  Agent,
  MemorySession,
  Runner,
  run as runAlone,
  shellTool,
  ToolGuardrailFunctionOutputFactory,
  tool,
  toolNamespace,
} from "@openai/agents";
import { expect, test } from "vitest";
import { z } from "zod";
import { scriptedModel } from "../../examples/scripted/openai-agents-model.mjs";
import { holdpointRunner } from "../../src/adapters/openai-agents/index.js";
import { codeOf, decision, failureOf, newWorld } from "../support/world.js";

const OPEN = { policy: { mode: "open" } };
const oslo = { id: "c1", tool: "act", args: { city: "Oslo" } };
const told = ({ history }) =>
  history.filter(({ type }) => type === "function_call_result").map(({ output }) => output.text ?? output);
const modelCalling = (...calls) =>
  scriptedModel((input) => (input.some(({ callId }) => callId === calls[0].id) ? [] : calls));

async function setUp({ gate, hold, act, calls = [oslo] } = {}) {
  const world = await newWorld();
  const { run } = await world.open({ tools: [], run: { agent: "app" }, ...gate });
  const ran = [];
  const execute = ({ city }, { context }) => ran.push(context?.tenant ?? city) && "ok";
  const tools = [
    tool({ name: "act", description: "Acts.", parameters: z.object({ city: z.string() }), execute, ...act }),
  ];
  const approve = async (args) => {
    const [request] = await world.requests();
    await world.inbox.decide(request.id, decision(request, "ana", { decision: "approve", args }));
    return request;
  };
  const agent = new Agent({ name: "worker", tools, model: modelCalling(...calls) });
  return { ...world, ran, tools, approve, agent, runner: holdpointRunner(run, { waitMs: 0, ...hold }) };
}

test("an agent that is handed the conversation is a child run, also after a pause", async () => {
  const { runner, agent, ran, approve } = await setUp();
  const triage = new Agent({
    name: "triage",
    handoffs: [agent],
    model: modelCalling({ id: "h", tool: "transfer_to_worker", args: {} }),
  });
  const saved = runner.save(await runner.run(triage, "Go."));
  expect((await approve()).agents).toEqual(["app", "worker"]);
  const result = await runner.resume(triage, saved, { context: { tenant: "acme" } });
  expect([result.lastAgent === agent, result.finalOutput, ran]).toEqual([true, "Done.", ["acme"]]);
});

test("an agent used as a tool is held without being listed, and its model sees an edit", async () => {
  const { runner, agent, ran, approve } = await setUp();
  const inputs = [];
  agent.model = scriptedModel((input) => (inputs.push(input) === 1 ? [oslo] : []));
  const model = modelCalling({ id: "c1", tool: "ask_worker", args: { input: "Go." } });
  const boss = new Agent({ name: "boss", model, tools: [agent.asTool({ toolName: "ask_worker" })] });
  const saved = runner.save(await runner.run(boss, "Go."));
  expect((await approve({ city: "Bergen" })).agents).toEqual(["app", "ask_worker"]);
  expect([told(await runner.resume(boss, saved)), ran]).toEqual([["Done."], ["Bergen"]]);
  expect(inputs[1][1].arguments).toBe('{"city":"Bergen"}');
});

test("cancelling reaches a request that a sub-agent made", async () => {
  const { runner, agent, inbox } = await setUp();
  const boss = new Agent({
    name: "boss",
    model: modelCalling({ id: "d", tool: "worker", args: { input: "Go." } }),
    tools: [agent.asTool({})],
  });
  const history = await runner.cancel(boss, runner.save(await runner.run(boss, "Go.")));
  expect([told({ history }), await inbox.list()]).toEqual([[expect.stringContaining("cancelled")], []]);
});

test("the same agent, run without Holdpoint, is as it was", async () => {
  const { runner, agent, ran, inbox } = await setUp();
  await runner.run(agent, "Go.");
  await runAlone(agent, "Go.");
  expect([ran, (await inbox.list({ status: "all" })).length]).toEqual([["Oslo"], 1]);
});

test("an MCP server's tools are held, across a pause", async () => {
  const { runner, approve } = await setUp();
  const ran = [];
  const server = {
    name: "files",
    cacheToolsList: false,
    listTools: async () => [{ name: "act", inputSchema: { type: "object", properties: { city: { type: "string" } } } }],
    callTool: async (_, args) => ran.push(args) && [{ type: "text", text: "ok" }],
  };
  const agent = new Agent({ name: "worker", mcpServers: [server], model: modelCalling(oslo) });
  const saved = runner.save(await runner.run(agent, "Go."));
  expect(ran).toEqual([]);
  await approve({ city: "Bergen" });
  await runner.resume(agent, saved);
  expect(ran).toEqual([{ city: "Bergen" }]);
});

test("a namespaced tool is named with its namespace", async () => {
  const { runner, tools, ran, approve } = await setUp();
  const model = modelCalling({ ...oslo, tool: "crm.act" });
  const agent = new Agent({ name: "worker", model, tools: toolNamespace({ name: "crm", description: "CRM.", tools }) });
  const saved = runner.save(await runner.run(agent, "Go."));
  expect((await approve()).calls[0].tool).toBe("crm.act");
  await runner.resume(agent, saved);
  expect(ran).toEqual(["Oslo"]);
});

test("a session stores the call as it ran, under your own runner and its provider", async () => {
  const own = new Runner({ modelProvider: { getModel: () => modelCalling(oslo) } });
  const { runner, agent, approve } = await setUp({ hold: { waitMs: Infinity, runner: own } });
  const session = new MemorySession();
  const running = runner.run(agent.clone({ model: "by-name" }), "Go.", { session });
  await approve({ city: "Bergen" });
  await running;
  expect((await session.getItems()).flatMap((item) => item.arguments ?? [])).toEqual(['{"city":"Bergen"}']);
});

test("input guardrails judge the edited arguments, and can still stop the run", async () => {
  const { allow, rejectContent, throwException } = ToolGuardrailFunctionOutputFactory;
  const guarded = async (objection) => {
    const run = async ({ toolCall }) => (toolCall.arguments.includes("Bergen") ? objection : allow());
    const world = await setUp({ act: { inputGuardrails: [{ name: "no_bergen", run }] } });
    const saved = world.runner.save(await world.runner.run(world.agent, "Go."));
    await world.approve({ city: "Bergen" });
    return world.runner.resume(world.agent, saved).finally(() => expect(world.ran).toEqual([]));
  };
  expect(told(await guarded(rejectContent("Not Bergen.")))).toEqual([
    expect.stringMatching(/did not run.*Not Bergen/s),
  ]);
  expect((await failureOf(guarded(throwException()))).message).toContain("guardrail triggered");
});

test.each([
  ["irreversible", "outcome is unknown"],
  ["read", "ran and failed"],
])("an error that the SDK hides is never a success or an invitation to retry: %s", async (effect, wording) => {
  const act = { execute: () => Promise.reject(new Error("Timed out.")) };
  const { runner, agent } = await setUp({ gate: OPEN, act, hold: { tools: { act: { effect } } } });
  expect(told(await runner.run(agent, "Go."))).toEqual([expect.stringContaining(wording)]);
});

test("a tool's time-out makes its outcome unknown", async () => {
  const { runner, agent } = await setUp({ gate: OPEN, act: { timeoutMs: 1, execute: () => new Promise(() => {}) } });
  expect(told(await runner.run(agent, "Go."))).toEqual([expect.stringContaining("outcome is unknown")]);
});

test("an image stays an image", async () => {
  const act = { execute: () => ({ type: "image", image: "data:image/png;base64,AAAA" }) };
  const { runner, agent, approve } = await setUp({ act });
  const saved = runner.save(await runner.run(agent, "Go."));
  await approve({ city: "Bergen" });
  expect(told(await runner.resume(agent, saved))).toMatchObject([[{ type: "input_text" }, { type: "input_image" }]]);
});

test.each([0, Infinity].flatMap((waitMs) => ["{city", "null", "[]"].map((args) => [args, waitMs])))(
  "the arguments %s get a result, and pause nothing, with waitMs %s",
  async (args, waitMs) => {
    const { runner, agent, ran } = await setUp({ hold: { waitMs }, calls: [{ ...oslo, args }] });
    const result = await runner.run(agent, "Go.");
    expect([result.finalOutput, told(result), ran]).toEqual(["Done.", [expect.stringMatching(/JSON/)], []]);
  },
);

test("what cannot be held, or was not saved by us, is refused", async () => {
  const { runner, agent } = await setUp();
  expect(await codeOf(runner.run(agent.clone({ tools: [shellTool({ shell: { run() {} } })] }), "Go."))).toBe(
    "invalid_tool",
  );
  const { state } = await runner.run(agent, "Go.");
  for (const saved of [state.toString(), "{", undefined])
    expect(await codeOf(runner.resume(agent, saved))).toBe("invalid_input");
  expect(await codeOf(runner.run(agent, state))).toBe("invalid_input");
});

test("the user's words still vouch after a handoff", async () => {
  const policy = { mode: "open", deny: { tool: "act", when: "!vouched(args.city)" } };
  const calls = [oslo, { id: "c2", tool: "act", args: { city: "Rome" } }];
  const { runner, agent, ran } = await setUp({ gate: { policy }, calls });
  const model = modelCalling({ id: "h", tool: "transfer_to_worker", args: {} });
  await runner.run(new Agent({ name: "triage", handoffs: [agent], model }), "Act in Oslo.");
  expect(ran).toEqual(["Oslo"]);
});
