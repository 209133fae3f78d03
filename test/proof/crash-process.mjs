// An agent that is killed at a named fault point, or the process that takes over from such agents.
// The points are put in from outside, by wrapping the built code: the product has no switch for them.
import { OutcomeUnknown } from "holdpoint";
import { rootContext } from "../../dist/gate/run-context.js";
import { execute } from "../../dist/gate/submit.js";
import { Transactions } from "../../dist/store/postgres/transactions.js";
import { TransactionQueue } from "../../dist/store/sqlite/transactions.js";
import { wireGate } from "../../dist/wiring/create-gate.js";
import { append, entries } from "./journal.mjs";

const { store, folder, victim, recover } = JSON.parse(process.argv[2]);
const effects = `${folder}/effects`;
const visits = new Map();

function reach(point) {
  visits.set(point, (visits.get(point) ?? 0) + 1);
  if (victim?.point === (visits.get(point) === 1 ? point : `${point}, again`)) process.kill(process.pid, "SIGKILL");
}

const pay = {
  name: "pay",
  run({ slot }, { thread }) {
    reach("tool: before its effect");
    append(effects, { thread, slot });
    reach("tool: after its effect");
    if (victim?.point.startsWith("verify")) throw new OutcomeUnknown("The reply was lost.");
  },
};
const verify = ({ slot }, { thread }) =>
  entries(effects).some((each) => each.thread === thread && each.slot === slot) ? "happened" : "absent";
const tools = [pay, { ...pay, name: "pay_and_verify", verify }];
const { gate, dependencies } = await wireGate({ store, policy: {}, tools, ...(victim && { leaseMs: 300 }) });

function step({ thread, tool, key }, waitMs) {
  const calls = [0, 1].map((slot) => ({ tool, args: { slot } }));
  return execute(
    dependencies,
    rootContext({ owner: "ana", thread, cwd: folder }),
    calls,
    { key, waitMs },
    { rejoin: !key },
  );
}

async function runUntilKilled() {
  let operation;
  const wrap = (target, method, name = method) => {
    const real = target[method];
    target[method] = async (...args) => {
      operation = name;
      const answer = await real(...args);
      operation = undefined;
      reach(`${name}: committed`);
      return answer;
    };
  };
  for (const method of ["submit", "claim", "settle", "verify"]) wrap(dependencies.ledger, method);
  wrap(gate.inbox, "approve", "decide");
  // Inside a transaction of its own, so that there is a moment between the writing and the commit.
  const written = (change) => async (tx) => {
    const committed = await tx.commit(change);
    // A renewal is written too, but has no events.
    if (committed && change.events.length > 0) reach(`${operation}: written`);
    return committed;
  };
  TransactionQueue.prototype.commit = function (change) {
    return this.write(written(change));
  };
  Transactions.prototype.commit = async function (change) {
    return (await this.run("write", written(change))) ? {} : undefined;
  };
  await gate.inbox.approve((await step(victim, 0)).request.id, { by: "ana" });
  await step(victim);
}

/** Does as the agent's user would: repeats the step, and approves it unless that was done before. */
async function takeOver(scenario) {
  for (let asked = false; ; ) {
    const { status, request, results } = await step(scenario, 100);
    if (status !== "pending") return { asked, results: results.map((result) => result.status) };
    if (request?.status !== "waiting") continue;
    asked = true;
    if ((await gate.inbox.list({ status: "decided", thread: scenario.thread })).length > 0) return { asked };
    await gate.inbox.approve(request.id, { by: "ana" });
  }
}

if (victim) await runUntilKilled();
else console.log(JSON.stringify(await Promise.all(recover.map(takeOver))));
await gate.close();
