import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { createGate } from "../../src/index.js";
import { ConnectionPool } from "../../src/store/postgres/connection-pool.js";
import { locateUrl } from "../../src/store/postgres/location.js";
import { migrate } from "../../src/store/postgres/migrate.js";
import { POSTGRES_MIGRATIONS } from "../../src/store/postgres/schema.js";
import { schemaOf, scratchSchema, sql } from "../support/postgres.js";
import { CLI, start } from "../support/processes.js";
import { openOn } from "../support/stores.js";
import { codeOf, failureOf, lookup, refund, statuses } from "../support/world.js";

/** As a later version of Holdpoint would, which has one more migration. */
async function upgrade(url, migration) {
  const pool = new pg.Pool({ connectionString: url });
  const migrations = [...POSTGRES_MIGRATIONS, migration];
  const connections = new ConnectionPool(pool, "", { own: false });
  return connections
    .withConnection((connection) => migrate(connection, locateUrl(url), migrations))
    .finally(() => pool.end());
}

test("a later migration is applied once by racing processes, and an older process then runs nothing", async () => {
  const url = scratchSchema();
  const { step, ran } = await openOn(url);
  const keys = await Promise.all([1, 2, 3, 4].map(() => upgrade(url, "CREATE TABLE later AS SELECT 1 AS one")));
  expect(new Set(keys).size).toBe(1);
  expect([await codeOf(step([lookup])), ran()]).toEqual(["store_too_new", []]);
});

test("a migration that fails leaves the store as it was", async () => {
  const url = scratchSchema();
  const { step } = await openOn(url);
  await step([refund]);
  await failureOf(upgrade(url, "DELETE FROM threads; SELECT 1 / 0"));
  expect(await (await openOn(url)).inbox.list()).toHaveLength(1);
});

test("a schema that has another program's tables is refused, and left as it was", async () => {
  const url = scratchSchema();
  await sql(url, `CREATE SCHEMA ${schemaOf(url)}; CREATE TABLE ${schemaOf(url)}.orders ()`);
  const message = expect.stringContaining("another program's");
  expect(await failureOf(createGate({ store: url }))).toMatchObject({ code: "store_corrupt", message });
  expect(await sql(url, `SELECT tablename FROM pg_tables WHERE schemaname = '${schemaOf(url)}'`)).toHaveLength(1);
});

// These make a role and a database, which the user of a database that was given to us may not be allowed to.
const ownServer = test.skipIf(process.env.HOLDPOINT_TEST_POSTGRES);

ownServer("a user who may create nothing is told so, and can use an empty schema that is theirs", async () => {
  const admin = scratchSchema();
  const name = schemaOf(admin);
  await sql(admin, `CREATE ROLE ${name} LOGIN PASSWORD 'p@ss/word'`);
  const url = Object.assign(new URL(admin), { username: name, password: "p%40ss%2Fword" }).href;
  expect((await failureOf(createGate({ store: url }))).message).toContain("needs to own the schema");
  await sql(admin, `CREATE SCHEMA ${name} AUTHORIZATION ${name}`);
  expect(statuses(await (await openOn(url)).step([lookup]))).toEqual(["succeeded"]);
});

ownServer("a database that cannot hold all of Unicode is refused", async () => {
  const admin = new pg.Client(scratchSchema());
  await admin.connect();
  onTestFinished(() => admin.end());
  await admin.query("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
  const store = Object.assign(new URL(scratchSchema()), { pathname: "/latin" }).href;
  expect((await failureOf(createGate({ store }))).message).toContain("LATIN1");
});

test("the CLI finds the store in HOLDPOINT_STORE, and its password in PGPASSWORD", async () => {
  const url = new URL(scratchSchema());
  const { step } = await openOn(url.href);
  const { request } = await step([refund]);
  const env = {
    PGPASSWORD: decodeURIComponent(url.password),
    HOLDPOINT_STORE: Object.assign(url, { password: "" }).href,
  };
  const run = (...args) => start(process.execPath, [CLI, ...args], { env }).ended;
  expect(await run("approve", request.id.slice(0, 4))).toMatchObject({ code: 0, stderr: "" });
  expect(statuses(await step([refund]))).toEqual(["succeeded"]);
  expect(await run("backup", "copy.db")).toMatchObject({ code: 1, stderr: expect.stringContaining("pg_dump") });
});

// A test cannot fill a real server's disk, so a trigger raises the server's own error at the claim's commit.
test("a full disk at the claim gives a coded error, and no tool starts", async () => {
  const url = scratchSchema();
  const { inbox, step, ran } = await openOn(url);
  await inbox.approve((await step([refund])).request.id, { by: "ana" });
  await sql(
    url,
    `CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
     CREATE CONSTRAINT TRIGGER fail AFTER UPDATE ON calls INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION fail()`,
  );
  const message = expect.stringContaining("disk is full");
  expect([await failureOf(step([refund])), ran()]).toMatchObject([{ code: "store_unavailable", message }, []]);
  await sql(url, "DROP TRIGGER fail ON calls");
  expect([statuses(await step([refund])), ran()]).toEqual([["succeeded"], ["refund"]]);
});
