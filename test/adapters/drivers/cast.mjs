// What every driver shares: the tools, whose real effect is a line in a file, and the script that stands in for a model.
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { z } from "zod";

export const PROMPT = "Please sort out order A1.";
/** A history that has only the user's messages, as a stale tab would send it. */
export const promptsOf = ({ prompts = [PROMPT] }) => prompts.map((content) => ({ role: "user", content }));
/** Each agent but the last has the next as a tool. */
export const SUB_AGENT = { main: "researcher", researcher: "clerk" };

export function toolsFor({ effectsFile, refundWaitsFor }) {
  const tool = (name, input, result) => ({
    name,
    input,
    async run(args, signal) {
      appendFileSync(effectsFile, `${JSON.stringify({ tool: name, args })}\n`);
      return result(args, signal);
    },
  });
  return [
    tool("lookup", z.object({ order: z.string() }), ({ order }) => ({ order, paid: true })),
    tool("add", z.object({ a: z.number(), b: z.number() }), ({ a, b }) => a + b),
    tool("weather", z.object({ city: z.string() }), ({ city }) => `Rain in ${city}`),
    tool("Read", z.object({ file_path: z.string() }), () => "text"),
    tool(
      "post",
      z.object({ text: z.string(), visibility: z.enum(["public", "private"]).default("public") }),
      () => "ok",
    ),
    tool("broken", z.object({}), () => Promise.reject(new Error("The printer is on fire."))),
    tool("refund", z.object({ order: z.string(), amount: z.number() }), async (_, signal) => {
      while (refundWaitsFor && !existsSync(refundWaitsFor)) await setTimeout(10, undefined, { signal });
      return "refunded";
    }),
  ];
}

/**
 * The model's next calls: the first turn of the agent's script that the conversation lacks. A conversation is a
 * list of `{ user }`, `{ call, tool, args }` and `{ result, text }`. Each one that the model is sent is kept in `seen`.
 */
export function nextCalls({ scripts, seen }, agent, conversation) {
  if (agent === "main") seen.push(conversation);
  let made = conversation.filter((item) => "call" in item).length;
  for (const turn of scripts[agent] ?? []) {
    if (made <= 0) return turn;
    made -= turn.length;
  }
  return [];
}

export const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** Changes the amount wherever saved text has it, however deeply it is quoted. */
export const tampered = (text) => text.replace(/(amount\\*": ?)500/g, "$15000");
