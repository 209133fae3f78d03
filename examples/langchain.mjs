// Run it. It waits until you answer from another terminal, with `holdpoint inbox`.
import { createGate } from "holdpoint";
import { holdpointMiddleware } from "holdpoint/langchain";
import { createAgent, tool } from "langchain";
import { z } from "zod";
import { scriptedModel } from "./scripted/langchain-model.mjs";
import { REFUND, refund } from "./scripted/refund.mjs";

const model = scriptedModel((messages) => (messages.length === 1 ? [REFUND] : []));
const schema = z.object({ order: z.string(), amount: z.number() });
const tools = [tool(refund, { name: "refund", description: "Refunds an order.", schema })];

const gate = await createGate();
const holdpoint = holdpointMiddleware(({ configurable }) => gate.run({ thread: configurable?.thread_id }));
const agent = createAgent({ model, tools, middleware: [holdpoint] });
const result = await agent.invoke({ messages: "Refund order A1." }, { configurable: { thread_id: "ticket-17" } });

console.log(result.messages.at(-1).text);
await gate.close();
