import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { createGate, OutcomeUnknown } from "../../src/index.js";
import { openLedger } from "../../src/ledger/open-ledger.js";
import { openSqlite } from "../../src/store/sqlite/open.js";
import { openPolicy } from "../../src/wiring/policy-file.js";
import { scratchFolder } from "../support/scratch.js";
import { openOn, scratchStore, tamper } from "../support/stores.js";
import { codeOf, refund } from "../support/world.js";

test("a retry whose commit is sent again, after its attempt has ended unknown too, gives no third attempt", async () => {
  const folder = scratchFolder();
  const path = join(folder, "store.db");
  let runs = 0;
  const pay = { name: "pay", run: () => Promise.reject(new OutcomeUnknown(`No reply to attempt ${++runs}.`)) };
  const gate = await createGate({ store: path, policy: { mode: "open" }, tools: [pay] });
  onTestFinished(() => gate.close());
  const round = await gate.run().execute([{ tool: "pay", args: {} }]);

  // As PostgreSQL's store does when the reply to a commit is lost.
  const store = await openSqlite(path);
  let lost = false;
  const commit = async (change) => {
    const committed = await store.commit(change);
    if (lost) return committed;
    lost = true;
    await gate.resume(round.id);
    return store.commit(change);
  };
  const policy = await openPolicy({}, folder, () => {});
  const ledger = openLedger({
    store: { ...store, commit },
    policy,
    limits: DEFAULT_LIMITS,
    approvers: [],
    leaseMs: 1000,
  });
  onTestFinished(() => ledger.close());
  await (await ledger.inbox()).resolve(round.results[0].id, { by: "ana", outcome: "retry" });

  await gate.resume(round.id);
  expect(runs).toBe(2);
});

test("a denial in a restored store is not overwritten from a state that a process cached before the restore", async () => {
  const path = scratchStore();
  const policy = { require: { tool: "refund", quorum: 2 } };
  const [first, second] = [await openOn(path, { policy }), await openOn(path, { policy })];
  const { request } = await first.step([refund]);
  await tamper(path, "CREATE TABLE backup AS SELECT * FROM rounds");
  await first.inbox.approve(request.id, { by: "fay" });

  await tamper(path, "UPDATE rounds SET (version, revision, data) = (SELECT version, revision, data FROM backup)");
  // The round has now had as many writes as it had with the lost vote.
  await second.inbox.deny(request.id, { by: "fay" });
  expect(await codeOf(first.inbox.approve(request.id, { by: "fred" }))).toBe("already_decided");
});
