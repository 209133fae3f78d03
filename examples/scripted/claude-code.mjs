// Stands in for Claude Code's process, behind the real Agent SDK. It speaks the SDK's control protocol, makes the
// given calls one by one, and treats the answers as Claude Code's documentation says that it does.
import { EventEmitter } from "node:events";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";

async function makeCall({ hook, request, runTool }, { id, tool, args, agent, askRule }) {
  const about = { tool_name: tool, tool_use_id: id, agent_id: agent && `${agent}-1`, agent_type: agent };
  const answers = await hook("PreToolUse", { ...about, tool_input: args });
  const outputs = answers.map((answer) => answer.hookSpecificOutput ?? {});
  const denial = outputs.find(({ permissionDecision }) => permissionDecision === "deny");
  if (denial)
    return { text: denial.permissionDecisionReason, stop: answers.some((answer) => answer.continue === false) };

  const allowance = outputs.find(({ permissionDecision }) => permissionDecision === "allow");
  let input = allowance?.updatedInput ?? args;
  if (askRule || !allowance) {
    const permission = await request({ subtype: "can_use_tool", ...about, input });
    if (permission.behavior !== "allow") return { text: permission.message, stop: permission.interrupt };
    input = permission.updatedInput ?? input;
  }
  try {
    const output = await runTool(tool, input);
    await hook("PostToolUse", { ...about, tool_input: input, tool_response: output });
    return { text: [output, allowance?.additionalContext].filter(Boolean).join("\n") };
  } catch ({ message }) {
    await hook("PostToolUseFailure", { ...about, tool_input: input, error: message });
    return { text: message };
  }
}

/** Gives a `spawnClaudeCodeProcess`. The query's result is what the model was told, as a JSON list. */
export function scriptedClaudeCode(calls, runTool) {
  return ({ cwd = process.cwd() }) => {
    const child = Object.assign(new EventEmitter(), { stdin: new PassThrough(), stdout: new PassThrough() });
    const send = (message) => child.stdout.writable && child.stdout.write(`${JSON.stringify(message)}\n`);
    const waiting = new Map();
    let hooks = {};
    const request = (body) =>
      new Promise((resolve) => {
        const request_id = `request-${waiting.size}`;
        waiting.set(request_id, resolve);
        send({ type: "control_request", request_id, request: body });
      });
    const hook = (hook_event_name, input) => {
      const ids = (hooks[hook_event_name] ?? []).flatMap((matcher) => matcher.hookCallbackIds);
      const body = { subtype: "hook_callback", input: { hook_event_name, session_id: "session", cwd, ...input } };
      return Promise.all(ids.map((callback_id) => request({ ...body, callback_id })));
    };

    async function converse({ content }) {
      await hook("UserPromptSubmit", { prompt: content[0].text ?? content });
      const told = [];
      for (const call of calls) {
        const { text, stop } = await makeCall({ hook, request, runTool }, call);
        told.push(text);
        if (stop) break;
      }
      send({
        type: "result",
        subtype: "success",
        is_error: false,
        session_id: "session",
        result: JSON.stringify(told),
      });
    }

    function end() {
      if (child.exitCode !== null) return;
      child.exitCode = 0;
      child.stdout.end();
      child.emit("exit", 0, null);
    }
    const lines = createInterface({ input: child.stdin }).on("close", end);
    lines.on("line", (line) => {
      const { type, message, request: asked, request_id, response } = JSON.parse(line);
      if (type === "user") converse(message);
      if (type === "control_response") waiting.get(response.request_id)(response.response ?? {});
      if (type !== "control_request") return;
      hooks = asked.hooks ?? hooks;
      send({
        type: "control_response",
        response: { subtype: "success", request_id, response: { hook_on_failure_supported: true } },
      });
    });
    return Object.assign(child, { exitCode: null, killed: false, kill: end });
  };
}
