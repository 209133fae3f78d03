// Replays what the first release's library sent to its own server. See scripts/released-client.mjs.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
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
