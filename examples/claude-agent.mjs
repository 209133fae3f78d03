// Run it. It waits until you answer from another terminal, with `holdpoint inbox`.
import { query } from "@anthropic-ai/claude-agent-sdk";
import { createGate } from "holdpoint";
import { withHoldpoint } from "holdpoint/claude-agent";
import { z } from "zod";
import { scriptedClaudeCode } from "./scripted/claude-code.mjs";
import { REFUND, refund } from "./scripted/refund.mjs";

// Leave these out to use the real Claude Code.
const options = {
  pathToClaudeCodeExecutable: "scripted",
  spawnClaudeCodeProcess: scriptedClaudeCode([{ ...REFUND, tool: "mcp__shop__refund" }], (_, args) => refund(args)),
};

const gate = await createGate();
const run = gate.run({ thread: "ticket-17" });
const hold = { tools: { mcp__shop__refund: { input: z.object({ order: z.string(), amount: z.number() }) } } };
for await (const message of query({ prompt: "Refund order A1.", options: withHoldpoint(run, options, hold) })) {
  if (message.type === "result") console.log(message.result);
}

await gate.close();
