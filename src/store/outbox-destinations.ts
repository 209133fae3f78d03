import type { Transaction } from "./store.js";

/** All that the store knows of a destination: never its address or its secrets. */
export interface DestinationRecord {
  name: string;
  events: readonly string[];
  /** When a server that has it in its settings was last known to run. */
  seenAt: number;
  /** It answered that it wants nothing more. */
  disabled: boolean;
  /** The time that it asked us to keep to, by `Retry-After` or its spacing. */
  notBefore: number;
  /** Different notices that have failed since one was sent. */
  strikes: number;
  /** The pauses that we have taken since it seemed to be down, and the end of the last. */
  rests: number;
  restUntil: number;
  /** Attempts that failed, ever. */
  failures: number;
  lastFailure?: { at: number; cause: string };
  /** Notices that were given up, ever. */
  abandoned: number;
  lastAbandonedAt?: number;
  /** Where people answer through it: each server's latest report on its connection. */
  listeners?: (Listener & { at: number })[];
}

export interface Listener {
  id: string;
  /** Why it is not connected. */
  fault?: string;
}

interface Row {
  name: string;
  events: string;
  seen_at: number;
  data: string;
}

const SELECT = "SELECT name, events, seen_at, data FROM destinations";

function recordOf({ name, events, seen_at, data }: Row): DestinationRecord {
  return { ...JSON.parse(data), name, events: JSON.parse(events), seenAt: seen_at };
}

export async function allDestinations(tx: Transaction): Promise<DestinationRecord[]> {
  return (await tx.all<Row>(`${SELECT} ORDER BY name`)).map(recordOf);
}

export async function loadDestination(tx: Transaction, name: string): Promise<DestinationRecord | undefined> {
  return (await tx.all<Row>(`${SELECT} WHERE name = ?`, name)).map(recordOf)[0];
}

/** Whoever changes or removes a destination's notices holds this lock. */
export async function lockDestination(tx: Transaction, name: string): Promise<DestinationRecord | undefined> {
  return (await tx.lock<Row>(`${SELECT} WHERE name = ?`, name)).map(recordOf)[0];
}

export async function lockOrCreateDestination(
  tx: Transaction,
  { name, events }: Pick<DestinationRecord, "name" | "events">,
): Promise<DestinationRecord> {
  for (;;) {
    const found = await lockDestination(tx, name);
    if (found) return found;
    await tx.run(
      "INSERT INTO destinations (name, events, seen_at, data) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
      name,
      JSON.stringify(events),
      tx.now,
      JSON.stringify({ disabled: false, notBefore: 0, strikes: 0, rests: 0, restUntil: 0, failures: 0, abandoned: 0 }),
    );
  }
}

export function saveDestination(tx: Transaction, { name, events, seenAt, ...data }: DestinationRecord): Promise<void> {
  const sql = "UPDATE destinations SET events = ?, seen_at = ?, data = ? WHERE name = ?";
  return tx.run(sql, JSON.stringify(events), seenAt, JSON.stringify(data), name);
}

/** Takes its notices and memos with it. */
export async function eraseDestination(tx: Transaction, name: string): Promise<void> {
  await tx.run("DELETE FROM destinations WHERE name = ?", name);
  await tx.run("DELETE FROM outbox WHERE destination = ?", name);
  await tx.run("DELETE FROM outbox_memos WHERE destination = ?", name);
}
