// A coding agent on any OpenAI-compatible endpoint. Its commands run in the sandbox, and only what needs more asks.
// Start it in a project's folder:
//   OPENAI_BASE_URL=… OPENAI_API_KEY=… MODEL=… node coding-agent.mjs "Make the tests pass"
// Stop it at any moment, even by force. Without a task it carries on where it was, and runs nothing twice.
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createGate, terminalApprover } from "holdpoint";
import { answerOpenAI } from "holdpoint/messages";
import { shellTool } from "holdpoint/shell";

const { OPENAI_BASE_URL, OPENAI_API_KEY, MODEL } = process.env;
const MAX_TURNS = 100;
const INSTRUCTIONS = `You are a coding agent in ${process.cwd()}. Work with the shell tool, and check your work.
Ask for network or host only when a command cannot do without. When you have finished, say what you did.`;

// Outside the workspace, where a command could put words into the user's mouth.
const folder = join(homedir(), ".local/state/coding-agent");
const file = join(folder, `${createHash("sha256").update(process.cwd()).digest("hex")}.json`);

function save(session) {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.new`, JSON.stringify(session), { flush: true });
  renameSync(`${file}.new`, file);
}

/** For the terminal, which would obey a model's control characters. */
const print = (text) => console.log(text.replace(/[^\P{C}\n\t]/gu, "?"));

async function askModel(messages, { name, description, input }) {
  const tools = [{ type: "function", function: { name, description, parameters: input } }];
  const response = await fetch(`${OPENAI_BASE_URL.replace(/\/$/, "")}/chat/completions`, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      ...(OPENAI_API_KEY && { authorization: `Bearer ${OPENAI_API_KEY}` }),
    },
    body: JSON.stringify({ model: MODEL, messages, tools }),
  });
  if (!response.ok) throw new Error(`The model's endpoint answered ${response.status}: ${await response.text()}`);
  return (await response.json()).choices[0].message;
}

async function work(gate, shell, { thread, messages }) {
  const run = gate.run({ thread, agent: "coding-agent" });
  for (let turn = 0; turn < MAX_TURNS; turn++) {
    // Runs the last turn's calls, or replays their results if an earlier process ran them.
    const answered = await answerOpenAI(run, messages, { waitMs: process.stdin.isTTY ? undefined : 0 });
    messages = answered.messages;
    save({ thread, messages });
    if (answered.status === "pending") return "Waiting. Answer with `holdpoint inbox`, then start me without a task.";
    if (answered.status === "aborted") return "Stopped.";
    if (messages.at(-1).role === "assistant") return "Done.";

    const reply = await askModel(messages, shell);
    messages = [...messages, reply];
    // Before any of its calls runs, so that a restart finds the same calls.
    save({ thread, messages });
    if (reply.content) print(reply.content);
    for (const call of reply.tool_calls ?? []) print(`> ${call.function.arguments}`);
  }
  return `Paused after ${MAX_TURNS} turns. Start me without a task to go on.`;
}

const task = process.argv.slice(2).join(" ");
if (!OPENAI_BASE_URL || !MODEL || !(task || existsSync(file))) {
  console.error("Set OPENAI_BASE_URL and MODEL, and give a task.");
  process.exit(2);
}
const opening = [
  { role: "system", content: INSTRUCTIONS },
  { role: "user", content: task },
];
const session = task ? { thread: randomUUID(), messages: opening } : JSON.parse(readFileSync(file, "utf8"));
const shell = shellTool();
const gate = await createGate({
  name: "coding-agent",
  policy: existsSync("holdpoint.yaml") ? "holdpoint.yaml" : { mode: "sandbox" },
  tools: [shell],
  approvers: process.stdin.isTTY ? [terminalApprover()] : [],
});
try {
  print(await work(gate, shell, session));
} finally {
  await gate.close();
}
