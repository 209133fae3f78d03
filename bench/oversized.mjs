// Tells its parent how each oversized input was answered, and how soon. Running out of memory ends it early.
import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { createGate } from "../dist/index.js";
import { nextCall, POLICY, refund } from "./refunds.mjs";
import { rawClient, serverOnSqlite } from "./server.mjs";

const HEAP = ["--max-old-space-size=160"];
const MB = 1_000_000;

const text = (megabytes) => "x".repeat(megabytes * MB);
const nested = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;
/** Small in memory, and a terabyte as JSON. */
const doubling = () => Array.from({ length: 40 }).reduce((inner) => [inner, inner], "x");
const limitIn = (message) => /limits\.(\w+)|limit of \d+ bytes/.exec(message)?.at(1) ?? message.slice(0, 60);

async function tell(cases) {
  for (const [what, attempt] of Object.entries(cases)) {
    const started = performance.now();
    const answer = await attempt().catch((error) => limitIn(error.message));
    await new Promise((sent) => process.send({ what, answer, ms: performance.now() - started }, sent));
  }
}

async function library() {
  const tools = [refund, { name: "Bash", run() {} }, { name: "dump", effect: "read", run: () => text(32) }];
  const gate = await createGate({ store: ":memory:", policy: POLICY, tools });
  const run = gate.run({ owner: "ana", thread: "t" });
  const execute = (calls, options) => run.execute(calls, { waitMs: 0, ...options });
  const withArgs = async (args) => limitIn((await execute([{ tool: "refund", args }])).results[0].message);
  const command = async (line) => {
    const { request } = await execute([{ tool: "Bash", args: { command: line } }]);
    return limitIn(request.calls[0].reasons.map(({ reason }) => reason).join());
  };
  const { id, fingerprint, calls } = (await execute([nextCall()])).request;
  const answers = (count) => Array(count).fill({ call: calls[0].id, decision: "approve" });
  await tell({
    "a million calls": () => execute(Array(MB).fill(nextCall())),
    "a million answers": () => gate.inbox.decide(id, { by: "ana", fingerprint, answers: answers(MB) }),
    "arguments of 32 MB": () => withArgs({ order: text(32) }),
    "arguments of a terabyte": () => withArgs({ order: doubling() }),
    "arguments nested 200,000 deep": () => withArgs(nested(200_000)),
    "an edit of a terabyte": () => gate.inbox.approve(id, { by: "ana", args: { order: doubling() } }),
    "a reason of 32 MB": () => gate.inbox.deny(id, { by: "ana", reason: text(32) }),
    "a state of a terabyte": () => execute([nextCall()], { state: doubling() }),
    "a shell line of 500 KB": () => command(`echo ${text(0.5)}`),
    "a shell line nested 30,000 deep": () => command(`${"$(".repeat(30_000)}ls${")".repeat(30_000)}`),
    async "a result of 32 MB"() {
      const dump = () => execute([{ tool: "dump", args: {} }], { key: "dump" });
      const [first, replay] = [(await dump()).results[0], (await dump()).results[0]];
      return first.output.length === 32 * MB && replay.truncated ? "whole, then cut" : "wrong";
    },
  });
  await gate.close();
}

async function server() {
  const { url, key, stop } = await serverOnSqlite(HEAP);
  const send = rawClient(url, key);
  const submit = async (body) => limitIn(JSON.parse((await send("/v1/rounds", body)).text).detail);
  const many = (item, count) => `[${`${item},`.repeat(count)}${item}]`;
  await tell({
    "HTTP: ten million calls": () => submit(`{"calls":${many("{}", 10 * MB)}}`),
    "HTTP: arguments of 32 MB": () => submit(`{"tool":"refund","args":{"a":"${text(32)}"}}`),
    "HTTP: arguments of ten million objects": () => submit(`{"calls":[{"args":${many("{}", 10 * MB)}}]}`),
    "HTTP: arguments nested ten million deep": () => submit(`{"tool":"refund","args":${nested(10 * MB)}}`),
    "HTTP: a state of ten million objects": () => submit(`{"state":${many("{}", 10 * MB)}}`),
  });
  await stop();
}

if (process.execArgv.includes(HEAP[0])) await library();
else {
  const child = fork(fileURLToPath(import.meta.url), { execArgv: HEAP });
  child.on("message", (message) => process.send(message));
  const [code] = await once(child, "exit");
  process.exitCode = code ?? 1;
  await server();
}
process.disconnect();
