import { join } from "node:path";
import { onTestFinished } from "vitest";
import { newId } from "../../src/core/ids.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { totalId } from "../../src/ledger/judge.js";
import { openLedger } from "../../src/ledger/open-ledger.js";
import { openStore } from "../../src/wiring/open-store.js";
import { openPolicy } from "../../src/wiring/policy-file.js";
import { scratchFolder } from "../support/scratch.js";
import { scratchStore } from "../support/stores.js";
import { LEASE_MS, TOOLS } from "./reference-model.js";

/** The real ledger and store, on a clock that the test moves. */
export async function openStage(document) {
  const real = await openStore(scratchStore());
  const stage = { now: Date.now(), twice: false, effects: join(scratchFolder(), "effects") };
  const timed = (work) => (tx) => work({ ...tx, now: stage.now });
  const store = {
    ...real,
    select: async (...query) => ({ ...(await real.select(...query)), now: stage.now }),
    clock: () => stage.now,
    async commit(change) {
      if (stage.twice) await real.commit(change);
      return real.commit(change);
    },
    read: (work) => real.read(timed(work)),
    async write(work) {
      if (stage.twice) await real.write(timed(work));
      return real.write(timed(work));
    },
  };
  const policy = await openPolicy(document, "/", () => {});
  const { ledger, inbox, close } = openLedger({
    store,
    policy,
    limits: DEFAULT_LIMITS,
    leaseMs: LEASE_MS,
    approvers: [],
  });
  onTestFinished(close);
  const people = await inbox();
  const used = async (name, value) => (await people.budgets({ idPrefix: totalId(store, name, [value]) }))[0]?.used ?? 0;
  return Object.assign(stage, { ledger, inbox: people, used });
}

export function submissionOf(names, thread, amount = 100) {
  const calls = names.map((name) => {
    const { attempts, verifiable = false } = TOOLS[name];
    const effect = attempts > 1 ? "idempotent" : "irreversible";
    const schema = { type: "object", properties: { amount: { type: "number" } } };
    const tool = { name, effect, risk: "medium", secrets: [], attempts, verifiable, schema };
    return { callId: "", tool, parsed: true, args: { amount } };
  });
  const run = {
    owner: "ana",
    thread,
    lineage: [{ id: "run" }],
    cwd: "/",
    home: "/",
    permissions: {},
    unattended: false,
  };
  return { gate: "model", run, calls, key: newId(), leaseMs: LEASE_MS };
}
