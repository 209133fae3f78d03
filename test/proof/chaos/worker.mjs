// An agent. It executes each round that it is sent, and sends back the results.
import { setTimeout } from "node:timers/promises";
import { OutcomeUnknown } from "holdpoint";
import { rootContext } from "../../../dist/gate/run-context.js";
import { execute } from "../../../dist/gate/submit.js";
import { wireGate } from "../../../dist/wiring/create-gate.js";
import { append, entries } from "../journal.mjs";
import { draw } from "../seeded.mjs";
import { persist, settings } from "./member.mjs";
import { ALLOWED, journals, LEASE_MS, roundOf } from "./plan.mjs";

const { seed, folder, gate: options } = settings;
const { starts, effects } = journals(folder);

function tool(name, more) {
  const number = { type: "number" };
  const input = { type: "object", properties: { round: number, slot: number, account: number, amount: number } };
  // It ignores its signal, as the worst of tools would.
  const run = async (args, { idempotencyKey: call, attempt }) => {
    const luck = (what) => draw(seed, args.round, args.slot, attempt, what);
    append(starts, { call, attempt, pid: process.pid });
    process.send({ started: true });
    await setTimeout(luck("before") * 30);
    append(effects, { call, tool: name, ...args });
    await setTimeout(luck("after") * 30);
    if (luck("reply") < 0.02) throw new OutcomeUnknown("The reply was lost.");
  };
  return { name, input, run, ...more };
}

const tools = [
  tool("pay"),
  ...ALLOWED.map((name) => tool(name)),
  tool("put", { effect: "idempotent", retry: { backoffMs: 10 } }),
  tool("transfer", {
    verify: (_, { idempotencyKey }) => (entries(effects, idempotencyKey)[0] ? "happened" : "absent"),
  }),
];
const { dependencies } = await persist(() => wireGate({ ...options, tools, leaseMs: LEASE_MS }));

process.on("message", async ({ round }) => {
  const { thread, key, calls } = roundOf(seed, round);
  const run = rootContext({ owner: "ana", thread, cwd: folder });
  const { status, results } = await persist(() => execute(dependencies, run, calls, { key }, { rejoin: !key }));
  process.send({ round, status, results: results.map(({ id, status }) => ({ id, status })) });
});
process.send({ ready: true });
