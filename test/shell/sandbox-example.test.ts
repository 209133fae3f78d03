import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { newCli } from "../support/cli.js";
import { ROOT, start } from "../support/processes.js";

const call = (id, args) => ({ id, type: "function", function: { name: "shell", arguments: JSON.stringify(args) } });
/** A stand-in for a model: its reply to each length of conversation. */
const REPLIES = {
  2: { tool_calls: [call("a", { command: "sh -c 'echo built >> log'; printenv OPENAI_API_KEY" })] },
  4: { tool_calls: [call("b", { command: "echo fetched >> log", network: true })] },
  6: { content: "All done." },
};

test("the coding agent works unasked, stops for the network, and a new process finishes without repeating", async () => {
  const cli = await newCli();
  const seen = [];
  const model = createServer(async (request, response) => {
    const { messages } = await json(request);
    seen.push(messages);
    response.end(JSON.stringify({ choices: [{ message: { role: "assistant", ...REPLIES[messages.length] } }] }));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void model.close());
  await once(model, "listening");
  const endpoint = {
    OPENAI_BASE_URL: `http://127.0.0.1:${model.address().port}/v1`,
    OPENAI_API_KEY: "KEY",
    MODEL: "m",
  };
  const options = { cwd: cli.cwd, env: { ...cli.env, ...endpoint, HOME: cli.folder }, input: "" };
  const agent = (...task) => start(process.execPath, [`${ROOT}examples/coding-agent.mjs`, ...task], options).ended;

  expect(await agent("Build it")).toMatchObject({ code: 0, stdout: expect.stringContaining("Waiting.") });
  expect(cli.read("log")).toBe("built\n");
  await cli.gate.inbox.approve((await cli.requests())[0].id, { by: "ana" });
  expect(await agent()).toMatchObject({ code: 0, stdout: "All done.\nDone.\n" });
  expect(cli.read("log")).toBe("built\nfetched\n");
  expect(seen).toHaveLength(3);
  expect(seen[2][3]).toMatchObject({ role: "tool", content: expect.stringContaining('"exitCode":1,"stdout":""') });
});
