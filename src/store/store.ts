import type { Change } from "./change.js";
import type { EventRow, SqlValue } from "./rows.js";

/**
 * What the store and a transaction in it both offer. SQL is what every database accepts, with `?` for each parameter.
 * Text from outside goes in parameters only.
 */
export interface Session {
  /** One SELECT, with the store's clock in milliseconds. Each table's name must directly follow FROM or JOIN. */
  select<Row>(sql: string, ...parameters: SqlValue[]): Promise<{ rows: Row[]; now: number }>;
  /**
   * Writes the change whole. False if it conflicts with another writer's, or with its own first try whose reply was
   * lost. Either way the caller loads the round again.
   */
  commit(change: Change): Promise<boolean>;
  /** The store's clock, where it is known without asking. */
  clock?(): number | undefined;
}

/** For work of several statements. A call's own life needs none. */
export interface Transaction extends Session {
  /** The store's clock, in milliseconds, when the transaction began or last took a lock. */
  readonly now: number;
  all<Row>(sql: string, ...parameters: SqlValue[]): Promise<Row[]>;
  /** It may resolve before the statement has run. Later ones still come after it, and its failure fails them. */
  run(sql: string, ...parameters: SqlValue[]): Promise<void>;
  /** Adds an event to the audit trail's chain. */
  append(event: Omit<EventRow, "seq">): Promise<void>;
  /** Selects rows of one table, and keeps other writers from them until the transaction ends. */
  lock<Row>(select: string, ...parameters: SqlValue[]): Promise<Row[]>;
}

export type Work<Result> = (tx: Transaction) => Promise<Result>;

/** Its `commit` resolves once the change is on disk. */
export interface Store extends Session {
  /** Real paths of the store's files, which a policy keeps agents away from. */
  readonly paths: string[];
  /** Keys the digests of secrets. */
  readonly key: string;
  /** How often to look for other processes' commits while somebody waits. */
  readonly pollMs: number;
  /** The work sees one snapshot. It must use the store only through its transaction. */
  read<Result>(work: Work<Result>): Promise<Result>;
  /**
   * Resolves once the work is on disk. If the work throws, nothing of it is kept. It must use the store only through
   * its transaction. Writes can overlap, so it must `lock` what it reads in order to change. It may be run again, even
   * after it was kept, if the connection broke during the commit; `store_unavailable` too leaves that open.
   */
  write<Result>(work: Work<Result>): Promise<Result>;
  /** A hint that something was committed, with all its events where they are known. It only shortens a wait. */
  onCommit(listener: (events?: EventRow[]) => void): void;
  /** The room that it takes on disk. */
  bytes(): Promise<number>;
  /** Drops copies of deleted rows that the database still holds, as far as it can. `thorough` may rewrite it. */
  purge(options?: { thorough?: boolean }): Promise<void>;
  close(): Promise<void>;
}
