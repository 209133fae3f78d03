import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { promisify } from "node:util";
import { WebClient } from "@slack/web-api";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { createGate } from "../../src/index.js";

const server = createServer((request, response) => {
  const [, what] = request.url.split("/");
  if (what === "drop") request.socket.destroy();
  else if (what === "half") response.writeHead(200, { "content-length": 9 }).write("{", () => request.socket.destroy());
  else response.writeHead(Number(what)).end();
});
beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => void server.close().closeAllConnections());

const url = (path) => `http://127.0.0.1:${server.address().port}/${path}/`;
const post = (path) => fetch(url(path), { method: "POST" }).then((reply) => reply.text());
const slack = (path) =>
  new WebClient("none", { slackApiUrl: url(path), retryConfig: { retries: 0 }, logLevel: "error" }).apiCall("post");
const program = (line, options) => promisify(execFile)("sh", ["-c", line], options);

async function statusOf(run) {
  const gate = await createGate({ store: ":memory:", policy: { mode: "open" }, tools: [{ name: "pay", run }] });
  onTestFinished(() => gate.close());
  return (await gate.run().execute([{ tool: "pay", args: {} }])).results[0].status;
}

test.each([
  ["a program that runs past its time-out", () => program("exec sleep 60", { timeout: 20 }), "unknown"],
  ["a program that is killed", () => program("kill -9 $$"), "unknown"],
  ["a program that prints past maxBuffer", () => program("exec yes", { maxBuffer: 10 }), "unknown"],
  ["a program that `timeout` ends", () => program("exit 124"), "unknown"],
  ["a socket closed on curl", () => program(`curl -s --noproxy '*' ${url("drop")}`), "unknown"],
  ["a program that exits with an error", () => program("exit 3"), "failed"],
  ["a socket closed before the reply", () => post("drop"), "unknown"],
  ["a socket closed in the reply", () => post("half"), "unknown"],
  ["a 502", () => slack(502), "unknown"],
  ["a 504", () => slack(504), "unknown"],
  ["a 400", () => slack(400), "failed"],
  ["a 503", () => slack(503), "failed"],
])("a tool that meets %s is unknown only if its effect may have happened", async (_, run, status) => {
  expect(await statusOf(run)).toBe(status);
});

// As these clients throw them. They are not installed here.
test.each([
  ["grpc-js", "4 DEADLINE_EXCEEDED: Deadline exceeded after 2.999s", { code: 4 }, "unknown"],
  ["grpc-js", "1 CANCELLED: Call cancelled", { code: 1 }, "unknown"],
  ["grpc-js", "14 UNAVAILABLE: No connection established. Last error: null.", { code: 14 }, "failed"],
  ["axios", "stream has been aborted", { code: "ERR_BAD_RESPONSE", response: { status: 200 } }, "unknown"],
  ["axios", "Request failed with status code 404", { code: "ERR_BAD_REQUEST", response: { status: 404 } }, "failed"],
  ["Octokit", "<html></html>", { status: 502 }, "unknown"],
  ["ioredis", "Connection is closed.", {}, "unknown"],
  ["a tool's own check", "HTTP 504", {}, "unknown"],
  ["a tool's own check", "Request failed: 502", {}, "unknown"],
  ["a tool's own check", "Timeout after 5000ms", {}, "unknown"],
  ["openai", "502 status code (no body)", {}, "unknown"],
  ["Google's clients", "Unavailable", { code: "504" }, "unknown"],
  ["a tool's own check", "Order 504 has no timeout set.", {}, "failed"],
])("%s: %s", async (_, message, fields, status) => {
  expect(await statusOf(() => Promise.reject(Object.assign(new Error(message), fields)))).toBe(status);
});
