// Run it, answer with `holdpoint approve` or `holdpoint deny`, and run it again. The conversation is kept in chat.json.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createGate, defineTool } from "holdpoint";
import { answerOpenAI } from "holdpoint/messages";
import { z } from "zod";
import { REFUND, refund } from "./scripted/refund.mjs";

/** Stands in for `(await openai.chat.completions.create({ model, tools, messages })).choices[0].message`. */
async function askModel(messages) {
  if (messages.length > 1) return { role: "assistant", content: "Done." };
  const call = { name: REFUND.tool, arguments: JSON.stringify(REFUND.args) };
  return { role: "assistant", content: null, tool_calls: [{ id: REFUND.id, type: "function", function: call }] };
}

const tools = [defineTool({ name: "refund", input: z.object({ order: z.string(), amount: z.number() }), run: refund })];
const saved = existsSync("chat.json")
  ? JSON.parse(readFileSync("chat.json", "utf8"))
  : [{ role: "user", content: "Refund order A1." }];

const gate = await createGate({ tools });
const run = gate.run({ thread: "ticket-17" });
let turn = await answerOpenAI(run, saved, { waitMs: 0 });
while (turn.status === "done" && turn.messages.at(-1).role !== "assistant") {
  turn = await answerOpenAI(run, [...turn.messages, await askModel(turn.messages)], { waitMs: 0 });
}

writeFileSync("chat.json", JSON.stringify(turn.messages));
console.log(
  turn.status === "pending" ? `Waiting for: holdpoint approve ${turn.request.id}` : turn.messages.at(-1).content,
);
await gate.close();
