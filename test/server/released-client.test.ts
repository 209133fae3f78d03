// Replays what the first release's library sent to its own server. See scripts/released-client.mjs.
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { createGate } from "../../src/index.js";
import { newSite } from "./site.js";

const [policy, ...exchanges] = readFileSync(new URL("../fixtures/released-client.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const GENERATED = /^[0-9a-f]{16,}$/;
/** Times, counters and wording, which may differ as long as their type does not. */
const FREE = /^(version|cursor|at|\w+At|\w+Until|message|detail)$/;

/** What today's reply must hold: each recorded field, with its value. `ids` learns today's id for each recorded one. */
function expected(recorded, actual, ids, field = "") {
  if (Array.isArray(recorded)) return recorded.map((item, at) => expected(item, actual?.[at], ids, field));
  if (typeof recorded === "object" && recorded !== null) {
    const fields = Object.entries(recorded).map(([name, value]) => [name, expected(value, actual?.[name], ids, name)]);
    return Object.fromEntries(fields);
  }
  if (FREE.test(field)) return expect.any(recorded.constructor);
  if (typeof recorded !== "string" || !GENERATED.test(recorded)) return recorded;
  if (!ids.has(recorded) && typeof actual === "string") ids.set(recorded, actual);
  return ids.get(recorded) ?? recorded;
}

test("the released library's requests are all taken, and each reply keeps every field that it had", async () => {
  const site = await newSite({ policy, store: ":memory:" });
  const ids = new Map();
  const today = (text) => text?.replace(/[0-9a-f]{16,}/g, (id) => ids.get(id) ?? id);
  expect(exchanges.length).toBeGreaterThan(50);
  for (const [at, { as, method, path, body, status, reply = "" }] of exchanges.entries()) {
    const actual = await site[as].call(method, today(path), today(JSON.stringify(body)));
    const wanted = { status, body: expected(reply, actual.body, ids) };
    expect(actual, `line ${at + 2}: ${method} ${path}`).toMatchObject(wanted);
  }
});

test("its default effect is not taken for a declared one, though any other client's is", async () => {
  const { url, agent } = await newSite({ policy: { deny: [{ effect: "irreversible" }] } });
  const call = { tool: "Read", args: { file_path: "notes" } };
  const statusAs = async (tool) => (await agent.post("/v1/rounds", { ...call, tool })).calls[0].status;
  const declared = { name: "Read", effect: "irreversible" };
  const released = { ...declared, risk: "medium", secrets: [], attempts: 1, verifiable: false };
  expect([await statusAs(released), await statusAs(declared)]).toEqual(["ready", "blocked"]);

  const statusThroughLibrary = async (tool) => {
    const gate = await createGate({ server: { url, key: agent.token }, tools: [{ ...tool, run() {} }] });
    onTestFinished(() => gate.close());
    return (await gate.run().execute([call])).results[0].status;
  };
  expect(await Promise.all([{ name: "Read" }, declared].map(statusThroughLibrary))).toEqual(["succeeded", "blocked"]);
});

test("its footprints, which name no kinds, still meet rules on what a command does", async () => {
  const { agent } = await newSite({ policy: { mode: "open", deny: ["Does(destroy)"] } });
  const statusOf = async (command) => {
    const part = {
      kind: "command",
      argument: "command",
      text: command,
      words: command.split(" "),
      standing: "unknown",
    };
    const calls = [{ tool: "Bash", args: { command }, footprint: { parts: [part] } }];
    return (await agent.post("/v1/rounds", { calls, cwd: "/app", home: "/home/ana" })).calls[0].status;
  };
  expect([await statusOf("git reset --hard"), await statusOf("git fetch")]).toEqual(["blocked", "ready"]);
  expect(await statusOf("uv run git reset --hard")).not.toBe("ready");
});
