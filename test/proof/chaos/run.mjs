import { on, once } from "node:events";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { createGate } from "holdpoint";
import { takeCheckpoint } from "../../../dist/audit/checkpoint.js";
import { verifyTrail } from "../../../dist/audit/verify.js";
import { readTrail } from "../../../dist/store/trail.js";
import { openStore } from "../../../dist/wiring/open-store.js";
import { startPostgres } from "../../../scripts/throwaway-postgres.mjs";
import { draw, pick } from "../seeded.mjs";
import { Dispatch } from "./dispatch.mjs";
import { persist } from "./member.mjs";
import { LEASE_MS } from "./plan.mjs";
import { startMembers } from "./stage.mjs";
import { tally } from "./tally.mjs";
import { storedBudgets } from "./tally-budgets.mjs";

const STALLED_MS = 120_000;

/** Waits until the worker has a tool at work, or else a moment. */
async function whileRunning(worker) {
  try {
    for await (const [{ started }] of on(worker, "message", { signal: AbortSignal.timeout(1000) })) if (started) return;
  } catch {}
}

/** By name, with how often each comes in one turn of them all. */
function mishaps({ servers, workers, approvers, postgres, gate }) {
  const killWorker = (wait) => async (label) => {
    const worker = pick(workers, ...label);
    await wait(worker, label);
    await worker.restart();
  };
  const freeze = async (label) => {
    const worker = pick(workers, ...label);
    await whileRunning(worker);
    worker.signal("SIGSTOP");
    await setTimeout(2 * LEASE_MS);
    worker.signal("SIGCONT");
  };
  const pause = async (label) => {
    const scope = pick([{}, { owner: "ana" }], ...label);
    await persist(() => gate.inbox.pause(scope, { by: "ana" }));
    // Whatever starts anew must find the pause too.
    await pick([...workers, ...servers], ...label, "restarted").restart();
    await setTimeout(LEASE_MS);
    await persist(() => gate.inbox.unpause(scope, { by: "ana" }));
  };
  return [
    ["workers killed", killWorker(whileRunning)],
    ["workers killed", killWorker((_, label) => setTimeout(draw(...label, "delay") * 50))],
    ["workers frozen past their lease", freeze],
    ["approvers killed", (label) => pick(approvers, ...label).restart()],
    ["servers killed", (label) => pick(servers, ...label).restart()],
    ["pauses", pause],
    ...(postgres ? [["PostgreSQL crashes", () => postgres.crash().then(postgres.start)]] : []),
  ];
}

/** Reads the audit trail with a cursor, until the signal aborts and there is no more. */
async function follow(inbox, signal) {
  const cursors = [];
  for (;;) {
    const last = signal.aborted;
    const page = await persist(() => inbox.events({ after: cursors.at(-1), limit: 500 }));
    cursors.push(...page.map(({ cursor }) => cursor));
    if (last && page.length === 0) return cursors;
    if (page.length < 500) await setTimeout(100);
  }
}

/** Rounds that an operator has sent back to be run again. */
async function reopened(gate) {
  const rounds = await persist(() => gate.resumable());
  return rounds.map(({ key }) => Number(key.replace("round-", "")));
}

async function conduct({ seed, rounds, every, onProgress }, stage) {
  const { workers, approvers, gate } = stage;
  const dispatch = new Dispatch(seed, workers);
  const happened = {};
  const all = mishaps(stage);
  let finished = 0;
  let mishap = Promise.resolve();
  const checkpoints = [];
  const checkpoint = async () => checkpoints.push(await persist(() => takeCheckpoint(stage.opened)));
  dispatch.on("finished", () => {
    finished += 1;
    stage.watchdog.refresh();
    onProgress?.(finished);
    if (finished % every !== 0 || finished >= rounds) return;
    const index = finished / every - 1;
    const order = ([name], place) => draw(seed, Math.floor(index / all.length), name, place);
    const shuffled = all.map((each, place) => [order(each, place), each]).sort(([a], [b]) => a - b);
    const [, [name, cause]] = shuffled[index % all.length];
    happened[name] = (happened[name] ?? 0) + 1;
    mishap = mishap
      .then(checkpoint)
      .then(() => cause([seed, index]))
      .catch(stage.fail);
  });

  await Promise.all([...workers, ...approvers].map((member) => member.ready || once(member, "ready")));
  const over = new AbortController();
  const following = follow(gate.inbox, over.signal).catch(stage.fail);
  await dispatch.run(Array.from({ length: rounds }, (_, round) => round));
  await mishap;
  await Promise.all(approvers.map((approver) => approver.kill()));
  await dispatch.run(await reopened(gate));
  await Promise.all(workers.map((worker) => worker.kill()));
  over.abort();
  await checkpoint();
  const trail = await verifyTrail(readTrail(stage.opened), { checkpoints });
  const stored = await storedBudgets(stage.opened);
  return {
    happened,
    trail,
    stored,
    followed: await following,
    reports: dispatch.reports,
    events: await gate.inbox.events(),
  };
}

/** One run against one database, in `folder`. A mishap comes after `every` so many finished rounds. */
export async function runChaos(options) {
  const { database, seed, folder, withoutGuard } = options;
  const postgres = database === "postgres" ? await startPostgres() : undefined;
  const store = postgres?.url ?? join(folder, "store", "holdpoint.db");
  const { servers, workers, approvers } = await startMembers({ store, seed, folder, withoutGuard });
  const members = [...servers, ...workers, ...approvers];

  let fail;
  const failure = new Promise((_, reject) => {
    fail = reject;
  });
  for (const member of members) member.on("error", fail);
  // So that a frozen worker is not left behind.
  const interrupt = (signal) => fail(new Error(`The run was stopped by ${signal}.`));
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  const watchdog = globalThis.setTimeout(
    () => fail(new Error("The run has stalled: a call has no ending.")),
    STALLED_MS,
  );
  try {
    const gate = await createGate({ store, policy: {} });
    const opened = await openStore(store);
    const stage = { servers, workers, approvers, postgres, gate, opened, watchdog, fail };
    const { happened, ...record } = await Promise.race([conduct(options, stage), failure]).finally(() =>
      Promise.all([gate.close(), opened.close()]),
    );
    const { faults, counts } = tally({ seed, folder, ...record });
    return { faults, counts: { rounds: options.rounds, ...counts, ...happened } };
  } finally {
    clearTimeout(watchdog);
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    await Promise.all(members.map((member) => member.kill()));
    await postgres?.remove();
  }
}
