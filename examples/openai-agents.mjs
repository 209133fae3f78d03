// Run it, answer with `holdpoint approve` or `holdpoint deny`, and run it again. The paused run is kept in run.json.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { Agent, tool } from "@openai/agents";
import { createGate } from "holdpoint";
import { holdpointRunner } from "holdpoint/openai-agents";
import { z } from "zod";
import { scriptedModel } from "./scripted/openai-agents-model.mjs";
import { REFUND, refund } from "./scripted/refund.mjs";

const parameters = z.object({ order: z.string(), amount: z.number() });
const agent = new Agent({
  name: "support",
  model: scriptedModel((input) => (input.length === 1 ? [REFUND] : [])),
  tools: [tool({ name: "refund", description: "Refunds an order.", parameters, execute: refund, errorFunction: null })],
});
const saved = existsSync("run.json") && readFileSync("run.json", "utf8");

const gate = await createGate();
const hold = { waitMs: 0, onPause: ({ id }) => console.log(`Waiting for: holdpoint approve ${id}`) };
const runner = holdpointRunner(gate.run({ thread: "ticket-17" }), hold);
const result = saved ? await runner.resume(agent, saved) : await runner.run(agent, "Refund order A1.");
if (result.interruptions.length > 0) writeFileSync("run.json", runner.save(result));
else console.log(result.finalOutput);

await gate.close();
