import { createRequire } from "node:module";
import { join } from "node:path";
import type { SqlValue } from "../rows.js";

/** The part of the `node:sqlite` API that the store uses. */
export interface Database {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

export interface Statement {
  all(...parameters: SqlValue[]): unknown[];
  run(...parameters: SqlValue[]): { changes: number };
}

interface Driver {
  DatabaseSync: new (path: string) => Database;
}

/**
 * Whether this SQLite is free of the WAL-reset bug, which can lose a commit when processes write and checkpoint at
 * once (https://sqlite.org/wal.html#walresetbug). The fix came in 3.51.3, and was backported to 3.50.7 and 3.44.6.
 */
export function hasWalFix(version: string): boolean {
  const [major = 0, minor = 0, patch = 0] = version.split(".").map(Number);
  const firstFixedPatch: Record<number, number> = { 44: 6, 50: 7, 51: 3 };
  return major > 3 || (major === 3 && (minor > 51 || patch >= (firstFixedPatch[minor] ?? Infinity)));
}

function builtInDriver(): Driver | undefined {
  // Node 22 warns that the module is experimental as it loads, which our users can do nothing about.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    // Other runtimes, and some test runners' copies of `process`, lack this function.
    return process.getBuiltinModule?.("node:sqlite") as Driver | undefined;
  } finally {
    process.emitWarning = emitWarning;
  }
}

/** Asked of the library itself, since a Node that links the system's SQLite reports the version it was built with. */
function versionOf({ DatabaseSync }: Driver): string {
  const database = new DatabaseSync(":memory:");
  const [row] = database.prepare("SELECT sqlite_version() AS version").all() as { version: string }[];
  database.close();
  return row?.version ?? "";
}

/** It does nothing when it runs. Next.js reads it, and copies paths in this very form into a standalone build. */
function nameFilesToDeploy(): void {
  if (typeof __dirname !== "string") return;
  join(__dirname, "../../../../@photostructure/sqlite/package.json");
  join(__dirname, "../../../../@photostructure/sqlite/dist/index.cjs");
  join(__dirname, "../../../../@photostructure/sqlite/prebuilds");
  join(__dirname, "../../../../node-gyp-build");
}

export async function loadDriver(): Promise<Driver> {
  const builtIn = builtInDriver();
  if (builtIn && hasWalFix(versionOf(builtIn))) return builtIn;
  nameFilesToDeploy();
  // Not imported, since a bundler would take its code and leave its binary behind. A CommonJS bundle has no URL.
  return createRequire(import.meta.url ?? __filename)("@photostructure/sqlite") as Driver;
}
