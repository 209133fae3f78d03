// An allowed call on SQLite: with no budget, with budgets and a pause that concern others, and under a budget whose
// total has few shares or many. The figures are processor time, which other load disturbs less than the clock.
import { join } from "node:path";
import { createGate } from "../../dist/index.js";
import { mediansOf, report, scratchFolder, shown } from "../measure.mjs";
import { nextCall, refund, requireRan } from "../refunds.mjs";

const [SHARES, CALLS_A_ROUND, AT_ONCE] = [10_000, 100, 50];
const BUDGET = { name: "refunds", tool: "refund", sum: "args.amount", by: "run.thread", max: 1e12, per: "1d" };

function open(budgets) {
  return createGate({
    store: join(scratchFolder(), "holdpoint.db"),
    policy: { mode: "open", budgets },
    tools: [refund],
  });
}

async function call(run, times) {
  for (let time = 0; time < times; time++) requireRan(await run.execute([nextCall()]));
}

async function msOf(gate, thread) {
  const before = process.cpuUsage();
  await call(gate.run({ owner: "ana", thread }), CALLS_A_ROUND);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / CALLS_A_ROUND;
}

export default async function budgets({ rounds = 21 }) {
  const [plain, others, counted] = [await open([]), await open({ ...BUDGET, tool: "mcp__*" }), await open(BUDGET)];
  await others.inbox.pause({ owner: "bob" }, { by: "ana" });
  const busy = counted.run({ owner: "ana", thread: "busy" });
  await Promise.all(Array.from({ length: AT_ONCE }, () => call(busy, SHARES / AT_ONCE)));
  const [{ used }] = await counted.inbox.budgets();
  if (used !== SHARES * 500) throw new Error(`The total is ${used}.`);

  const ms = await mediansOf(rounds, {
    plain: (round) => msOf(plain, `t${round}`),
    others: (round) => msOf(others, `t${round}`),
    few: (round) => msOf(counted, `t${round}`),
    many: () => msOf(counted, "busy"),
  });
  await Promise.all([plain, others, counted].map((gate) => gate.close()));

  const compared = (name, base, words) => ({
    measured: shown(ms[name], " ms"),
    baseline: `${shown(ms[base], " ms")} ${words}`,
    figure: ms[name] / ms[base],
  });
  report("a call that no budget or pause concerns", { ...compared("others", "plain", "with none"), atMost: 1.1 });
  report("a call under a budget", compared("few", "plain", "with none"));
  report("the same, after 10,000 calls in its window", { ...compared("many", "few", "after few"), atMost: 1.2 });
}
