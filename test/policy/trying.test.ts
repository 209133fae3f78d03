import { expect, onTestFinished, test } from "vitest";
import { replay } from "../../src/learning/replay.js";
import { parsePolicy } from "../../src/policy/parse-policy.js";
import { newHistory, policyOf, refundOf } from "../learning/history.js";
import { failureOf, newWorld } from "../support/world.js";

const RULES = `mode: open
budgets:
  - { name: daily, tool: refund, sum: args.n, by: run.owner, max: 500, per: 1d, approvers: leads }
  - { name: mail, tool: send, max: 20, over: deny }
require: { tool: refund, when: "run.agent == 'intern'", approvers: [finance] }
deny: { tool: refund, when: args.n > 5000 }
`;
const load = (more) => parsePolicy({ text: RULES + more });
const refund = (n, more = "") => `tool: refund, args: { n: ${n} }, ${more}`;
const BOT = "run: { agent: bot }";

test.each([
  `${refund(500, BOT)}, expect: allow`,
  `${refund(501, BOT)}, expect: require, approvers: leads`,
  `${refund(501, "run: { agent: intern }")}, expect: ask, approvers: [leads, finance]`,
  `${refund(201, BOT)}, after: [{ ${refund(300)} }], expect: require`,
  `${refund(1, BOT)}, after: [{ ${refund(600)} }], expect: require`,
  `${refund(201, BOT)}, after: [{ ${refund(300, "failed: true")} }, { ${refund(9999)} }], expect: allow`,
  `${refund(201, BOT)}, after: [{ ${refund(300, "run: { owner: bob }")} }], expect: allow`,
  `${refund(201, BOT)}, after: [{ ${refund(300, "ago: 1d")} }], expect: allow`,
  `${refund(201, BOT)}, after: [{ ${refund(300, "ago: 23h")} }], expect: require`,
  "tool: send, after: { tool: send, times: 19 }, expect: allow",
  "tool: send, after: { tool: send, times: 20 }, expect: deny",
])("a policy passes the test { %s }", async (text) => {
  expect((await load(`tests: [{ ${text} }]`)).tests).toHaveLength(1);
});

test.each([
  [`tests: [{ ${refund(501, BOT)}, expect: allow }]`, 'gets require from "budget: daily"'],
  [`tests: [{ ${refund(501, BOT)}, expect: ask, approvers: cfo }]`, "expects the approvers [cfo], but gets [leads]"],
  ["tests: [{ tool: a, expect: allow, approvers: cfo }]", "asks nobody"],
  ["tests: [{ tool: a, expect: allow, run: { ownr: ana } }]", 'Did you mean "owner"?'],
  ["tests: [{ tool: a, expect: allow, after: [b] }]", "an earlier call needs a tool"],
  ["tests: [{ tool: a, expect: allow, after: { tool: b, times: 1001 } }]", "at most 1000"],
  ["tests: [{ tool: a, expect: allow, after: [{ tool: b }, { tool: b, ago: 1h }] }]", "oldest first"],
  ["allow: { tool: a, remind: 1h }", "under ask or require"],
  ["ask: { tool: a, remind: 30 }", "needs a duration"],
  ["ask: { tool: a, remind: 2h, expiresIn: 1h }", "never comes"],
  ["ask: { tool: a, escalate: { after: 1h, to: cfo } }", "only works under require"],
])("%s is refused, with its line", async (text, cause) => {
  const { message } = await failureOf(load(text));
  expect([message.slice(0, 9), message]).toEqual(["policy:7:", expect.stringContaining(cause)]);
});

test.each([
  ["{ tool: a, max: 1 }", "has no name"],
  ["{ name: b, tool: a }", "has no max"],
  ["{ name: b, tool: a, max: $5 }", "without quotes or a unit"],
  ["{ name: b, tool: a, max: 1, per: day }", "needs a duration"],
  ["{ name: b, tool: a, max: 1, sum: amount }", "amount"],
  ["{ name: b, tool: a, max: 1, over: deny, remind: 1h }", "asks nobody"],
  ["{ name: b, tool: a, max: 1, escalate: cfo }", "needs after and to"],
  ["{ name: a, tool: a, max: 1 }", "two budgets are named"],
])("the budget %s is refused, with its line", async (text, cause) => {
  const { message } = await failureOf(parsePolicy({ text: `budgets:\n- { name: a, tool: a, max: 1 }\n- ${text}` }));
  expect([message.slice(0, 9), message]).toEqual(["policy:3:", expect.stringContaining(cause)]);
});

test("a replay weighs past calls in their order, counts those from before its period, and spends nothing", async () => {
  const { world, run, store } = await newHistory({ policy: { mode: "open" } });
  for (const amount of [300, 300, 200, 1]) await run.execute([refundOf(amount)]);
  const cap = { name: "cap", tool: "refund", sum: "args.amount", max: 500 };
  const changed = async (budget, query) => {
    const { changes } = await replay(store, await policyOf({ mode: "open", budgets: budget }), { limit: 9, ...query });
    return changes.map(({ args, to }) => `${args.amount} ${to}`);
  };
  expect(await changed({ ...cap, over: "deny" })).toEqual(["1 deny", "300 deny"]);
  expect(await changed(cap)).toEqual(["1 require", "200 require", "300 require"]);

  const since = Date.now() + 1;
  await expect.poll(Date.now).toBeGreaterThan(since);
  await run.execute([refundOf(2)]);
  expect(await changed(cap, { since })).toEqual(["2 require"]);
  expect(await world.inbox.budgets()).toEqual([]);
});

test("a rule or a budget that names none of a gate's tools is warned of", async () => {
  const warnings = [];
  const listener = ({ message }) => warnings.push(message);
  // Earlier tests' warnings are emitted on the next tick.
  await new Promise(setImmediate);
  process.on("warning", listener);
  onTestFinished(() => void process.off("warning", listener));
  const policy = {
    require: [{ tool: "refunds" }, { tool: ["refund", "gone"] }, "look*", "mcp__crm__*", "WebFetch"],
    budgets: { name: "mail", tool: "telegraph", max: 1 },
  };
  await (await newWorld()).open({ policy });
  await expect
    .poll(() => warnings.filter((message) => message.includes("gate's tools")))
    .toEqual([
      `policy: "require: refunds" names none of this gate's tools. Did you mean "refund"?`,
      `policy: "budget: mail" names none of this gate's tools.`,
    ]);
});
