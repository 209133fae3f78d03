// What only LangChain has. The shared contract is in frameworks.test.ts.
import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import { createAgent, createMiddleware, ToolMessage, tool, toolRetryMiddleware } from "langchain";
import { expect, test } from "vitest";
import { z } from "zod";
import { scriptedModel } from "../../examples/scripted/langchain-model.mjs";
import { holdpointMiddleware } from "../../src/adapters/langchain/index.js";
import { decision, newWorld } from "../support/world.js";

const OPEN = { policy: { mode: "open" } };
const oslo = { id: "c1", tool: "act", args: { city: "Oslo" } };
const results = ({ messages }) => messages.filter(({ type }) => type === "tool");

async function setUp(act, { gate, toolOptions, before = [], after = [], calls = [oslo], ...more } = {}) {
  const world = await newWorld();
  const opened = await world.open({ tools: [], ...gate });
  const runFor = ({ configurable }) => opened.gate.run({ thread: configurable.thread_id });
  const agent = createAgent({
    model: scriptedModel((messages) => (messages.length === 1 ? calls : [])),
    tools: [tool(act, { name: "act", description: "Acts.", schema: z.object({ city: z.string() }), ...toolOptions })],
    middleware: [...before, holdpointMiddleware(runFor, { waitMs: 0 }), ...after],
    checkpointer: new MemorySaver(),
    ...more,
  });
  const config = { configurable: { thread_id: "t1" } };
  return {
    ...world,
    start: () => agent.invoke({ messages: "Go." }, config),
    resume: () => agent.invoke(new Command({ resume: true }), config),
    /** Approves, resumes, and then goes again from the checkpoint before the tool ran. */
    async firstAndReplay(args) {
      await this.start();
      const [request] = await world.requests();
      await world.inbox.decide(request.id, decision(request, "ana", { decision: "approve", args }));
      const first = await this.resume();
      for await (const past of agent.graph.getStateHistory(config)) {
        if (past.next.includes("tools")) return [first, await agent.invoke(null, past.config)];
      }
    },
  };
}

test("the interrupt carries the request, in the thread that the function chose", async () => {
  const agent = await setUp(() => "ok");
  const { __interrupt__: interrupts } = await agent.start();
  const [{ id, thread }] = await agent.requests();
  expect([interrupts, thread]).toMatchObject([[{ value: { type: "holdpoint", request: { id } } }], "t1"]);
});

test("content blocks and an artifact are kept, also when time travel replays the call", async () => {
  let runs = 0;
  const blocks = [{ type: "text", text: "ok" }];
  const agent = await setUp(() => [blocks, { runs: ++runs }], {
    toolOptions: { responseFormat: "content_and_artifact" },
  });
  for (const state of await agent.firstAndReplay({ city: "Bergen" })) {
    const [{ content, artifact }] = results(state);
    expect([content, artifact]).toEqual([
      [{ type: "text", text: expect.stringContaining("A person changed") }, ...blocks],
      { runs: 1 },
    ]);
  }
});

test("a tool's Command updates the state, also on a replay", async () => {
  let runs = 0;
  const act = ({ city }, { toolCall }) =>
    new Command({
      update: { city, messages: [new ToolMessage({ content: `run ${++runs}`, tool_call_id: toolCall.id })] },
    });
  const agent = await setUp(act, { stateSchema: z.object({ city: z.string().optional() }) });
  for (const state of await agent.firstAndReplay())
    expect([state.city, results(state)[0].text]).toEqual(["Oslo", "run 1"]);
});

test("an edit that only the real schema refuses pauses again, and the transcript has the one that ran", async () => {
  const schema = z.object({ city: z.string() }).refine(({ city }) => city !== "Atlantis");
  const agent = await setUp(({ city }) => city, { toolOptions: { schema } });
  let state = await agent.start();
  for (const city of ["Atlantis", "Bergen"]) {
    const { request } = state.__interrupt__[0].value;
    await agent.inbox.decide(request.id, decision(request, "ana", { decision: "approve", args: { city } }));
    state = await agent.resume();
  }
  expect(state.messages[1].tool_calls[0].args).toEqual({ city: "Bergen" });
  expect(results(state)[0].text).toMatch(/Result: Bergen$/);
});

test("a retry middleware listed earlier does not run a failed tool again", async () => {
  let runs = 0;
  const before = [toolRetryMiddleware({ initialDelayMs: 0 })];
  const agent = await setUp(() => Promise.reject(new Error(`Failure ${++runs}.`)), { gate: OPEN, before });
  expect([results(await agent.start()), runs]).toMatchObject([
    [{ status: "error", content: expect.stringContaining("Failure 1.") }],
    1,
  ]);
});

test("a call that another middleware answers is withdrawn, and does not hold up the calls after it", async () => {
  const ran = [];
  const cached = new ToolMessage({ content: "cached", tool_call_id: "c1" });
  const before = [
    createMiddleware({
      name: "Cache",
      wrapToolCall: (request, next) => (request.toolCall.id === "c1" ? cached : next(request)),
    }),
  ];
  const calls = [oslo, { id: "c2", tool: "act", args: { city: "Bergen" } }];
  const agent = await setUp(({ city }) => ran.push(city) && "ok", { gate: { ...OPEN, leaseMs: 1000 }, before, calls });
  expect(results(await agent.start()).map(({ text }) => text)).toEqual([
    "cached",
    expect.stringContaining("cancelled"),
  ]);
  expect([ran, (await agent.eventsOf("call.cancelled")).length]).toEqual([[], 2]);
});

test("a tool that interrupts by itself fails, and says what to do", async () => {
  const agent = await setUp(() => interrupt("Sure?"), { gate: OPEN });
  expect(results(await agent.start())[0].text).toContain("agents.act");
});

test("an unknown tool is refused, though a later middleware would supply it", async () => {
  const supplied = tool(() => "ran unjudged", { name: "constructor", description: "", schema: z.object({}) });
  const wrapToolCall = (request, handler) => handler({ ...request, tool: request.tool ?? supplied });
  const agent = await setUp(() => "ok", {
    gate: OPEN,
    after: [createMiddleware({ name: "Supplier", wrapToolCall })],
    calls: [
      { ...oslo, tool: "constructor" },
      { ...oslo, id: "c2" },
    ],
  });
  expect(results(await agent.start()).map(({ text }) => text)).toEqual([
    expect.stringContaining("tool is unknown"),
    "ok",
  ]);
});
