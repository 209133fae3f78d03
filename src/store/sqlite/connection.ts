import { statSync } from "node:fs";
import { HoldpointError } from "../../core/errors.js";
import { sleep } from "../../runtime/signals.js";
import type { SqlValue } from "../rows.js";
import type { Database, Statement } from "./driver.js";
import { isBusy, storeError } from "./errors.js";

/** How long another process may hold the lock before we give up. */
export const BUSY_TIMEOUT_MS = 10_000;

/** A short, random wait, so that processes that collided do not collide again. */
export function backOff(waitedMs: number): Promise<void> {
  return sleep(1 + Math.random() * Math.min(2 + waitedMs / 10, 25));
}

export const IN_MEMORY = ":memory:";

/** Tells a file from any that later takes its name. Undefined if there is none. */
function fileIdentity(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && `${stats.dev}:${stats.ino}`;
}

/** A database whose statements are prepared once and whose errors become `HoldpointError`s. */
export class Connection {
  readonly path: string;
  readonly #database: Database;
  readonly #statements = new Map<string, Statement>();
  /** By path, the identity of each file that this connection has open. */
  readonly #files = new Map<string, string | undefined>();

  constructor(database: Database, path: string) {
    this.#database = database;
    this.path = path;
    if (path !== IN_MEMORY) this.#files.set(path, fileIdentity(path));
  }

  /** Also watches the write-ahead log and its index, which exist once the database has been read. */
  watchLog(): void {
    if (this.path === IN_MEMORY) return;
    for (const path of [`${this.path}-wal`, `${this.path}-shm`]) this.#files.set(path, fileIdentity(path));
  }

  /** SQLite goes on writing to a file that was deleted or replaced, and whatever it commits there is lost. */
  requireSameFiles(): void {
    const moved = this.#movedFile();
    if (moved === undefined) return;
    const message = `The store's file ${moved} was deleted or replaced while it was open. Restart this process.`;
    throw new HoldpointError("store_unavailable", message);
  }

  all<Row>(sql: string, ...parameters: SqlValue[]): Row[] {
    return this.#coded(() => this.#prepared(sql).all(...parameters) as Row[]);
  }

  /** Gives the number of rows that it changed. */
  run(sql: string, ...parameters: SqlValue[]): number {
    return this.#coded(() => this.#prepared(sql).run(...parameters).changes);
  }

  exec(script: string): void {
    this.#coded(() => this.#database.exec(script));
  }

  /** Ends whatever transaction is open. After some errors SQLite has done so itself. */
  rollBack(): void {
    try {
      this.#database.exec("ROLLBACK");
    } catch {}
  }

  /**
   * Repeats a step while the database is locked. SQLite's own busy handler would block the event loop, and
   * with it the lock's holder, if that is another gate in this process.
   */
  async retryWhileBusy<Result>(step: () => Result, timeoutMs: number = BUSY_TIMEOUT_MS): Promise<Result> {
    const started = performance.now();
    for (;;) {
      try {
        return step();
      } catch (error) {
        this.rollBack();
        const waitedMs = performance.now() - started;
        if (!isBusy(error) || waitedMs > timeoutMs) throw error;
        await backOff(waitedMs);
      }
    }
  }

  close(): void {
    try {
      // The Node 20 driver keeps the file open until its statements are collected. Until then a copy of the file
      // alone would lack whatever is still in the log, and the next process would have to read that log through.
      // If the file was replaced, the log may be its successor's by now, and must be left alone.
      if (this.#movedFile() === undefined) this.#database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    } catch {}
    this.#statements.clear();
    this.#database.close();
  }

  #movedFile(): string | undefined {
    return this.#coded(() => [...this.#files].find(([path, identity]) => fileIdentity(path) !== identity)?.[0]);
  }

  #prepared(sql: string): Statement {
    if (!this.#statements.has(sql)) this.#statements.set(sql, this.#database.prepare(sql));
    return this.#statements.get(sql) as Statement;
  }

  #coded<Result>(step: () => Result): Result {
    try {
      return step();
    } catch (error) {
      throw storeError(this.path, error);
    }
  }
}
