// Opens a store and lists its open requests, unless it is killed just after the statement that holds `dieAt`.
import { createGate } from "holdpoint";
import { Connection as Postgres } from "../../dist/store/postgres/connection.js";
import { Connection as Sqlite } from "../../dist/store/sqlite/connection.js";

const { store, dieAt } = JSON.parse(process.argv[2]);
const dieAfter = (sql) => dieAt && sql.includes(dieAt) && process.kill(process.pid, "SIGKILL");

const [{ run }, { query }] = [Sqlite.prototype, Postgres.prototype];
Sqlite.prototype.run = function (sql, ...values) {
  run.call(this, sql, ...values);
  dieAfter(sql);
};
Postgres.prototype.query = function (sql, ...rest) {
  return query.call(this, sql, ...rest).finally(() => dieAfter(sql));
};

const gate = await createGate({ store, policy: {} });
console.log(JSON.stringify((await gate.inbox.list()).map(({ id }) => id)));
await gate.close();
