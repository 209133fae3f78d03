import type { SqlValue } from "../store.js";

/** The part of the `node:sqlite` API that the store uses. */
export interface Database {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

export interface Statement {
  all(...parameters: SqlValue[]): unknown[];
  run(...parameters: SqlValue[]): { lastInsertRowid: number | bigint };
}

interface Driver {
  DatabaseSync: new (path: string) => Database;
}

function builtInDriver(): Driver | undefined {
  // Node 22 warns that the module is experimental as it loads, which our users can do nothing about.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return process.getBuiltinModule("node:sqlite") as Driver | undefined;
  } finally {
    process.emitWarning = emitWarning;
  }
}

export async function loadDriver(): Promise<Driver> {
  return builtInDriver() ?? ((await import("@photostructure/sqlite")) as Driver);
}
