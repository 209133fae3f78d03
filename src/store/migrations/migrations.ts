import { HoldpointError } from "../../core/errors.js";
import type { Transaction } from "../store.js";
import { FORMAT_1 } from "./format-1.js";
import { convertToFormat2, FORMAT_2 } from "./format-2.js";

/**
 * Entry N takes a store from format N to N + 1. A released entry is never changed. They are in SQLite's dialect, with
 * TEXT and INTEGER as the only types; postgres/schema.ts translates them.
 */
export const MIGRATIONS: readonly string[] = [FORMAT_1, FORMAT_2];

export type MigrationSql = Pick<Transaction, "all" | "run">;

/** By the index of the entry that it follows, the part of a migration that SQL alone cannot do. */
const CONVERSIONS: Record<number, (sql: MigrationSql) => Promise<void>> = { 1: convertToFormat2 };

/** Applies the entries from `format` on, inside the caller's transaction. `exec` runs several statements. */
export async function applyMigrations(
  migrations: readonly string[],
  format: number,
  database: MigrationSql & { exec(script: string): unknown },
): Promise<void> {
  for (let index = format; index < migrations.length; index++) {
    await database.exec(migrations[index] as string);
    await CONVERSIONS[index]?.(database);
  }
}

/** Refuses a store that a newer Holdpoint wrote. That can happen while we have it open. */
export function requireKnownFormat(store: string, format: number, supported: number = MIGRATIONS.length): number {
  if (format <= supported) return format;
  throw new HoldpointError(
    "store_too_new",
    `The store ${store} has format ${format}, from a newer version of Holdpoint; this one reads up to format ${supported}. Upgrade holdpoint.`,
    { details: { format, supported } },
  );
}
