// The same work on a store of 10,000 calls and on one of 1,000,000. It needs 6 GB of disk.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { createGate } from "../../dist/index.js";
import { loadDriver } from "../../dist/store/sqlite/driver.js";
import { mediansOf, rateOf, report, scratchFolder, shown } from "../measure.mjs";
import { nextCall, POLICY, refund, requireRan } from "../refunds.mjs";

const [THREADS, CALLS_A_THREAD, COPIES, OPEN] = [500, 20, 99, 200];

const open = (store) => createGate({ store, policy: POLICY, tools: [refund] });

async function approved(gate, run, call, remember) {
  const { id, request } = await run.execute([call], { key: call.id, waitMs: 0 });
  await gate.inbox.approve(request.id, { by: "ana", remember });
  requireRan(await gate.resume(id));
}

/** Real calls, each approved and run. Every tenth leaves a grant. */
async function makeHistory(store) {
  const gate = await open(store);
  const fill = async (_, thread) => {
    const run = gate.run({ owner: "ana", thread: `past-${thread}` });
    for (let call = 0; call < CALLS_A_THREAD; call++) await approved(gate, run, nextCall(), call % 10 === 0);
  };
  await Promise.all(Array.from({ length: THREADS }, fill));
  await gate.close();
}

/** Copies every row under new ids, since making a million calls one by one would take a quarter of an hour. */
async function multiply(store, original) {
  const database = new (await loadDriver()).DatabaseSync(store);
  database.exec(`PRAGMA synchronous = OFF; PRAGMA cache_size = -500000; ATTACH '${original}' AS original`);
  for (let copy = 0; copy < COPIES; copy++) {
    const mark = `'${copy.toString(16).padStart(3, "0")}'`;
    const fresh = (column) => `substr(${column}, 1, length(${column}) - 3) || ${mark}`;
    const older = (column) => `${mark} || substr(${column}, 4)`;
    const inRound = (column, round = "round_id") => `replace(${column}, ${round}, ${older(round)})`;
    database.exec(`BEGIN;
      INSERT INTO threads SELECT ${fresh("id")} || 'c', owner, name || '-' || ${mark} FROM original.threads;
      INSERT INTO rounds (id, thread_id, gate, handle, created_at, version, delivered, data)
        SELECT ${older("id")}, ${fresh("thread_id")} || 'c', gate, handle, created_at, version, delivered,
          ${inRound("data", "id")} FROM original.rounds;
      INSERT INTO calls (id, round_id, position, status, search)
        SELECT ${inRound("id")}, ${older("round_id")}, position, status, search FROM original.calls;
      INSERT INTO contents
        SELECT ${fresh("scope")} || 'c', hash, data FROM original.contents WHERE scope IN (SELECT id FROM original.threads);
      INSERT INTO contents
        SELECT ${older("scope")}, hash, data FROM original.contents WHERE scope IN (SELECT id FROM original.rounds);
      INSERT INTO requests (id, round_id, owner, thread, status)
        SELECT ${fresh("id")} || 'c', ${older("round_id")}, owner, thread, status FROM original.requests;
      INSERT INTO grants (id, thread_id, owner, thread, lookup, data)
        SELECT ${fresh("id")} || 'c', ${fresh("thread_id")} || 'c', owner, thread, ${fresh("lookup")} || 'c', data
        FROM original.grants;
      INSERT INTO events (at, owner, thread, gate, round_id, data)
        SELECT at, owner, thread, gate, ${older("round_id")}, data FROM original.events;
      COMMIT`);
  }
  database.exec("PRAGMA synchronous = FULL; PRAGMA main.wal_checkpoint(TRUNCATE)");
  database.close();
}

/** By name, the steps to time on this store. */
async function stepsOn(gate) {
  const run = gate.run({ owner: "ana", thread: "past-0" });
  const submit = async () => {
    const call = nextCall();
    if (!(await run.execute([call], { key: call.id, waitMs: 0 })).request) throw new Error("It was not held.");
  };
  for (let made = 0; made < OPEN; made++) await submit();
  const granted = nextCall();
  await approved(gate, run, granted, true);
  return {
    "a page of the inbox": async () => {
      if ((await gate.inbox.list({ limit: 50 })).length !== 50) throw new Error("The page is not full.");
    },
    "a submission": submit,
    "a call that a grant covers": async () => requireRan(await run.execute([granted], { waitMs: 0 })),
  };
}

export default async function history({ rounds = 9 }) {
  const [small, large] = ["small.db", "large.db"].map((name) => join(scratchFolder(), name));
  await makeHistory(small);
  copyFileSync(small, large);
  await multiply(large, small);

  const gates = [await open(small), await open(large)];
  const [few, many] = [await stepsOn(gates[0]), await stepsOn(gates[1])];
  const msOf = (step) => async () => 1000 / (await rateOf(step, { ms: 150 }));
  for (const what of Object.keys(few)) {
    const ms = await mediansOf(rounds, { few: msOf(few[what]), many: msOf(many[what]) });
    const baseline = `${shown(ms.few, " ms")} with 10,000`;
    report(`${what}, with 1,000,000`, {
      measured: shown(ms.many, " ms"),
      baseline,
      figure: ms.many / ms.few,
      atMost: 1.5,
    });
  }
  await Promise.all(gates.map((gate) => gate.close()));
}
