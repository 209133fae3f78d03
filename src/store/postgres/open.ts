import type { Client, ClientConfig, Pool } from "pg";
import { newId } from "../../core/ids.js";
import type { EventRow } from "../rows.js";
import type { Store } from "../store.js";
import { ConnectionPool } from "./connection-pool.js";
import { isStartingUp } from "./errors.js";
import { Listener } from "./listener.js";
import type { PostgresLocation } from "./location.js";
import { migrate } from "./migrate.js";
import type { PostgresPool } from "./pool.js";
import { TIMEOUTS, withRetries } from "./timeouts.js";
import { Transactions } from "./transactions.js";

/**
 * `pg` takes three weaker modes for `verify-full`, and has every process print a long warning that it does. It takes
 * libpq's `sslrootcert=system`, which means `verify-full` under the usual authorities, for the name of a file.
 */
function withPlainSslMode(url: string): string {
  const start = url.indexOf("?") + 1;
  const query = new URLSearchParams(start ? url.slice(start) : "");
  const warns = /^(prefer|require|verify-ca)$/.test(query.get("sslmode") ?? "");
  if (query.get("sslrootcert") === "system") query.delete("sslrootcert");
  else if (!warns || query.get("uselibpqcompat") === "true") return url;
  query.set("sslmode", "verify-full");
  return url.slice(0, start) + query;
}

async function ownPool(url: string): Promise<Pool> {
  const { default: pg } = await import("pg");
  // Given to the pool, the time-out would also cut short a wait in its queue.
  class TimedClient extends pg.Client {
    constructor(config?: ClientConfig) {
      super({ ...config, connectionTimeoutMillis: TIMEOUTS.connectMs, pipeline: true });
    }
  }
  const pool = new pg.Pool({
    connectionString: withPlainSslMode(url),
    Client: TimedClient,
    fallback_application_name: "holdpoint",
    keepAlive: true,
    keepAliveInitialDelayMillis: 30_000,
    allowExitOnIdle: true,
  });
  // The pool has dropped the idle connection that broke, and the next transaction opens another.
  return pool.on("error", () => {});
}

/** Like the pool's own, but outside it: a client that is never given back would keep the pool from ending. */
function clientLike(pool: PostgresPool): Client {
  const { Client, options } = pool as unknown as { Client: new (options: unknown) => Client; options: unknown };
  return new Client(options);
}

export async function openPostgres(location: PostgresLocation): Promise<Store> {
  const { source, schema } = location;
  const pool = typeof source === "string" ? await ownPool(source) : source;
  const connections = new ConnectionPool(pool, location.label, { own: pool !== source });
  const listeners = new Set<(events?: EventRow[]) => void>();
  const committed = (events?: EventRow[]): void => {
    for (const listener of listeners) listener(events);
  };
  // Our own commits are passed on directly, so their notifications are ignored.
  const ownNotice = `${schema} ${newId()}`;
  const isFromOthers = (notice: string): boolean => notice !== ownNotice && notice.split(" ")[0] === schema;
  const listener = new Listener(() => clientLike(pool), isFromOthers, committed);
  const transactions = new Transactions(connections, location, ownNotice);
  const close = async (): Promise<void> => {
    listener.stop();
    await transactions.close();
    if (pool !== source) await (pool as Pool).end();
  };

  // After any other fault it is not tried again: a wrong address is a mistake to report at once.
  const key = await withRetries(
    () => connections.withConnection((connection) => migrate(connection, location)),
    isStartingUp,
  ).catch((error: unknown) => close().then(() => Promise.reject(error)));
  let closing: Promise<void> | undefined;
  return {
    paths: [],
    key,
    pollMs: 250,
    select: (sql, ...parameters) => transactions.select(sql, parameters),
    async commit(change) {
      const result = await transactions.commit(change);
      // Even a conflict may be with our own first try, whose reply was lost.
      committed(result?.events);
      return result !== undefined;
    },
    clock: () => transactions.clock(),
    read: (work) => transactions.run("read", work),
    write: (work) => transactions.run("write", work).finally(committed),
    onCommit(subscriber) {
      listeners.add(subscriber);
      listener.start();
    },
    async bytes() {
      const sql = `SELECT sum(pg_total_relation_size(oid)) AS bytes FROM pg_class
        WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r'`;
      return (await transactions.run("read", (tx) => tx.all<{ bytes: number }>(sql)))[0]?.bytes ?? 0;
    },
    // Dead rows go with the server's own vacuum.
    purge: async () => {},
    close: () => {
      closing ??= close();
      return closing;
    },
  };
}
