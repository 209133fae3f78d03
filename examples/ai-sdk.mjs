// Run it, answer with `holdpoint approve` or `holdpoint deny`, and run it again. The conversation is kept in chat.json.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { generateText, stepCountIs, tool } from "ai";
import { createGate } from "holdpoint";
import { withHoldpoint } from "holdpoint/ai-sdk";
import { z } from "zod";
import { scriptedModel } from "./scripted/ai-sdk-model.mjs";
import { REFUND, refund } from "./scripted/refund.mjs";

const model = scriptedModel((prompt) => (prompt.length === 1 ? [REFUND] : []));
const tools = { refund: tool({ inputSchema: z.object({ order: z.string(), amount: z.number() }), execute: refund }) };
const messages = existsSync("chat.json")
  ? JSON.parse(readFileSync("chat.json", "utf8"))
  : [{ role: "user", content: "Refund order A1." }];

const gate = await createGate();
const run = gate.run({ thread: "ticket-17" });
const hold = { waitMs: 0, onPause: ({ id }) => console.log(`Waiting for: holdpoint approve ${id}`) };
const result = await generateText(await withHoldpoint(run, { model, tools, messages, stopWhen: stepCountIs(5) }, hold));
messages.push(...(result.responseMessages ?? result.response.messages)); // version 7, or 6

writeFileSync("chat.json", JSON.stringify(messages));
console.log(result.text);
await gate.close();
