import { generateText, stepCountIs, streamText, ToolLoopAgent, tool } from "ai";
import { withHoldpoint } from "holdpoint/ai-sdk";
import { z } from "zod";
import { scriptedModel } from "../../../examples/scripted/ai-sdk-model.mjs";
import { asText, nextCalls, promptsOf, SUB_AGENT, tampered } from "./cast.mjs";

function conversationOf(messages) {
  return messages.flatMap(({ role, content }) => {
    if (role === "user") return [{ user: content[0].text ?? content }];
    return [content].flat().flatMap(({ type, toolCallId, toolName, input, output }) => {
      if (type === "tool-call") return [{ call: toolCallId, tool: toolName, args: input }];
      return type === "tool-result" ? [{ result: toolCallId, text: asText(output.value ?? output) }] : [];
    });
  });
}

function settingsFor(job, agent, more = () => ({})) {
  const tools = job.tools.map(({ name, input, run }) => [
    name,
    tool({ inputSchema: input, execute: (args, { abortSignal }) => run(args, abortSignal), ...more(name) }),
  ]);
  const model = scriptedModel((prompt) => nextCalls(job, agent, conversationOf(prompt)));
  return { model, tools: Object.fromEntries(tools), stopWhen: stepCountIs(10) };
}

function heldSettings(job, agent, run) {
  const settings = settingsFor(job, agent);
  const inner = SUB_AGENT[agent];
  const execute = async ({ input }, { abortSignal }) => {
    const given = { ...heldSettings(job, inner, run), prompt: input, abortSignal };
    return (await generateText(await withHoldpoint(run, given))).text;
  };
  if (inner) settings.tools[inner] = tool({ inputSchema: z.object({ input: z.string() }), execute });
  return settings;
}

const approvalsAsked = (messages) =>
  messages.findLast(({ role }) => role === "assistant").content.filter(({ type }) => type === "tool-approval-request");

function messagesFor(job, approved) {
  if (!job.saved) return promptsOf(job);
  const messages = JSON.parse(job.tamper ? tampered(job.saved) : job.saved);
  if (approved !== undefined) {
    const content = approvalsAsked(messages).map(({ approvalId }) => ({
      type: "tool-approval-response",
      approvalId,
      approved,
    }));
    messages.push({ role: "tool", content });
  }
  return job.say ? [...messages, { role: "user", content: job.say }] : messages;
}

async function outcome(result, messages, streamed) {
  if (streamed) for await (const part of result.fullStream) if (part.type === "error") throw part.error;
  messages.push(...((await result.responseMessages) ?? (await result.response).messages));
  const transcript = conversationOf(messages);
  return { paused: (await result.text) === "", saved: JSON.stringify(messages), transcript };
}

export async function held(job, run, hold) {
  const messages = messagesFor(job, job.claimApproval);
  const settings = heldSettings(job, "main", run);
  const call = { messages, abortSignal: job.signal };
  const streamed = job.style?.includes("stream");
  if (job.style?.startsWith("agent")) {
    const agent = new ToolLoopAgent({ ...settings, prepareCall: (each) => withHoldpoint(run, each, hold) });
    return outcome(await agent[streamed ? "stream" : "generate"](call), messages, streamed);
  }
  const given = await withHoldpoint(run, { ...settings, ...call, onError() {} }, hold);
  return outcome(await (streamed ? streamText : generateText)(given), messages, streamed);
}

export async function alone(job) {
  const { asks, decision } = job.native;
  const messages = messagesFor(job, decision && decision !== "deny");
  const settings = settingsFor(job, "main", () => ({ needsApproval: () => asks }));
  return outcome(await generateText({ ...settings, messages }), messages);
}
