import { readdirSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { step } from "../../src/ledger/machine/step.js";
import { findRound } from "../../src/ledger/storage/rounds.js";
import { openStore } from "../../src/wiring/open-store.js";
import { ROOT } from "../support/processes.js";
import { openOn, scratchStore } from "../support/stores.js";
import { lookup, refund } from "../support/world.js";

function deepFreeze(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

test("a step changes nothing that it is given, and gives the same result for the same input", async () => {
  const path = scratchStore();
  const round = await (await openOn(path, { policy: { ask: [{ tool: "refund", expiresIn: "1h" }] } })).step([
    refund,
    lookup,
  ]);
  const store = await openStore(path);
  onTestFinished(() => store.close());
  const { state, now } = await findRound(store, round.id);
  const facts = deepFreeze({ seed: "seed", grants: [], roster: [] });
  const take = (from, command, at = now) => {
    const result = step(deepFreeze(from), command, facts, at);
    expect(step(from, command, facts, at)).toEqual(result);
    return result;
  };
  const typesOf = ({ events }) => events.map(({ type }) => type);

  const actor = { label: "ana", name: "ana", groups: [], admin: false, automatic: false };
  const approval = { request: round.request.id, actor, answers: { decision: "approve" }, hash: "h", edits: new Map() };
  const decided = take(state, { type: "decide", visible: true, ...approval });
  expect(typesOf(decided)).toEqual(["request.decided", "call.ready", "call.ready"]);
  // This one makes a request, and so needs an id.
  expect(typesOf(take(decided.state, { type: "backedUp" }))).toEqual(["call.waiting", "request.waiting"]);
  expect(typesOf(take(state, { type: "tick" }))).toEqual([]);
  const expired = take(state, { type: "tick" }, now + 86_400_000);
  expect(typesOf(expired)).toEqual(["request.expired", "call.expired", "call.cancelled"]);
  expect(expired.state.changedAt).toBe(state.requests[0].expiresAt);
});

test("the machine awaits nothing, and uses no clock, random source or store", () => {
  const folder = `${ROOT}src/ledger/machine`;
  const impure = /\bawait\b|\basync\b|\bDate\b|performance\.|random[A-Z(]|core\/ids|^import \{.*\/(store|storage)\//m;
  expect(readdirSync(folder).filter((file) => impure.test(readFileSync(`${folder}/${file}`, "utf8")))).toEqual([]);
});
