// Ten thousand agents, each with its own connection and its own request, waiting on one server.
import { setTimeout } from "node:timers/promises";
import { report, shown } from "../measure.mjs";
import { nextSubmission } from "../refunds.mjs";
import { client, monitorOf, serverOnSqlite } from "../server.mjs";

const AGENTS = 10_000;
const AT_ONCE = 50;
const QUIET_MS = 35_000;

/** The server's share of one core while nothing happens, and its memory afterwards. */
async function atRest(figures, ms) {
  const before = await figures();
  await setTimeout(ms);
  const after = await figures();
  return { ...after, percent: ((after.processorSeconds - before.processorSeconds) / ms) * 100_000 };
}

export default async function waiters() {
  const server = await serverOnSqlite();
  const [figures, agent] = [monitorOf(server), client(server.url, server.key)];
  const idle = await figures();

  const waits = [];
  const addWaiters = async (count) => {
    const submitting = Array.from({ length: count }, (_, at) => agent("/v1/rounds", nextSubmission(waits.length + at)));
    for (const { id } of await Promise.all(submitting)) waits.push(agent(`/v1/rounds/${id}?waitMs=300000`));
  };
  await addWaiters(1);
  const withOne = await atRest(figures, 15_000);
  while (waits.length < AGENTS) await addWaiters(Math.min(AT_ONCE, AGENTS - waits.length));
  while ((await figures()).waiters < AGENTS) await setTimeout(100);
  const { megabytes } = await figures();
  const waiting = await atRest(figures, QUIET_MS);
  if (waiting.waiters !== AGENTS) throw new Error(`Only ${waiting.waiters} agents still wait.`);

  const stopping = performance.now();
  await Promise.all([server.stop(), ...waits]);
  const stopSeconds = (performance.now() - stopping) / 1000;

  const memory = Math.max(megabytes, waiting.megabytes);
  report("memory, with 10,000 waiting", {
    measured: shown(memory, " MB"),
    baseline: `${shown(idle.megabytes)} MB idle`,
    figure: memory,
    unit: " MB",
    atMost: 300,
  });
  report("processor, while they wait", {
    measured: shown(waiting.percent, "%"),
    baseline: `${shown(withOne.percent)}% with one waiting`,
  });
  report("answering them all, and stopping", { measured: shown(stopSeconds, " s") });
}
