/**
 * A `Pool` from the `pg` package, as far as the store uses it. Holdpoint borrows one client for each transaction,
 * leaves no setting on it, and never ends the pool.
 */
export interface PostgresPool {
  connect(): Promise<PooledClient>;
  readonly totalCount: number;
}

export interface PooledClient {
  query(config: { text: string }): Promise<unknown>;
  /** With `true`, the connection is closed, not reused. */
  release(destroy?: boolean): void;
  unref?(): void;
  on(event: "error", listener: (error: Error) => void): unknown;
  off(event: "error", listener: (error: Error) => void): unknown;
}

/** A single `Client` has `connect` too, but its transactions would run into each other. */
export function isPool(value: unknown): value is PostgresPool {
  const { connect, totalCount } = Object(value) as Partial<PostgresPool>;
  return typeof connect === "function" && typeof totalCount === "number";
}
