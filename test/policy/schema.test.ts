import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, it } from "vitest";
import { LEVELS, MODES } from "../../src/core/policy.js";
import { EFFECTS, RISKS } from "../../src/core/tool.js";
import { BUDGET_KEYS } from "../../src/policy/parse-budget.js";
import { BINDING_KEYS, POLICY_KEYS, parsePolicy } from "../../src/policy/parse-policy.js";
import { RULE_KEYS } from "../../src/policy/parse-rule.js";
import { EARLIER_KEYS, RUN_KEYS, TEST_KEYS } from "../../src/policy/parse-test.js";

const schema = JSON.parse(readFileSync(new URL("../../policy.schema.json", import.meta.url), "utf8"));
const validate = new Ajv({ strict: false }).compile(schema);
const keys = ({ properties }) => Object.keys(properties).sort();

it("lists the keys and values that the parser knows", () => {
  const { ruleObject, budget, binding, test, testRun, earlierCall, mode, effect, risk } = schema.definitions;
  expect([schema, ruleObject, budget, binding, test, testRun, earlierCall].map(keys)).toEqual(
    [POLICY_KEYS, RULE_KEYS, BUDGET_KEYS, BINDING_KEYS, TEST_KEYS, RUN_KEYS, EARLIER_KEYS].map((all) => all.toSorted()),
  );
  expect([mode.enum, effect.enum, risk.enum, test.properties.expect.enum]).toEqual([MODES, EFFECTS, RISKS, LEVELS]);
});

it.each([
  [true, {}],
  [true, { $schema: "x", mode: "edit", modes: "plan", allow: null, ask: [], deny: "Read(.env)" }],
  [
    true,
    { require: { tool: ["a", "b*"], when: "args.n > 1", approvers: "x", quorum: 2, notOwner: true, expiresIn: "4h" } },
  ],
  [true, { tools: { run: { shell: "script", read: ["a"] } }, tests: [{ tool: "x", expect: "ask" }] }],
  [true, { reviewer: { model: { provider: "openai", name: "m" }, timeout: "5s", limits: { messages: 9 } } }],
  [false, { reviewer: { strictness: "strict" } }],
  [false, { reviewer: { model: { provider: "openai", name: "m", apiKey: "k" } } }],
  [false, { reviewer: { model: { provider: "openai", name: "m" }, timeout: 5 } }],
  [true, { trustHints: ["crm", "my-files"] }],
  [false, { trustHints: "mcp__crm__*" }],
  [true, { budgets: { name: "b", tool: "a", sum: "args.n", by: ["args.x"], max: 0.5, per: "1d", quorum: 2 } }],
  [false, { budgets: [{ name: "b", max: 1 }] }],
  [false, { budgets: [{ name: "b", tool: "a", max: 1, over: "ask" }] }],
  [
    true,
    { require: { tool: "a", remind: "30m", escalate: { after: "1h", to: "cfo" } }, ask: { tool: "b", remind: "1h" } },
  ],
  [false, { ask: { tool: "a", escalate: { after: "1h", to: "cfo" } } }],
  [false, { require: { tool: "a", escalate: { after: "1h" } } }],
  [false, { deny: { tool: "a", remind: "1h" } }],
  [true, { tests: { tool: "a", run: { agent: "x" }, after: { tool: "b", times: 2 }, expect: "ask", approvers: [] } }],
  [false, { tests: { tool: "a", after: ["b"], expect: "ask" } }],
  [true, { sources: { untrusted: ["read_inbox", "Fetch(*)"], trusted: { tool: "crm", when: "args.id > 0" } } }],
  [false, { sources: ["read_inbox"] }],
  [false, { sources: { untrustd: "read_inbox" } }],
  [false, { sources: { trusted: { tool: "crm", quorum: 2 } } }],
  [false, { mode: "strict" }],
  [false, { alow: [] }],
  [false, { allow: ["Bash(ls)"] }],
  [false, { allow: ["npm test"] }],
  [false, { ask: [{ tool: "a", quorum: 2 }] }],
  [false, { deny: [{ tool: "a", expiresIn: "1h" }] }],
  [false, { deny: [{ reason: "No." }] }],
  [false, { require: [{ tool: "a", quorum: 0 }] }],
  [false, { tests: [{ tool: "a" }] }],
])("agrees with the parser (%s) on %j", async (valid, document) => {
  const loads = await parsePolicy({ text: JSON.stringify(document) }).then(Boolean, () => false);
  expect({ loads, validates: validate(document) }).toEqual({ loads: valid, validates: valid });
});
