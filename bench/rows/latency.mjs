// From the start of a decision to the start of its tool, so with the decision's commit and the claim's.
import { fork } from "node:child_process";
import { EventEmitter, on, once } from "node:events";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { createGate } from "../../dist/index.js";
import { findPostgres, startPostgres } from "../../scripts/throwaway-postgres.mjs";
import { median, percentile, report, scratchFolder, shown } from "../measure.mjs";
import { serverOnSqlite } from "../server.mjs";
import { now, runAgent } from "../waiting-agent.mjs";

const WARM_UP = 20;
const CALLS = WARM_UP + 200;

/** Approves each request that the agent tells of. Without an inbox, it uses the agent's own. */
async function delaysOf(messages, inbox) {
  const next = async () => (await messages.next()).value[0];
  const approver = (await next()).inbox ?? inbox;
  const delays = [];
  while (delays.length < CALLS) {
    const { request } = await next();
    // Long enough for the agent to fall asleep, and uneven, so that decisions do not keep step with a poll.
    await setTimeout(20 + Math.random() * 30);
    const decidedAt = now();
    await approver.approve(request, { by: "ana" });
    delays.push((await next()).startedAt - decidedAt);
  }
  return delays.slice(WARM_UP);
}

async function inProcess() {
  const agent = new EventEmitter();
  const measuring = delaysOf(on(agent, "message"));
  await runAgent({ store: join(scratchFolder(), "holdpoint.db") }, CALLS, (message) => agent.emit("message", message));
  return measuring;
}

async function betweenProcesses(agentsPlace, approversPlace = agentsPlace) {
  const gate = await createGate(approversPlace);
  const agent = fork(new URL("../waiting-agent.mjs", import.meta.url), [JSON.stringify([agentsPlace, CALLS])]);
  const [delays] = await Promise.all([delaysOf(on(agent, "message"), gate.inbox), once(agent, "exit")]);
  await gate.close();
  return delays;
}

function show(what, delays, atMost) {
  const measured = `median ${shown(median(delays), " ms")}`;
  report(`${what}, p95`, { measured, figure: percentile(delays, 0.95), unit: " ms", atMost });
}

export default async function latency() {
  show("in one process", await inProcess(), 25);

  const { url, key, person, stop } = await serverOnSqlite();
  show("over HTTP", await betweenProcesses({ server: { url, key } }, { server: { url, key: person } }), 25);
  await stop();

  show("between processes on SQLite", await betweenProcesses({ store: join(scratchFolder(), "holdpoint.db") }), 100);

  if (!findPostgres()) return console.log("  PostgreSQL is not installed.");
  const postgres = await startPostgres();
  show("between processes on PostgreSQL", await betweenProcesses({ store: postgres.url }).finally(postgres.remove), 25);
}
