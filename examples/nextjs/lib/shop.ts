// What the app would have without approvals: its sign-in, its tools and its model.
import { appendFile } from "node:fs/promises";
import { generateId, type LanguageModel, simulateReadableStream, tool } from "ai";
import { z } from "zod";

/** A stand-in, which believes the cookie. */
export function signedIn(request: Request) {
  const name = /\buser=(\w+)/.exec(request.headers.get("cookie") ?? "")?.[1];
  // Without the prefix, a customer who called herself "finance" would be the approver that the policy names.
  return name ? { name: `user:${name}`, groups: name === "fay" ? ["finance"] : [] } : undefined;
}

const payment = (kind: string) =>
  tool({
    description: `Gives the customer a ${kind}. Use it sparingly.`,
    inputSchema: z.object({ order: z.string(), amount: z.number().positive() }),
    async execute({ order, amount }) {
      await appendFile(process.env.PAYMENTS ?? "payments.log", `${kind} ${order} ${amount}\n`);
      return { paid: amount };
    },
  });

export const tools = { credit: payment("credit"), refund: payment("refund") };

type Model = Extract<LanguageModel, { specificationVersion: "v4" }>;
type Prompt = Parameters<Model["doStream"]>[0]["prompt"];

/** Like a real model, it makes the last payment that was asked for unless it can see that it has made that call. */
function reply(prompt: Prompt) {
  const parts = prompt.flatMap(({ role, content }) =>
    role === "system" ? [] : content.map((part) => ({ role, part })),
  );
  const orders = parts.map(({ role, part }) =>
    role === "user" && part.type === "text" ? /(credit|refund) (\d+)(?: on (\w+))?/i.exec(part.text) : null,
  );
  const at = orders.findLastIndex(Boolean);
  const [, kind, amount, order = "A1"] = orders[at] ?? [];
  if (!kind) return { text: "Try “Credit 500” or “Refund 5000”." };
  const result = parts.slice(at).findLast(({ part }) => part.type === "tool-result")?.part;
  if (!result) return { toolName: kind.toLowerCase(), input: JSON.stringify({ order, amount: Number(amount) }) };
  const told = JSON.stringify(result);
  const paid = /paid\W+(\d+)/.exec(told)?.[1];
  if (paid) return { text: `I have paid $${paid}.` };
  return { text: /has not run yet/.test(told) ? "It is with our staff." : "Nothing was paid." };
}

export const model: Model = {
  specificationVersion: "v4",
  provider: "example",
  modelId: "scripted",
  supportedUrls: {},
  doGenerate: () => Promise.reject(new Error("This model only streams.")),
  async doStream({ prompt }) {
    const [{ text, toolName, input }, id] = [reply(prompt), generateId()];
    const said = [
      { type: "text-start", id },
      { type: "text-delta", id, delta: text },
      { type: "text-end", id },
    ];
    const finishReason = { unified: text ? "stop" : "tool-calls" };
    const finish = { type: "finish", finishReason, usage: { inputTokens: {}, outputTokens: {} } };
    const chunks = [...(text ? said : [{ type: "tool-call", toolCallId: id, toolName, input }]), finish];
    return { stream: simulateReadableStream({ chunks: chunks as never[] }) };
  },
};
