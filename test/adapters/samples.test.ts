// The manual's samples for the adapters are parts of programs. Each runs here as it stands, with the rest supplied.
import { query } from "@anthropic-ai/claude-agent-sdk";
import { Command, MemorySaver } from "@langchain/langgraph";
import * as openai from "@openai/agents";
import * as ai from "ai";
import * as langchain from "langchain";
import { expect, test } from "vitest";
import { z } from "zod";
import { scriptedModel as aiModel } from "../../examples/scripted/ai-sdk-model.mjs";
import { scriptedClaudeCode } from "../../examples/scripted/claude-code.mjs";
import { scriptedModel as langchainModel } from "../../examples/scripted/langchain-model.mjs";
import { scriptedModel as openaiModel } from "../../examples/scripted/openai-agents-model.mjs";
import { REFUND } from "../../examples/scripted/refund.mjs";
import * as aiAdapter from "../../src/adapters/ai-sdk/index.js";
import * as claudeAdapter from "../../src/adapters/claude-agent/index.js";
import * as langchainAdapter from "../../src/adapters/langchain/index.js";
import * as messagesAdapter from "../../src/adapters/messages/index.js";
import * as openaiAdapter from "../../src/adapters/openai-agents/index.js";
import { samplesIn } from "../support/manual.js";
import { newWorld } from "../support/world.js";

const SAMPLES = samplesIn("js").filter(({ place }) => /^docs\/(adapters|chat)\.md/.test(place));
const IMPORT = /^import (\{.*\}) from "(.*)";$/gm;
const ADAPTERS = {
  "holdpoint/ai-sdk": aiAdapter,
  "holdpoint/claude-agent": claudeAdapter,
  "holdpoint/langchain": langchainAdapter,
  "holdpoint/messages": messagesAdapter,
  "holdpoint/openai-agents": openaiAdapter,
};
const AsyncFunction = (async () => {}).constructor;
const schema = z.object({ order: z.string(), amount: z.number() });
const onlyAtFirst = (history) => (history.length === 1 ? [REFUND] : []);
const asked = () => [{ role: "user", content: "Refund order A1." }];

/** Runs a sample in which these names are defined, and gives the value of the expression `then`. */
function runSample(code, names, then = "") {
  const body = code.replace(IMPORT, 'const $1 = ADAPTERS["$2"];').replace(/^export /gm, "");
  return new AsyncFunction("ADAPTERS", ...Object.keys(names), `${body}\nreturn ${then};`)(
    ADAPTERS,
    ...Object.values(names),
  );
}

async function newShop() {
  const world = await newWorld();
  const paid = [];
  const refund = ({ amount }) => paid.push(amount) && "Refunded.";
  const { gate, run } = await world.open({ tools: [{ name: "refund", input: schema, run: refund }] });
  const approve = async () => {
    const [{ id }] = await world.requests();
    expect(paid).toEqual([]);
    await world.inbox.approve(id, { by: "ana", args: { order: "A1", amount: 50 } });
  };
  const tools = { refund: ai.tool({ inputSchema: schema, execute: refund }) };
  const aiSdk = { ...ai, gate, model: aiModel(onlyAtFirst), tools };
  return { gate, run, cwd: world.cwd, paid, refund, approve, aiSdk, hold: { waitMs: 0 } };
}

/** By a word that only that sample has. Each has a refund held, approved for 50, and run. */
const STORIES = {
  async generateText(code, { aiSdk, hold, approve, paid }) {
    const names = { ...aiSdk, hold, messages: asked() };
    await runSample(code, names);
    await approve();
    expect(await runSample(code, names, "result.text")).toBe("Done.");
    expect(paid.splice(0)).toEqual([50]);

    // The agent of the last line, in a conversation of its own. The lines above it get a model that calls nothing.
    const agents = [];
    function ToolLoopAgent(settings) {
      agents.push(new ai.ToolLoopAgent({ ...settings, model: aiSdk.model }));
    }
    const gate = { run: () => aiSdk.gate.run({ thread: "another" }) };
    await runSample(code, { ...aiSdk, gate, ToolLoopAgent, model: aiModel(() => []), hold: {}, messages: asked() });
    await Promise.all([agents[0].generate({ messages: asked() }), approve()]);
  },

  async holdpointRunner(code, { gate, hold, refund, approve }) {
    const tools = [openai.tool({ name: "refund", description: "Refunds.", parameters: schema, execute: refund })];
    const agent = new openai.Agent({ name: "support", model: openaiModel(onlyAtFirst), tools });
    const writeFileSync = (_, saved) => Object.assign(names, { saved });
    const names = { gate, hold, agent, saved: undefined, writeFileSync };
    await runSample(code, names);
    await approve();
    expect(await runSample(code, names, "result.finalOutput")).toBe("Done.");
  },

  async holdpointMiddleware(code, { gate, hold, refund, approve }) {
    const names = {
      gate,
      // The sample resumes straight after the pause.
      hold: { ...hold, onPause: approve },
      createAgent: langchain.createAgent,
      Command,
      model: langchainModel(onlyAtFirst),
      tools: [langchain.tool(refund, { name: "refund", description: "Refunds.", schema })],
      checkpointer: new MemorySaver(),
      messages: asked(),
    };
    expect(await runSample(code, names, "__interrupt__")).toHaveLength(1);
  },

  async "claude-agent"(code, { gate, cwd, refund }) {
    const calls = [{ ...REFUND, tool: "mcp__shop__refund", args: { order: "A1", amount: 50 } }];
    const spawnClaudeCodeProcess = scriptedClaudeCode(calls, (_, args) => refund(args));
    const options = { cwd, pathToClaudeCodeExecutable: "scripted", spawnClaudeCodeProcess };
    const logged = [];
    const console = { log: (message) => logged.push(message) };
    const running = runSample(code, { gate, cwd, query, prompt: "Refund order A1.", options, console });
    await expect.poll(() => gate.inbox.list()).toHaveLength(1);
    await gate.inbox.approve((await gate.inbox.list())[0].id, { by: "ana" });
    await running;
    expect(logged.at(-1)).toMatchObject({ type: "result", result: expect.stringContaining("Refunded.") });
  },

  async answerOpenAI(code, { run, approve }) {
    const call = { id: "c", type: "function", function: { name: "refund", arguments: JSON.stringify(REFUND.args) } };
    const askModel = ({ length }) => ({
      role: "assistant",
      ...(length === 1 ? { tool_calls: [call] } : { content: "Done." }),
    });
    const { status, messages } = await runSample(code, { run, askModel, saved: asked() }, "turn");
    expect(status).toBe("pending");
    await approve();
    expect(await runSample(code, { run, askModel, saved: messages }, "turn.messages.at(-1).content")).toBe("Done.");
  },

  async streamText(code, { aiSdk, approve }) {
    const POST = await runSample(code, { ...aiSdk, signedIn: () => ({ name: "ana" }) }, "POST");
    const messages = [{ id: "m1", role: "user", parts: [{ type: "text", text: "Refund order A1." }] }];
    const post = async () => (await POST(jsonRequest({ id: "chat", messages }))).text();
    expect(await post()).toContain("tool-approval-request");
    await approve();
    expect(await post()).toContain("Done.");
  },

  async approvalsRoute(code, { aiSdk: { gate, model, tools }, hold }) {
    const POST = await runSample(code, { gate, signedIn: () => ({ name: "ana" }) }, "POST");
    const post = async (body) => (await POST(jsonRequest({ thread: "chat", ...body }))).json();
    const messages = asked();
    const turn = async () =>
      ai.generateText(
        await aiAdapter.withHoldpoint(gate.run({ owner: "ana", thread: "chat" }), { model, tools, messages }, hold),
      );
    messages.push(...(await turn()).responseMessages);
    const [{ id, fingerprint, calls }] = (await post({ action: "list" })).requests;
    const answers = [{ call: calls[0].id, decision: "approve", args: { order: "A1", amount: 50 } }];
    expect(await post({ action: "decide", request: id, fingerprint, answers })).not.toHaveProperty("error");
    await turn();
  },

  async runApproved(code, { aiSdk, approve }) {
    const { gate, model, tools } = aiSdk;
    const place = { owner: "ana", thread: "chat" };
    const settings = { model, tools, messages: asked() };
    await ai.generateText(await aiAdapter.withHoldpoint(gate.run(place), settings, { background: ["refund"] }));
    await approve();
    await runSample(code, { gate, tools, ...place });
  },
};

function jsonRequest(body) {
  const headers = { "content-type": "application/json" };
  return new Request("http://localhost/api", { method: "POST", headers, body: JSON.stringify(body) });
}

test.each(SAMPLES)("$place holds a refund, and runs it once as approved", async ({ code }) => {
  const stories = Object.keys(STORIES).filter((word) => code.includes(word));
  expect(stories).toHaveLength(1);
  const shop = await newShop();
  await STORIES[stories[0]](code, shop);
  expect(shop.paid).toEqual([50]);
});

test("every story has its sample", () => expect(SAMPLES).toHaveLength(Object.keys(STORIES).length));
