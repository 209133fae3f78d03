export type SqlValue = string | number | null;

/** SQL that every database accepts, with `?` for each parameter. Text from outside goes in parameters only. */
export interface Transaction {
  /** The store's clock, in milliseconds, when the transaction began or last took a lock. */
  readonly now: number;
  all<Row>(sql: string, ...parameters: SqlValue[]): Promise<Row[]>;
  /** It may resolve before the statement has run. Later ones still come after it, and its failure fails them. */
  run(sql: string, ...parameters: SqlValue[]): Promise<void>;
  /** Selects rows of one table, and keeps other writers from them until the transaction ends. */
  lock<Row>(select: string, ...parameters: SqlValue[]): Promise<Row[]>;
  /** Selects rows of one table, and keeps them from being deleted until the transaction ends. */
  hold<Row>(select: string, ...parameters: SqlValue[]): Promise<Row[]>;
  /** Present where a write has the database to itself, so that nothing needs a lock and events keep their numbers. */
  readonly alone?: {
    /** These are what the last statement inserted. They are numbered, and given to `onCommit` if they are kept. */
    inserted(events: EventRow[]): void;
  };
}

export interface EventRow {
  seq: number;
  at: number;
  owner: string;
  thread: string;
  gate: string | null;
  round_id: string | null;
  data: string;
}

export type Work<Result> = (tx: Transaction) => Promise<Result>;

export interface Store {
  /** Real paths of the store's files, which a policy keeps agents away from. */
  readonly paths: string[];
  /** Keys the digests of secrets. */
  readonly key: string;
  /** How often to look for other processes' commits while somebody waits. */
  readonly pollMs: number;
  /** The work sees one snapshot. */
  read<Result>(work: Work<Result>): Promise<Result>;
  /**
   * Resolves once the work is on disk. If the work throws, nothing of it is kept. It must not start another.
   * Writes can overlap, so it must `lock` what it reads in order to change. It may be run again, even after it was
   * kept, if the connection broke during the commit; `store_unavailable` too leaves open whether it was kept.
   */
  write<Result>(work: Work<Result>): Promise<Result>;
  /** A hint that something was committed, with all its events where they are known. It only shortens a wait. */
  onCommit(listener: (events?: EventRow[]) => void): void;
  /** Drops copies of deleted rows that the database still holds, as far as it can. */
  purge(): Promise<void>;
  close(): Promise<void>;
}
