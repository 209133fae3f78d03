// An allowed call on SQLite: without sources, with sources that no rule asks about, and with a rule that asks about a
// new thread or a full one. The figures are processor time, which other load disturbs less than the clock.
import { join } from "node:path";
import { createGate, defineTool } from "../../dist/index.js";
import { mediansOf, report, scratchFolder, shown } from "../measure.mjs";
import { nextCall, refund, requireRan } from "../refunds.mjs";

const CALLS_A_ROUND = 50;
const sources = { untrusted: "read_inbox" };
const require = { tool: "refund", when: "thread.untrusted && !vouched(args.amount)" };
const readInbox = defineTool({ name: "read_inbox", effect: "read", run: ({ page }) => `mail ${page} `.repeat(5000) });

function open(policy) {
  const store = join(scratchFolder(), "holdpoint.db");
  return createGate({ store, policy: { mode: "open", ...policy }, tools: [refund, readInbox] });
}

async function msOf(gate, thread, pages) {
  const run = gate.run({ owner: "ana", thread });
  const messages = [{ role: "user", content: "Refund 500 for each late order." }];
  for (let page = 0; page < pages; page++) await run.execute([{ tool: "read_inbox", args: { page } }], { messages });
  const before = process.cpuUsage();
  for (let time = 0; time < CALLS_A_ROUND; time++) requireRan(await run.execute([nextCall()], { waitMs: 0 }));
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / CALLS_A_ROUND;
}

export default async function sourcesRow({ rounds = 21 }) {
  const [plain, labelled, asking] = [await open({}), await open({ sources }), await open({ sources, require })];
  const ms = await mediansOf(rounds, {
    plain: (round) => msOf(plain, `t${round}`, 1),
    labelled: (round) => msOf(labelled, `t${round}`, 1),
    few: (round) => msOf(asking, `t${round}`, 1),
    full: (round) => msOf(asking, `full${round}`, 40),
  });
  await Promise.all([plain, labelled, asking].map((gate) => gate.close()));

  const compared = (name) => ({
    measured: shown(ms[name], " ms"),
    baseline: `${shown(ms.plain, " ms")} without sources`,
    figure: ms[name] / ms.plain,
  });
  report("a call that is only remembered", compared("labelled"));
  report("a call that must be vouched for, after 35 kB of reading", compared("few"));
  report("the same, after 1.5 MB", compared("full"));
}
