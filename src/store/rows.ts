// The rows that a `Change` carries. A name in snake_case is a column's.

export type SqlValue = string | number | null;

export interface RoundRow {
  id: string;
  thread_id: string;
  gate: string;
  /** What a repeated submission is known by, within its thread. */
  handle: string;
  identity: string | null;
  created_at: number;
  version: number;
  /**
   * A random number for each write to the row, which commits compare. A counter would repeat after a restore or a
   * failover, and a state that a process had cached could then overwrite a newer one.
   */
  revision: number;
  delivered: number;
  /** When time alone will next change it. */
  due_at: number | null;
  /** The rest of its state, as JSON. Only the ledger reads it. */
  data: string;
}

export interface ContentRow {
  scope: string;
  hash: string;
  data: string;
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

export interface GrantRow {
  id: string;
  lookup: string;
  only_thread: string;
  expires_at: number | null;
  data: string;
}

/** What one step does to one total. Amounts are whole millionths, as text. */
export interface TotalChange {
  id: string;
  name: string;
  /** The JSON of its limit, for listings. Null where the step only gives shares back. */
  data: string | null;
  /** The most that may be in use before this change. Null: the step does not depend on it. */
  atMost: string | null;
  /** The calls whose shares must still be there. */
  held: string[];
  /** Each replaces the call's share. A null amount only gives that back. */
  shares: { call: string; amount: string | null; expires_at: number }[];
}

export interface PassageRow {
  /** A digest of `data`. A passage that the thread has already is not stored again. */
  id: string;
  kind: string;
  size: number;
  data: string;
  /** Null for the mark, which must outlive pruning. */
  round_id: string | null;
}

export interface PassagesChange {
  rows: PassageRow[];
  /** For each kind, a passage is deleted once those after it come to this size. */
  keptSize: number;
}
