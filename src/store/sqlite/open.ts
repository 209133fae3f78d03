import { existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Store } from "../store.js";
import { Connection, IN_MEMORY } from "./connection.js";
import { loadDriver } from "./driver.js";
import { storeError } from "./errors.js";
import { prepareDatabase } from "./format.js";
import { TransactionQueue } from "./transactions.js";

/** Every writer waits while the file is rewritten. */
const MAX_BYTES_REWRITTEN = 100_000_000;

/** Makes the file ourselves, since it will hold secrets and SQLite would let others read it. */
function createPrivately(path: string): string {
  // Closing any descriptor of a database drops this process's locks on it, so an existing one is not opened.
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, "", { flag: "a", mode: 0o600 });
  }
  return realpathSync(path);
}

export async function connect(location: string): Promise<{ connection: Connection; key: string }> {
  let connection: Connection | undefined;
  try {
    const { DatabaseSync } = await loadDriver();
    const path = location === IN_MEMORY ? location : createPrivately(resolve(location));
    const opened = new Connection(new DatabaseSync(path), path);
    connection = opened;
    await prepareDatabase(opened);
    const [row] = await opened.retryWhileBusy(() =>
      opened.all<{ value: string }>("SELECT value FROM settings WHERE name = 'key'"),
    );
    if (!row) throw new Error("its settings are malformed");
    opened.watchLog();
    return { connection, key: row.value };
  } catch (error) {
    connection?.rollBack();
    connection?.close();
    throw storeError(location, error);
  }
}

export async function openSqlite(location: string): Promise<Store> {
  const { connection, key } = await connect(location);
  const listeners: Parameters<Store["onCommit"]>[0][] = [];
  const queue = new TransactionQueue(connection, (events) => {
    for (const listener of listeners) listener(events);
  });
  const bytes = async (): Promise<number> => {
    const sql = "SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size";
    return (await queue.select<{ bytes: number }>(sql, [])).rows[0]?.bytes ?? 0;
  };
  let closing: Promise<void> | undefined;
  return {
    paths: location === IN_MEMORY ? [] : ["", "-wal", "-shm", "-journal"].map((suffix) => connection.path + suffix),
    key,
    pollMs: 25,
    select: (sql, ...parameters) => queue.select(sql, parameters),
    commit: (change) => queue.commit(change),
    clock: () => Date.now(),
    read: (work) => queue.read(work),
    write: (work) => queue.write(work),
    onCommit: (listener) => void listeners.push(listener),
    bytes,
    purge: async ({ thorough } = {}) => {
      // Even with secure_delete, a row that once moved between pages can leave a copy in a page's unused space.
      if (thorough && (await bytes()) <= MAX_BYTES_REWRITTEN) {
        await queue.outsideTransaction(() => connection.retryWhileBusy(() => connection.exec("VACUUM")));
      }
      // The log keeps old pages until it is emptied, which another process's transaction can put off.
      await queue.outsideTransaction(() =>
        connection.retryWhileBusy(() => {
          const [result] = connection.all<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)");
          if (result?.busy) throw storeError(connection.path, new Error("database is locked"));
        }),
      );
    },
    close: () => {
      closing ??= queue.close().then(() => connection.close());
      return closing;
    },
  };
}
