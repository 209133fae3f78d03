import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { expect, inject, onTestFinished, test } from "vitest";
import { findProgram } from "../../scripts/system-packages.mjs";
import { freePort, serveDatabase, unprivilegedFolder } from "../../scripts/throwaway-postgres.mjs";
import { createGate } from "../../src/index.js";
import { openStore } from "../../src/wiring/open-store.js";
import { schemaOf, scratchSchema } from "../support/postgres.js";
import { openOn } from "../support/stores.js";
import { codeOf, lookup, refund, statuses } from "../support/world.js";

const pgbouncer = findProgram("pgbouncer", ["/usr/sbin"]);

const SESSION = `
  SELECT (SELECT array_agg(name || setting) FROM pg_settings WHERE name !~ '^(application_name|plpgsql)')::text AS settings,
    (SELECT count(*) FROM pg_listening_channels()) AS channels, (SELECT count(*) FROM pg_prepared_statements) AS prepared,
    (SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'advisory') AS locks`;

function poolOn(options) {
  const pool = new pg.Pool({ connectionString: inject("postgres"), ...options }).on("error", () => {});
  onTestFinished(() => pool.end());
  return pool;
}

/** One gate waits, and another decides. */
async function approveAcross(agent, approver) {
  const round = agent.run.execute([lookup, refund]);
  await expect.poll(() => approver.inbox.list()).toHaveLength(1);
  await approver.inbox.approve((await approver.inbox.list())[0].id, { by: "ana" });
  expect(statuses(await round)).toEqual(["succeeded", "succeeded"]);
  expect(agent.ran()).toEqual(["lookup", "refund"]);
}

test("a program's own pool, even of one client and with its own habits, is used and left as it was", async () => {
  const url = scratchSchema();
  const options = "-c default_transaction_isolation=serializable -c synchronous_commit=off";
  const pool = poolOn({ max: 1, options, types: { getTypeParser: () => (text) => `theirs: ${text}` } });
  const before = (await pool.query(SESSION)).rows;
  const agent = await openOn({ pool, schema: schemaOf(url) });
  await approveAcross(agent, await openOn(url));
  await agent.gate.close();
  expect((await pool.query(SESSION)).rows).toEqual(before);

  const store = await openStore({ pool, schema: schemaOf(url) });
  const durability = await store.write((tx) => tx.all("SELECT current_setting('synchronous_commit') AS commit"));
  expect(durability).toEqual([{ commit: "on" }]);
  await store.close();
  expect([pool.totalCount, pool.idleCount]).toEqual([1, 1]);
});

test("a single client, or a misspelt option beside a pool, is refused", async () => {
  expect(await codeOf(createGate({ store: new pg.Client() }))).toBe("invalid_input");
  expect(await codeOf(createGate({ store: { pool: poolOn(), scheme: "mine" } }))).toBe("invalid_input");
});

test.skipIf(!pgbouncer)("behind a transaction pooler it works, and leaves nothing on the shared session", async () => {
  const direct = new URL(scratchSchema());
  const owner = unprivilegedFolder();
  const port = await freePort();
  const { hostname, username, password, pathname } = direct;
  writeFileSync(join(owner.cwd, "users"), `"${username}" "${decodeURIComponent(password)}"\n`);
  const settings = [
    ...["[databases]", `${pathname.slice(1)} = host=${hostname} port=${direct.port || 5432}`],
    ...["[pgbouncer]", "listen_addr = 127.0.0.1", `listen_port = ${port}`, "unix_socket_dir ="],
    ...["auth_type = md5", "auth_file = users", "pool_mode = transaction", "default_pool_size = 1"],
  ];
  writeFileSync(join(owner.cwd, "pgbouncer.ini"), settings.join("\n"));
  const pooled = Object.assign(new URL(direct), { host: `127.0.0.1:${port}` }).href;
  const stop = await serveDatabase(pooled, [pgbouncer, "pgbouncer.ini"], owner);
  onTestFinished(() => stop("KILL").then(() => rmSync(owner.cwd, { recursive: true })));

  const neighbour = poolOn({ connectionString: pooled });
  const before = (await neighbour.query(SESSION)).rows;
  const [agent, approver] = await Promise.all([openOn(pooled), openOn(pooled)]);
  await approveAcross(agent, approver);
  expect((await neighbour.query(SESSION)).rows).toEqual(before);
});
