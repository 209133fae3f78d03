const AI_SDK = { driver: "ai-sdk", styles: ["stream", "agent", "agent stream"] };

/** Every adapter that runs the tools itself. `driver` names its file in drivers/. A driver's second variant is `slow`. */
export const FRAMEWORKS = [
  { name: "AI SDK 6", ...AI_SDK, variant: "ai-6", slow: true },
  { name: "AI SDK 7", ...AI_SDK },
  { name: "OpenAI Agents", driver: "openai-agents", styles: ["stream"], pausesInside: true, canAlwaysAllow: true },
  { name: "LangChain", driver: "langchain", styles: ["v1"], pausesInside: true },
  { name: "OpenAI messages", driver: "messages", variant: "openai", ownLoop: true },
  { name: "Anthropic messages", driver: "messages", variant: "anthropic", ownLoop: true, slow: true },
];
