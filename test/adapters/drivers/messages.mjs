// A loop of one's own, in either provider's format.
import { answerAnthropic, answerOpenAI } from "holdpoint/messages";
import { z } from "zod";
import { asText, nextCalls, promptsOf, SUB_AGENT, tampered } from "./cast.mjs";

const FORMATS = {
  openai: {
    answer: answerOpenAI,
    assistant: (calls) => ({
      role: "assistant",
      content: null,
      tool_calls: calls.map(({ id, tool, args }) => ({
        id,
        type: "function",
        function: { name: tool, arguments: asText(args) },
      })),
    }),
    read({ role, content, tool_calls = [], tool_call_id }) {
      if (role !== "assistant") return [role === "user" ? { user: content } : { result: tool_call_id, text: content }];
      return tool_calls.map(({ id, function: { name, arguments: args } }) => ({
        call: id,
        tool: name,
        args: JSON.parse(args),
      }));
    },
  },
  anthropic: {
    answer: answerAnthropic,
    assistant: (calls) => ({
      role: "assistant",
      content: calls.map(({ id, tool, args }) => ({ type: "tool_use", id, name: tool, input: args })),
    }),
    read({ role, content }) {
      if (typeof content === "string") return role === "user" ? [{ user: content }] : [];
      return content.map(({ type, id, name, input, tool_use_id, content: text }) =>
        type === "tool_use" ? { call: id, tool: name, args: input } : { result: tool_use_id, text },
      );
    },
  },
};

async function loop(job, agent, run, given, options) {
  const { answer, assistant, read } = FORMATS[job.variant];
  for (let messages = given; ; ) {
    const answered = await answer(run, messages, options);
    const transcript = answered.messages.flatMap(read);
    const outcome = { saved: JSON.stringify(answered.messages), transcript };
    if (answered.status === "pending") return { ...outcome, paused: true };
    options.signal.throwIfAborted();
    const calls = nextCalls(job, agent, transcript);
    if (calls.length === 0) return { ...outcome, paused: false };
    messages = [...answered.messages, assistant(calls)];
  }
}

export function gateTools(job) {
  const delegating = Object.values(SUB_AGENT).map((name) => ({
    name,
    effect: "read",
    input: z.object({ input: z.string() }),
    async run({ input }, { signal }) {
      const parent = name === "clerk" ? job.runs.researcher : job.runs.main;
      job.runs[name] = parent.child({ agent: name, ...job.hold.agents?.[name] });
      await loop(job, name, job.runs[name], [{ role: "user", content: input }], { signal });
      return "Done.";
    },
  }));
  const plain = job.tools.map(({ name, input, run }) => ({
    name,
    input,
    effect: name === "lookup" ? "read" : undefined,
    run: (args, { signal }) => run(args, signal),
  }));
  return [...plain, ...delegating];
}

export function held(job, run, { waitMs, key }) {
  job.runs = { main: run };
  const messages = job.saved ? JSON.parse(job.tamper ? tampered(job.saved) : job.saved) : promptsOf(job);
  if (job.say) messages.push({ role: "user", content: job.say });
  return loop(job, "main", run, messages, { waitMs, key, signal: job.signal });
}
