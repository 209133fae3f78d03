export type SqlValue = string | number | null;

/** SQL that every database accepts, with `?` for each parameter. Text from outside goes in parameters only. */
export interface Transaction {
  /** The store's clock, in milliseconds, when the transaction began. */
  readonly now: number;
  /** The clause that locks selected rows; empty where a write has the whole database to itself. */
  readonly rowLock: string;
  all<Row>(sql: string, ...parameters: SqlValue[]): Promise<Row[]>;
  run(sql: string, ...parameters: SqlValue[]): Promise<void>;
}

export type Work<Result> = (tx: Transaction) => Promise<Result>;

export interface Store {
  /** Real paths of the store's files, which a policy keeps agents away from. */
  readonly paths: string[];
  /** Keys the digests of secrets. */
  readonly key: string;
  /** How often to look for other processes' commits while somebody waits. */
  readonly pollMs: number;
  read<Result>(work: Work<Result>): Promise<Result>;
  /** Resolves once the work is on disk. If it throws, nothing of it is kept. `work` must not start another. */
  write<Result>(work: Work<Result>): Promise<Result>;
  /** A hint that something was committed. It only shortens a wait. */
  onCommit(listener: () => void): void;
  /** Drops copies of deleted rows that the database still holds, as far as it can. */
  purge(): Promise<void>;
  close(): Promise<void>;
}
