// The same scenarios with Holdpoint and with each framework's own approval feature. docs/adapters.md has the
// expected result: each scenario's outcome must be what the table there says.
import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { FRAMEWORKS } from "../adapters/frameworks.js";
import { call, resultsIn, stageFor } from "../adapters/stage.js";
import { ROOT } from "../support/processes.js";

const refund = (order) => call(`refund-${order}`, "refund", { order, amount: 500 });
const add = call("add", "add", { a: 2, b: 3 });
const times = (count) => ["never runs", "runs once", "runs twice"][count];
const refundsOf = (chat, order) => chat.effects().filter(({ args }) => args.order === order).length;

/** How a scenario says "ask for everything", "ask for nothing" and "decide". Each gives changes to the next job. */
const SIDES = {
  Holdpoint: {
    asking: {},
    async decide(chat, decision, { asks = true } = {}) {
      if (decision === "deny") await chat.deny();
      else if (decision) await chat.approve({ remember: decision === "always" || undefined });
      return asks ? {} : { gate: { policy: { mode: "open" } } };
    },
  },
  alone: {
    asking: { native: { asks: true } },
    decide: async (_, decision, { asks = true } = {}) => ({ native: { asks, decision } }),
  },
};

const SCENARIOS = {
  async "One approval is submitted twice"(begin, side) {
    const chat = await begin([[refund("A")], [refund("B")]], side.asking);
    const { saved } = await chat.start();
    const approved = { saved, ...(await side.decide(chat, "approve")) };
    for (const on of [1, 0]) await chat.start({ ...approved, on });
    return refundsOf(chat, "B") > 0 ? "the next call runs, unapproved" : times(refundsOf(chat, "A"));
  },

  async "Two processes resume"(begin, side) {
    const chat = await begin([[refund("A")]], side.asking);
    const { saved } = await chat.start();
    const approved = { saved, refundWaitsFor: `${chat.folder}/go`, ...(await side.decide(chat, "approve")) };
    const both = [0, 1].map((on) => chat.start({ ...approved, on }));
    // The tool does not return until each process that will run it has started it.
    await expect.poll(() => chat.ran().length).toBe(side === SIDES.alone ? 2 : 1);
    writeFileSync(approved.refundWaitsFor, "");
    for (const { seen } of await Promise.all(both)) expect(resultsIn(seen.at(-1))).toEqual(["refunded"]);
    return times(refundsOf(chat, "A"));
  },

  async "The process is killed after the effect"(begin, side) {
    const chat = await begin([[add, refund("A")]], side.asking);
    const { saved } = await chat.start();
    const approved = { saved, ...(await side.decide(chat, "approve")) };
    const killed = chat.attempt({ ...approved, gate: { leaseMs: 1000 }, refundWaitsFor: `${chat.folder}/never` });
    await expect.poll(() => chat.ran().sort()).toEqual(["add", "refund"]);
    await chat.kill(0);
    await killed;
    const { seen } = await chat.start({ ...approved, on: 1 });
    if (refundsOf(chat, "A") > 1) return "runs again";
    expect(resultsIn(seen.at(-1))).toEqual(["5", expect.stringMatching(/outcome is unknown.*Do not repeat it/)]);
    expect(chat.ran()).toEqual(["add", "refund"]);
    return "is `unknown`, and not run again";
  },

  async "The saved arguments are changed"(begin, side) {
    const chat = await begin([[refund("A")]], side.asking);
    const { saved } = await chat.start();
    await chat.start({ saved, on: 1, tamper: true, ...(await side.decide(chat, "approve")) });
    return chat.effects().some(({ args }) => args.amount === 5000) ? "the changed call runs" : times(chat.ran().length);
  },

  async "The rule stops asking during the pause"(begin, side) {
    const faults = [];
    for (const [decision, runs, fault] of [
      ["approve", 1, "an approved call is denied"],
      [undefined, 0, "an undecided call runs"],
      ["deny", 0, "a denied call runs"],
    ]) {
      const chat = await begin([[refund("A")]], side.asking);
      const { saved } = await chat.start();
      const { error } = await chat.attempt({ saved, on: 1, ...(await side.decide(chat, decision, { asks: false })) });
      // Alone, a framework may refuse to go on without a decision, which is fair.
      if (decision || side === SIDES.Holdpoint) expect(error).toBeUndefined();
      if (chat.ran().length !== runs) faults.push(fault);
    }
    return faults.join("; ") || "each decision stands";
  },

  async '"Always allow" covers'(begin, side, { canAlwaysAllow }) {
    if (side === SIDES.alone && !canAlwaysAllow) return "(no such feature)";
    const chat = await begin([[refund("A")], [{ ...refund("A"), id: "again" }], [refund("B")]], side.asking);
    const { saved } = await chat.start();
    await chat.start({ saved, on: 1, ...(await side.decide(chat, "always")) });
    expect(refundsOf(chat, "A")).toBe(2);
    return refundsOf(chat, "B") > 0 ? "any arguments" : "these arguments";
  },
};

function documented(scenario, column) {
  const lines = readFileSync(`${ROOT}docs/adapters.md`, "utf8").split("\n## Compared")[1].split("\n");
  const [head, ...rows] = lines
    .filter((line) => line.startsWith("|"))
    .map((line) => line.split("|").map((cell) => cell.trim()));
  return rows.find((row) => row[1] === scenario)[head.indexOf(column)];
}

describe.each(FRAMEWORKS)("$name", (framework) => {
  const begin = stageFor(framework);
  const columns = { Holdpoint: SIDES.Holdpoint, ...(!framework.ownLoop && { [framework.name]: SIDES.alone }) };
  for (const [scenario, run] of Object.entries(SCENARIOS)) {
    for (const [column, side] of Object.entries(columns)) {
      test(`${scenario}, ${side === SIDES.alone ? "alone" : "with Holdpoint"}`, async () => {
        expect(await run(begin, side, framework)).toBe(documented(scenario, column));
      });
    }
  }
});
