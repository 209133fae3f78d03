// A legacy MCP server with no SDK, as lenient as a careless one: it runs batches, and calls that have no id.
// In its working folder it reads tools.json on every listing, and appends all that it receives to received.jsonl.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const asked = new Map();

/** A call's arguments say how it goes. */
async function call({ arguments: args = {}, _meta }) {
  if (args.die) process.exit(3);
  for (const progress of args.progress ?? [])
    send({ method: "notifications/progress", params: { progressToken: _meta.progressToken, progress } });
  while (args.until && !existsSync(args.until)) await sleep(20);
  if (args.ask) {
    send({
      id: "q",
      method: "elicitation/create",
      params: { message: args.ask, requestedSchema: { type: "object", properties: {} } },
    });
    await new Promise((resolve) => asked.set("q", resolve));
  }
  const text = args.env ? JSON.stringify(process.env) : args.bytes ? "x".repeat(args.bytes) : "done";
  return args.reply ?? { result: { content: [{ type: "text", text }] } };
}

function list({ cursor = "0" }) {
  const tools = JSON.parse(readFileSync("tools.json", "utf8"));
  const next = Number(cursor) + 1;
  return { result: { tools: tools.slice(next - 1, next), ...(next < tools.length && { nextCursor: String(next) }) } };
}

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    result: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "scripted", version: "1" } },
  }),
  ping: () => ({ result: {} }),
  "tools/list": list,
  "tools/call": call,
  "vendor/echo": (params) => ({ result: params }),
};

async function receive(message) {
  appendFileSync("received.jsonl", `${JSON.stringify(message)}\n`);
  const { id, method, params = {} } = message;
  if (!method) return asked.get(id)?.();
  const reply = (await METHODS[method.trim().toLowerCase()]?.(params)) ?? { error: { code: -32601, message: "No." } };
  if (id !== undefined) send({ id, ...reply });
}

console.log("A banner, which is not protocol.");
createInterface({ input: process.stdin })
  .on("line", (line) => [JSON.parse(line)].flat().forEach(receive))
  .on("close", () => process.exit());
