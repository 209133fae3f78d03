import { expect, test } from "vitest";
import { formatDurationFinely } from "../../src/text/duration.js";
import { compare, foldUnchanged } from "../../web/diff/compare.js";
import { afterRevoking } from "../../web/grants/after-revoking.js";
import { historyQuery } from "../../web/history/filters.js";
import { describeRule } from "../../web/insights/describe-rule.js";
import { arrange, countsOf } from "../../web/queue/arrange.js";

const inMinutes = (minutes) => new Date(minutes * 60_000).toISOString();
const entries = Object.entries({
  old: {},
  voted: { risk: "critical", vote: "approved" },
  later: { expiresAt: inMinutes(600), agents: ["triage", "billing"] },
  high: { risk: "high", tools: ["refund", "refund"] },
  expiring: { risk: "low", expiresAt: inMinutes(5), tools: ["refund", "mail"] },
  critical: { risk: "critical", thread: "deploys" },
}).map(([id, rest]) => ({ id, risk: "medium", tools: ["mail"], agents: [], thread: "t", ...rest }));

test.each([
  [{}, undefined, "critical expiring high later old voted"],
  [{ order: "newest", tool: "refund" }, undefined, "expiring high"],
  [{ order: "oldest", group: "risk" }, undefined, "old later voted critical high expiring"],
  [{ agent: "billing", order: "nonsense", group: "constructor" }, undefined, "later"],
  [{ risk: "critical" }, ["voted", "old"], "voted"],
])("the queue under %j, with a search that found %j", (view, found, ids) => {
  expect(
    arrange({ entries, found }, view, 0)
      .map(({ id }) => id)
      .join(" "),
  ).toBe(ids);
});

test("a filter's counts heed the other filters, and not itself", () => {
  expect(countsOf({ entries }, { tool: "refund", risk: "critical" }, "risk")).toEqual([
    ["critical", 0],
    ["high", 1],
    ["low", 1],
  ]);
});

test("history's dates are whole local days, and nonsense in the address is no filter", () => {
  const { since, until } = historyQuery({ from: "2026-03-31", to: "2026-03-31" });
  expect([since, until]).toEqual([new Date(2026, 2, 31), new Date(2026, 3, 1)].map((day) => day.toISOString()));
  expect(Object.values(historyQuery({ from: "soon", status: "odd" })).filter(Boolean)).toEqual([]);
});

test("a long diff folds only what is far from a change", () => {
  const before = Array.from({ length: 40 }, (_, n) => `line ${n}`).join("\n");
  const runs = foldUnchanged(compare(before, before.replace("line 20", "other").replace("line 30", "more")));
  expect(runs.filter(({ folded }) => folded).map(({ lines }) => [lines[0].pieces[0], lines.length])).toEqual([
    ["line 0", 17],
    ["line 34", 6],
  ]);
});

test.each([
  [{ match: "pattern" }, true],
  [{ thread: "other", scope: "owner" }, true],
  [{ match: "pattern", tool: "shell", byFootprint: true }, true],
  [{ match: "pattern", tool: "deploy" }, false],
  [{ label: "{b}" }, false],
  [{ match: "pattern", thread: "other" }, false],
  [{ match: "pattern", owner: "bo", scope: "owner" }, false],
])("beside a revoked grant, one that differs by %j may still allow its calls: %s", (change, may) => {
  const grant = { id: "1", owner: "ana", thread: "t", scope: "thread", match: "exact", tool: "Bash", label: "{a}" };
  expect(afterRevoking([{ ...grant, byFootprint: true }], [grant, { ...grant, id: "2", ...change }])).toMatch(
    may ? "may still allow" : "will ask again",
  );
});

test.each([
  ["Shell(git push *)", "every command that starts with “git push”"],
  ["Write(src/**)", "writing every file under src/"],
  [
    `{ tool: refund, when: "args.n >= 5 && args.n <= 40 && args.rush in [false]" }`,
    "refund in which n is from 5 to 40, and rush is false, whatever",
  ],
])("the suggestion %s says what it allows", (rule, words) => {
  expect(describeRule(rule)).toContain(words);
});

test("a wait keeps its second unit", () => {
  expect([6_600_000, 3_600_000, 90_000, 42_000, 90_000_000].map(formatDurationFinely)).toEqual([
    "1h 50m",
    "1h",
    "1m 30s",
    "42s",
    "1d 1h",
  ]);
});
