import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { hasWalFix, loadDriver } from "../../src/store/sqlite/driver.js";
import { entries } from "../proof/journal.mjs";
import { newSite } from "../server/site.js";
import { ROOT, start } from "../support/processes.js";
import { scratchFolder } from "../support/scratch.js";
import { openOn } from "../support/stores.js";
import { failureOf, refund, statuses } from "../support/world.js";

test("a database that is locked at the claim gives a coded error, and no tool starts", async () => {
  const store = join(scratchFolder(), "store.db");
  const other = new (await loadDriver()).DatabaseSync(store);
  onTestFinished(() => other.close());
  let checks = 0;
  // The second check is the one just before the claim.
  const precondition = () => void (++checks === 2 && other.exec("BEGIN IMMEDIATE"));
  const { gate, inbox, step, ran } = await openOn(store, { changes: { refund: { precondition } } });
  const round = await step([refund]);
  await inbox.approve(round.request.id, { by: "ana" });

  // A hundred times as fast, to spare the wait for the lock.
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now() * 100);
  const error = await failureOf(gate.resume(round.id)).finally(() => clock.mockRestore());
  expect([error, ran()]).toMatchObject([{ code: "store_unavailable", message: expect.stringContaining("locked") }, []]);
  other.exec("ROLLBACK");
  expect([statuses(await step([refund])), ran()]).toEqual([["succeeded"], ["refund"]]);
});

test("wherever the disk fills up, the error is coded, and a tool has started only under a claim on disk", async () => {
  const outcomes = new Set();
  // In blocks of 512 bytes: a limit on the size of files, which the store's log meets a step later each time.
  for (let blocks = 64; !outcomes.has("done"); blocks += 32) {
    const folder = scratchFolder();
    const [store, effectsFile] = [join(folder, "store.db"), join(folder, "effects")];
    const before = await openOn(store);
    await before.inbox.approve((await before.step([refund])).request.id, { by: "ana" });
    await before.gate.close();

    const run = { owner: "ana", thread: "t", cwd: "/" };
    const job = {
      gate: { store, policy: {}, leaseMs: 2000 },
      effectsFile,
      run,
      calls: [refund],
      execute: { key: "step" },
    };
    const command = [process.execPath, `${ROOT}test/support/agent-process.mjs`, JSON.stringify(job)];
    const { stdout } = await start("sh", ["-c", `ulimit -f ${blocks}; exec "$@"`, "sh", ...command], { input: "go\n" })
      .ended;
    const { error, status } = JSON.parse(stdout.trim().split("\n").at(-1));
    const ran = entries(effectsFile).length;
    outcomes.add(status ?? `${error.code} after ${ran}`);

    const after = await openOn(store);
    const claims = (await after.inbox.events()).filter(({ type }) => type === "call.running");
    expect(claims.length).toBeGreaterThanOrEqual(ran);
    await after.run.execute([refund], { key: "step" });
    expect(after.ran()).toHaveLength(1 - claims.length);
  }
  expect([...outcomes]).toEqual(["store_unavailable after 0", "store_unavailable after 1", "done"]);
});

test.each([
  ["deleted", (store) => rmSync(store)],
  ["moved away", (store) => renameSync(store, `${store}.old`)],
  [
    "replaced",
    (store) => {
      writeFileSync(`${store}.new`, "");
      renameSync(`${store}.new`, store);
    },
  ],
  ["parted from its log", (store) => rmSync(`${store}-wal`)],
])("a server whose file was %s acknowledges nothing, and is not ready", async (_, damage) => {
  const { agent, ana, location, logs } = await newSite({ store: join(scratchFolder(), "store.db") });
  const { request } = await agent.post("/v1/rounds", { tool: "refund", args: {} });
  damage(location);
  const replies = [await ana.call("POST", `/v1/requests/${request.id}/approve`, {}), await ana.call("GET", "/readyz")];
  expect(replies).toMatchObject(Array(2).fill({ status: 503, body: { code: "store_unavailable" } }));
  expect(JSON.stringify(logs)).toContain("was deleted or replaced");
});

test("a gate whose file goes just before a claim starts no tool", async () => {
  const store = join(scratchFolder(), "store.db");
  let checks = 0;
  const precondition = () => void (++checks === 2 && rmSync(store));
  const { inbox, step, gate, ran } = await openOn(store, { changes: { refund: { precondition } } });
  const round = await step([refund]);
  await inbox.approve(round.request.id, { by: "ana" });
  expect([(await failureOf(gate.resume(round.id))).code, ran()]).toEqual(["store_unavailable", []]);
});

test("Node's own SQLite is used only where it has the fix for the write-ahead log", async () => {
  expect(["3.44.6", "3.50.7", "3.51.3", "3.53.0", "4.0.0"].filter((version) => !hasWalFix(version))).toEqual([]);
  expect(["3.44.5", "3.47.2", "3.50.4", "3.51.2", "3.9.9", ""].filter(hasWalFix)).toEqual([]);
  const database = new (await loadDriver()).DatabaseSync(":memory:");
  onTestFinished(() => database.close());
  expect(hasWalFix(database.prepare("SELECT sqlite_version() AS version").get().version)).toBe(true);
});
