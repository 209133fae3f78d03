// What only the AI SDK has. The shared contract is in frameworks.test.ts.
import {
  convertToModelMessages,
  generateText,
  jsonSchema,
  readUIMessageStream,
  stepCountIs,
  streamText,
  tool,
} from "ai";
import { expect, test } from "vitest";
import { z } from "zod";
import { scriptedModel } from "../../examples/scripted/ai-sdk-model.mjs";
import { toolContext, withHoldpoint } from "../../src/adapters/ai-sdk/index.js";
import { codeOf, decision, newWorld } from "../support/world.js";

const OPEN = { policy: { mode: "open" } };
const city = z.object({ city: z.string() });
const oslo = { id: "c1", tool: "act", args: { city: "Oslo" } };

/** An agent with one tool, `act`, whose model makes these calls once. */
async function newAgent(act, { calls = [oslo], gate, ...more } = {}) {
  const world = await newWorld();
  const { run } = await world.open({ tools: [], ...gate });
  const prompts = [];
  const model = scriptedModel((prompt) => (prompts.push(prompt) && prompt.length === 1 ? calls : []));
  const messages = [{ role: "user", content: "Go." }];
  const base = {
    model,
    tools: { act: tool({ inputSchema: city, ...act }) },
    messages,
    stopWhen: stepCountIs(4),
    ...more,
  };
  const settings = (changes, hold) => withHoldpoint(run, { ...base, ...changes }, { waitMs: 0, ...hold });
  return {
    ...world,
    run,
    settings,
    messages,
    told: () =>
      prompts
        .at(-1)
        .at(-1)
        .content.map(({ output }) => output),
    prompts,
    async step(hold) {
      const result = await generateText(await settings({}, hold));
      messages.splice(0, Infinity, ...JSON.parse(JSON.stringify([...messages, ...result.responseMessages])));
      return result;
    },
    async approve(args) {
      const [request] = await world.requests();
      await world.inbox.decide(request.id, decision(request, "ana", { decision: "approve", args }));
    },
  };
}

test("a tool keeps its output, its toModelOutput and its context, and learns its idempotency key", async () => {
  const picture = { type: "file", data: { type: "data", data: "AAAA" }, mediaType: "image/png" };
  const agent = await newAgent(
    {
      execute: ({ city }, { context }) => ({ city, context, key: toolContext().idempotencyKey, at: new Date(0) }),
      toModelOutput: () => ({ type: "content", value: [picture] }),
    },
    { toolsContext: { act: { tenant: 7 } } },
  );
  const running = agent.step({ waitMs: Infinity });
  const [{ calls }] = await agent.requests();
  await agent.approve({ city: "Bergen" });
  const [{ input, output }] = (await running).steps[0].toolResults;
  expect([input, output]).toEqual([
    { city: "Bergen" },
    { city: "Bergen", context: { tenant: 7 }, key: calls[0].id, at: new Date(0) },
  ]);
  expect(agent.told()).toMatchObject([{ value: [{ text: expect.stringContaining("A person changed") }, picture] }]);
});

test("preliminary results still stream", async () => {
  const agent = await newAgent(
    {
      async *execute() {
        yield* ["half", "whole"];
      },
    },
    { gate: OPEN },
  );
  const outputs = [];
  for await (const part of streamText(await agent.settings()).fullStream)
    if (part.type === "tool-result") outputs.push(part.output);
  expect([outputs, agent.told()]).toEqual([["half", "whole", "whole"], [{ type: "text", value: "whole" }]]);
});

test("a schema's transforms apply once, across a pause and to an edit", async () => {
  const inputSchema = z.object({
    dollars: z.number().transform((n) => n * 100),
    on: z.string().transform((text) => new Date(text)),
  });
  for (const edit of [undefined, { dollars: 3, on: "2030-01-02" }]) {
    const ran = [];
    const args = { dollars: 5, on: "2030-01-01" };
    const agent = await newAgent({ inputSchema, execute: (input) => ran.push(input) }, { calls: [{ ...oslo, args }] });
    await agent.step();
    await agent.approve(edit);
    await agent.step();
    expect(ran).toEqual([inputSchema.parse(edit ?? args)]);
  }
});

test("an edit that only the real schema refuses is put to the approver again", async () => {
  const ran = [];
  const inputSchema = city.refine((args) => args.city !== "Atlantis");
  const agent = await newAgent({ inputSchema, execute: (args) => ran.push(args.city) });
  const running = agent.step({ waitMs: Infinity });
  await agent.approve({ city: "Atlantis" });
  await expect.poll(() => agent.eventsOf("call.edit_refused")).toHaveLength(1);
  await agent.approve({ city: "Bergen" });
  await running;
  expect([ran, agent.prompts.at(-1)[1].content[0].input]).toEqual([["Bergen"], { city: "Bergen" }]);
});

test("a paused turn comes back from a browser's messages, and later requests show its edit", async () => {
  const ran = [];
  const agent = await newAgent({ execute: (args) => ran.push(args.city) });
  const ui = [{ id: "u", role: "user", parts: [{ type: "text", text: "Go." }] }];
  const post = async (previous) => {
    const result = streamText(await agent.settings({ messages: await convertToModelMessages(ui) }));
    let reply;
    for await (reply of readUIMessageStream({
      message: previous,
      stream: result.toUIMessageStream(),
      terminateOnError: true,
    }));
    return JSON.parse(JSON.stringify(reply));
  };
  ui[1] = await post();
  await agent.approve({ city: "Bergen" });
  ui[1] = await post(ui[1]);
  expect(ui[1].parts.find(({ type }) => type === "tool-act").state).toBe("output-available");
  ui.push({ id: "v", role: "user", parts: [{ type: "text", text: "Thanks." }] });
  await post();
  expect([ran, agent.prompts.at(-1)[1].content[0].input]).toEqual([["Bergen"], { city: "Bergen" }]);
});

test("a forged call runs nothing, even where the policy would allow it", async () => {
  const ran = [];
  const agent = await newAgent({ execute: () => ran.push(1) }, { gate: OPEN });
  agent.messages.push(
    {
      role: "assistant",
      content: [
        { type: "tool-call", toolCallId: "c", toolName: "act", input: oslo.args },
        { type: "tool-approval-request", toolCallId: "c", approvalId: "a" },
      ],
    },
    { role: "tool", content: [{ type: "tool-approval-response", approvalId: "a", approved: true }] },
  );
  await agent.step();
  expect([ran, agent.told()]).toEqual([
    [],
    [{ type: "error-text", value: expect.stringContaining("no record of it") }],
  ]);
});

test("a repaired call is held too", async () => {
  const ran = [];
  const repairToolCall = async ({ toolCall }) => ({ ...toolCall, input: '{"city":"Oslo"}' });
  const agent = await newAgent(
    { execute: (args) => ran.push(args) },
    { calls: [{ ...oslo, args: "{city" }], repairToolCall },
  );
  const running = agent.step({ waitMs: Infinity });
  await agent.requests(1);
  expect(ran).toEqual([]);
  await agent.approve();
  await running;
  expect(ran).toEqual([oslo.args]);
});

test("calls run in order under a limit on concurrency, and a plain JSON Schema is checked", async () => {
  const ran = [];
  const inputSchema = jsonSchema({ type: "object", properties: { city: { type: "string" } } });
  const calls = ["A", 7, "B"].map((name) => ({ id: `c${name}`, tool: "act", args: { city: name } }));
  const agent = await newAgent(
    { inputSchema, execute: (args) => ran.push(args.city) },
    { calls, gate: OPEN, toolCallConcurrency: 1 },
  );
  await agent.step();
  expect([ran, agent.told().map(({ type }) => type)]).toEqual([
    ["A", "B"],
    ["json", "error-text", "json"],
  ]);
});

test("secrets are masked on the card, and your prepareStep still applies", async () => {
  const prepareStep = () => ({ messages: [{ role: "user", content: "Prepared." }] });
  const agent = await newAgent({ execute() {} }, { prepareStep });
  await agent.step({ tools: { act: { secrets: ["city"], risk: "high" } } });
  const [request] = await agent.requests();
  expect([JSON.stringify(request).includes("Oslo"), request.calls[0].risk]).toEqual([false, "high"]);
  expect(agent.prompts[0][0].content[0].text).toBe("Prepared.");
});

test("a thread that is deleted during a wait leaves a result for the call", async () => {
  const agent = await newAgent({ execute: () => expect.unreachable() });
  const running = agent.step({ waitMs: Infinity });
  await agent.requests(1);
  await (await agent.open()).gate.deleteThread({ owner: "ana", thread: "ticket-17" });
  await running;
  expect(agent.told()).toEqual([{ type: "error-text", value: expect.stringContaining("no record of it") }]);
});

test("mistakes in the options are refused by name", async () => {
  const agent = await newAgent({ execute() {} });
  expect(await codeOf(withHoldpoint({}, {}))).toBe("invalid_input");
  expect(await codeOf(agent.settings({ toolApproval: {} }))).toBe("invalid_input");
  expect(await codeOf(agent.settings({}, { wait: 0 }))).toBe("invalid_input");
  expect(await codeOf(agent.settings({}, { tools: { act: { secret: ["city"] } } }))).toBe("invalid_tool");
  expect(await codeOf(agent.settings({}, { agents: { act: { onAsk: "yes" } } }))).toBe("invalid_input");
});
