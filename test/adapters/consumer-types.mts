// Checked, never run: what a TypeScript user writes, against the built declarations.
import { query } from "@anthropic-ai/claude-agent-sdk";
import type Anthropic from "@anthropic-ai/sdk";
import { Agent } from "@openai/agents";
import { generateText, streamText, ToolLoopAgent, tool } from "ai";
import * as six from "ai-6";
import type { Gate } from "holdpoint";
import { toolContext, withHoldpoint } from "holdpoint/ai-sdk";
import * as claude from "holdpoint/claude-agent";
import { holdpointMiddleware } from "holdpoint/langchain";
import { answerAnthropic, answerOpenAI } from "holdpoint/messages";
import { holdpointRunner } from "holdpoint/openai-agents";
import { createAgent } from "langchain";
import type OpenAI from "openai";
import { z } from "zod";

declare const gate: Gate;
declare function is<Type>(value: Type): void;
const run = gate.run();
const model = "provider/model";
const inputSchema = z.object({ amount: z.number() });

const tools = {
  refund: tool({ inputSchema, execute: ({ amount }) => ({ amount, key: toolContext()?.idempotencyKey }) }),
};
const precondition = ({ amount }: { amount: number }) => amount > 0;
const settings = await withHoldpoint(
  run,
  { model, tools, prompt: "Go." },
  { tools: { refund: { risk: "high", precondition } } },
);
is<number | undefined>((await generateText(settings)).staticToolResults[0]?.output.amount);
streamText({ ...settings, onStepFinish: (step) => is<string>(step.text) });
streamText(await withHoldpoint(run, { model, tools, messages: [{ role: "user", content: "Go." }] }));
streamText(
  await withHoldpoint(run, {
    model,
    tools,
    prompt: "Go.",
    toolChoice: "required",
    onStepFinish: (step) => is<number | undefined>(step.staticToolResults[0]?.output.amount),
    onError: ({ error }) => is<unknown>(error),
  }),
);
const stepped = await generateText(
  await withHoldpoint(run, {
    model,
    tools,
    prompt: "Go.",
    prepareStep: ({ stepNumber }) => (stepNumber > 1 ? { activeTools: [] } : undefined),
  }),
);
is<number | undefined>(stepped.staticToolResults[0]?.output.amount);
new ToolLoopAgent({ model, tools, prepareCall: (call) => withHoldpoint(run, call) });
// @ts-expect-error: no such effect
withHoldpoint(run, settings, { tools: { refund: { effect: "harmless" } } });

const sixTools = { refund: six.tool({ inputSchema, execute: ({ amount }) => amount }) };
six.generateText(await withHoldpoint(run, { model, tools: sixTools, prompt: "Go." }));
const sixSettings = await withHoldpoint(run, { model, tools: sixTools, prompt: "Go." });
six.streamText({ ...sixSettings, onStepFinish: (step) => is<number | undefined>(step.staticToolResults[0]?.output) });
new six.ToolLoopAgent({ model, tools: sixTools, prepareCall: (call) => withHoldpoint(run, call) });

const runner = holdpointRunner(run, { agents: { researcher: { mode: "plan", onAsk: "deny" } } });
const agent = new Agent({ name: "support", outputType: inputSchema });
const result = await runner.run(agent, "Go.");
is<number | undefined>(result.finalOutput?.amount);
(await runner.resume(agent, runner.save(result), { stream: true })).toTextStream();

createAgent({
  model,
  middleware: [holdpointMiddleware(({ configurable }) => gate.run({ thread: configurable?.thread_id }))],
});

query({ prompt: "Go.", options: claude.withHoldpoint(run, { maxTurns: 5 }, { waitMs: 0 }) });

declare const completions: OpenAI.ChatCompletionMessageParam[];
is<OpenAI.ChatCompletionMessageParam[]>((await answerOpenAI(run, completions)).messages);
declare const messages: Anthropic.MessageParam[];
is<Anthropic.MessageParam[]>((await answerAnthropic(run, messages)).messages);
