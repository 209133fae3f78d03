// A scripted model on loopback, which speaks the wire format of each host's provider.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const LAST_WORDS = "All done.";
const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
const unnamed = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

function anthropic(calls) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const blocks = calls.map(({ id, name, args }) => [
    { type: "tool_use", id, name, input: {} },
    { type: "input_json_delta", partial_json: JSON.stringify(args) },
  ]);
  const words = [
    { type: "text", text: "" },
    { type: "text_delta", text: LAST_WORDS },
  ];
  const message = { id: `msg_${calls[0]?.id}`, type: "message", role: "assistant", model: "m", content: [], usage };
  return named([
    { type: "message_start", message },
    ...(calls.length > 0 ? blocks : [words]).flatMap(([content_block, delta], index) => [
      { type: "content_block_start", index, content_block },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ]);
}

function responses(calls) {
  const items = calls.map(({ id: call_id, args, ...name }) =>
    typeof args === "string"
      ? { type: "custom_tool_call", call_id, ...name, input: args }
      : { type: "function_call", call_id, ...name, arguments: JSON.stringify(args) },
  );
  const words = { type: "message", role: "assistant", content: [{ type: "output_text", text: LAST_WORDS }] };
  return named([
    { type: "response.created", response: { id: "r" } },
    ...(calls.length > 0 ? items : [words]).map((item) => ({ type: "response.output_item.done", item })),
    { type: "response.completed", response: { id: "r" } },
  ]);
}

function gemini(calls) {
  const parts = calls.map(({ id, name, args }) => ({ functionCall: { id, name, args } }));
  const content = { role: "model", parts: calls.length > 0 ? parts : [{ text: LAST_WORDS }] };
  return unnamed([{ candidates: [{ content, finishReason: "STOP" }] }]);
}

function chat(calls) {
  const tool_calls = calls.map(({ id, name, args }, index) => ({
    index,
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  }));
  const delta = { role: "assistant", ...(calls.length > 0 ? { tool_calls } : { content: LAST_WORDS }) };
  const end = { index: 0, delta: {}, finish_reason: calls.length > 0 ? "tool_calls" : "stop" };
  return `${unnamed([{ choices: [{ index: 0, delta }] }, { choices: [end] }])}data: [DONE]\n\n`;
}

/** For each: its path, its reply, and the turns of a request that follow the model's last calls. */
const WIRES = [
  [/\/messages(\?|$)/, anthropic, ({ messages }) => after(messages, ({ role }) => role === "assistant")],
  [/\/responses$/, responses, ({ input }) => after(input, ({ type }) => /_call$/.test(type))],
  [/:streamGenerateContent/, gemini, ({ contents }) => after(contents, ({ role }) => role === "model")],
  [/\/chat\/completions$/, chat, ({ messages }) => after(messages, ({ role }) => role === "assistant")],
] as const;

function after(turns, isModels) {
  return turns.slice(turns.findLastIndex(isModels) + 1);
}

function textIn(value) {
  return typeof value === "object" && value ? Object.values(value).map(textIn).join("\n") : String(value);
}

/** A request without tools, or for a fixed format, is one of the host's own, such as for a title. */
function offersTools({ tools, input, text }) {
  if (text?.format) return false;
  return tools?.length > 0 || (Array.isArray(input) && input.some((item) => item.tools?.length > 0));
}

/**
 * Each step of the script is a call, a list of calls, or a function that gives one when its turn comes.
 * `heard[n]` is what the host sent back after step n.
 */
export async function startModel() {
  const model = { url: "", script: [], heard: [], requests: [] };
  let ids = 0;
  const server = createServer(async (request, response) => {
    const [, reply, newTurns] = WIRES.find(([path]) => path.test(request.url)) ?? [];
    if (!reply) return response.writeHead(404).end("{}");
    const body: object = await json(request);
    let step = [];
    if (offersTools(body)) {
      if (model.requests.push(body) > 1) model.heard.push(textIn(newTurns(body)));
      step = model.script.shift() ?? [];
    }
    const calls = [typeof step === "function" ? await step() : step].flat();
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(reply(calls.map((call) => ({ id: `call_${++ids}`, ...call }))));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  model.url = `http://127.0.0.1:${server.address().port}`;
  return model;
}
