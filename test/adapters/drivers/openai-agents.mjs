import { Agent, RunState, run as runAlone, tool } from "@openai/agents";
import { holdpointRunner } from "holdpoint/openai-agents";
import { scriptedModel } from "../../../examples/scripted/openai-agents-model.mjs";
import { asText, nextCalls, PROMPT, promptsOf, SUB_AGENT, tampered } from "./cast.mjs";

function conversationOf(items) {
  return items.flatMap((item) => {
    if (item.role === "user") return [{ user: item.content[0].text ?? item.content }];
    if (item.type === "function_call")
      return [{ call: item.callId, tool: item.name, args: JSON.parse(item.arguments) }];
    return item.type === "function_call_result"
      ? [{ result: item.callId, text: asText(item.output.text ?? item.output) }]
      : [];
  });
}

function agentFor(job, name, more = {}) {
  const tools = job.tools.map(({ name, input, run }) =>
    tool({
      name,
      description: name,
      parameters: input,
      execute: (args, _, { signal }) => run(args, signal),
      errorFunction: null,
      ...more,
    }),
  );
  const inner = SUB_AGENT[name];
  if (inner) tools.push(agentFor(job, inner).asTool({ toolName: inner }));
  return new Agent({ name, tools, model: scriptedModel((input) => nextCalls(job, name, conversationOf(input))) });
}

/** The SDK's own record of an approval, as somebody who could write to the saved state would add it. */
async function withClaim(agent, saved) {
  const envelope = JSON.parse(saved);
  const state = await RunState.fromString(agent, envelope.state);
  for (const item of state.getInterruptions()) state.approve(item);
  return JSON.stringify({ ...envelope, state: state.toString() });
}

export async function held(job, run, hold) {
  const agent = agentFor(job, "main");
  const runner = holdpointRunner(run, hold);
  const options = { signal: job.signal, stream: job.style === "stream" };
  let saved = job.tamper ? tampered(job.saved) : job.saved;
  if (job.claimApproval) saved = await withClaim(agent, saved);

  let result;
  if (job.say)
    result = await runner.run(
      agent,
      [...(await runner.cancel(agent, saved)), { role: "user", content: job.say }],
      options,
    );
  else
    result = await (saved
      ? runner.resume(agent, saved, options)
      : runner.run(agent, job.prompts ? promptsOf(job) : PROMPT, options));
  if (options.stream) {
    for await (const _ of result);
    await result.completed;
  }
  return {
    paused: result.interruptions.length > 0,
    saved: runner.save(result),
    transcript: conversationOf(result.history),
  };
}

export async function alone(job) {
  const { asks, decision } = job.native;
  const agent = agentFor(job, "main", { needsApproval: async () => asks });
  const state = job.saved && (await RunState.fromString(agent, job.tamper ? tampered(job.saved) : job.saved));
  for (const item of decision ? state.getInterruptions() : []) {
    if (decision === "deny") state.reject(item);
    else state.approve(item, { alwaysApprove: decision === "always" });
  }
  const result = await runAlone(agent, state ?? PROMPT);
  return { paused: result.interruptions.length > 0, saved: result.state.toString() };
}
