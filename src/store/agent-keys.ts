import type { KeyScope } from "../core/access.js";
import type { Session, Transaction } from "./store.js";

export type KeyRecord = KeyScope & { name: string; createdAt: number };

const parse = ({ data }: { data: string }): KeyRecord => JSON.parse(data) as KeyRecord;

/** False if the name is taken. */
export async function insertKey(tx: Transaction, digest: string, key: KeyRecord): Promise<boolean> {
  const sql = "INSERT INTO agent_keys (digest, name, data) VALUES (?, ?, ?) ON CONFLICT DO NOTHING RETURNING name";
  return (await tx.all(sql, digest, key.name, JSON.stringify(key))).length > 0;
}

export async function loadKey(session: Session, digest: string): Promise<KeyRecord | undefined> {
  const { rows } = await session.select<{ data: string }>("SELECT data FROM agent_keys WHERE digest = ?", digest);
  return rows.map(parse)[0];
}

export async function allKeys(tx: Transaction): Promise<KeyRecord[]> {
  return (await tx.all<{ data: string }>("SELECT data FROM agent_keys ORDER BY name")).map(parse);
}

export async function deleteKey(tx: Transaction, name: string): Promise<KeyRecord | undefined> {
  return (await tx.all<{ data: string }>("DELETE FROM agent_keys WHERE name = ? RETURNING data", name)).map(parse)[0];
}
