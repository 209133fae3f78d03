import { deepStrictEqual } from "node:assert";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { deserialize, serialize } from "node:v8";
import { Command, MemorySaver } from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { holdpointMiddleware } from "holdpoint/langchain";
import { AIMessage, createAgent, humanInTheLoopMiddleware, tool } from "langchain";
import { z } from "zod";
import { scriptedModel } from "../../../examples/scripted/langchain-model.mjs";
import { nextCalls, promptsOf, SUB_AGENT, tampered } from "./cast.mjs";

function conversationOf(messages) {
  return messages.flatMap((message) => {
    if (message.type === "human") return [{ user: message.text }];
    if (message.type === "tool") return [{ result: message.tool_call_id, text: message.text }];
    const calls = (message.tool_calls ?? []).map(({ id, name, args }) => ({ call: id, tool: name, args }));
    // Some providers are sent the blocks, and not `tool_calls`.
    const blocks =
      message.content.length > 0 && calls.length > 0
        ? message.content.map(({ id, name, input }) => ({ call: id, tool: name, args: input }))
        : [];
    if (message.content.length > 0) deepStrictEqual(blocks, calls);
    return calls;
  });
}

/** Where there is no PostgreSQL: LangGraph's own memory checkpointer, kept in a file. */
function fileSaver(file) {
  const saver = Object.assign(new MemorySaver(), existsSync(file) && deserialize(readFileSync(file)));
  for (const name of ["put", "putWrites"]) {
    saver[name] = async (...given) => {
      const result = await MemorySaver.prototype[name].apply(saver, given);
      writeFileSync(`${file}.${process.pid}`, serialize({ storage: saver.storage, writes: saver.writes }));
      renameSync(`${file}.${process.pid}`, file);
      return result;
    };
  }
  return saver;
}

let postgres;
async function checkpointerFor(job) {
  if (!job.postgres) return fileSaver(`${job.effectsFile}.checkpoints`);
  if (!postgres) {
    postgres = PostgresSaver.fromConnString(job.postgres, { schema: "langchain_checkpoints" });
    await postgres.setup();
  }
  return postgres;
}

function agentFor(job, name, middleware, more) {
  const tools = job.tools.map(({ name, input, run }) =>
    tool((args, { signal }) => run(args, signal), { name, description: name, schema: input }),
  );
  const inner = SUB_AGENT[name];
  const delegate = async ({ input }) =>
    (await agentFor(job, inner, middleware).invoke({ messages: [{ role: "user", content: input }] })).messages.at(-1)
      .text;
  if (inner) tools.push(tool(delegate, { name: inner, description: inner, schema: z.object({ input: z.string() }) }));
  const model = scriptedModel((messages) => nextCalls(job, name, conversationOf(messages)));
  return createAgent({ model, tools, middleware: [middleware], ...more });
}

async function tamperWith(checkpointer, config) {
  const { checkpoint, metadata, parentConfig } = await checkpointer.getTuple(config);
  const { messages } = checkpoint.channel_values;
  const { id, content, tool_calls, response_metadata } = messages.pop();
  messages.push(new AIMessage(JSON.parse(tampered(JSON.stringify({ id, content, tool_calls, response_metadata })))));
  const version = checkpointer.getNextVersion(checkpoint.channel_versions.messages);
  checkpoint.channel_versions.messages = version;
  await checkpointer.put(parentConfig, checkpoint, metadata, { messages: version });
}

async function invoke(job, middleware, resume) {
  const checkpointer = await checkpointerFor(job);
  const agent = agentFor(job, "main", middleware, { checkpointer, version: job.style === "v1" ? "v1" : undefined });
  const config = {
    configurable: { thread_id: job.conversation },
    durability: "sync",
    signal: job.signal,
    recursionLimit: 60,
  };
  if (job.tamper) await tamperWith(checkpointer, config);
  const said = { messages: job.say ? [{ role: "user", content: job.say }] : promptsOf(job) };
  const input = job.saved && !job.say ? resume && new Command({ resume }) : said;
  const result = await agent.invoke(input, config);
  return {
    paused: result.__interrupt__ !== undefined,
    saved: "in the checkpointer",
    transcript: conversationOf(result.messages),
  };
}

export function held(job, run, hold) {
  return invoke(job, holdpointMiddleware(run, hold), job.claimApproval ? { decisions: [{ type: "approve" }] } : true);
}

export function alone(job) {
  const { asks, decision } = job.native;
  const review = { allowedDecisions: ["approve", "reject"], when: () => asks };
  const interruptOn = Object.fromEntries(job.tools.map(({ name }) => [name, review]));
  const decisions = job.scripts.main[0].map(() => ({ type: decision === "deny" ? "reject" : "approve" }));
  return invoke(job, humanInTheLoopMiddleware({ interruptOn }), decision ? { decisions } : null);
}
