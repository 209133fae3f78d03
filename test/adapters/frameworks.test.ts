// One contract for every adapter that runs the tools itself, against the real packages, with scripted models.
import { describe } from "vitest";
import { comparison } from "./comparison.js";
import { lifecycle } from "./lifecycle.js";
import { lostHistory } from "./lost-history.js";
import { stageFor } from "./stage.js";
import { subAgents } from "./sub-agents.js";

const AI_SDK = { driver: "ai-sdk", styles: ["stream", "agent", "agent stream"] };

const FRAMEWORKS = [
  { name: "AI SDK 6", ...AI_SDK, variant: "ai-6" },
  { name: "AI SDK 7", ...AI_SDK },
  { name: "OpenAI Agents", driver: "openai-agents", styles: ["stream"], pausesInside: true, canAlwaysAllow: true },
  { name: "LangChain", driver: "langchain", styles: ["v1"], pausesInside: true },
  { name: "OpenAI messages", driver: "messages", variant: "openai", ownLoop: true },
  { name: "Anthropic messages", driver: "messages", variant: "anthropic", ownLoop: true },
];

describe.each(FRAMEWORKS)("$name", (framework) => {
  const begin = stageFor(framework);
  lifecycle(begin, framework);
  lostHistory(begin);
  subAgents(begin, framework);
  comparison(begin, framework);
});
