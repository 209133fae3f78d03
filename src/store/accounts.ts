import type { Transaction } from "./store.js";

export interface AccountRecord {
  name: string;
  admin: boolean;
  groups: string[];
  /** Its scrypt hash, with the salt and the cost. */
  password?: string;
  createdAt: number;
}

/** False if the name is taken. */
export async function insertAccount(tx: Transaction, account: AccountRecord): Promise<boolean> {
  const sql = "INSERT INTO accounts (name, data) VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING name";
  return (await tx.all(sql, account.name, JSON.stringify(account))).length > 0;
}

export async function loadAccount(tx: Transaction, name: string, lock = false): Promise<AccountRecord | undefined> {
  const [row] = await tx[lock ? "lock" : "all"]<{ data: string }>("SELECT data FROM accounts WHERE name = ?", name);
  return row && (JSON.parse(row.data) as AccountRecord);
}

export async function allAccounts(tx: Transaction): Promise<AccountRecord[]> {
  const rows = await tx.all<{ data: string }>("SELECT data FROM accounts ORDER BY name");
  return rows.map((row) => JSON.parse(row.data) as AccountRecord);
}

export function updateAccount(tx: Transaction, account: AccountRecord): Promise<void> {
  return tx.run("UPDATE accounts SET data = ? WHERE name = ?", JSON.stringify(account), account.name);
}

/** Takes its sign-ins with it. */
export function deleteAccount(tx: Transaction, name: string): Promise<void> {
  return tx.run("DELETE FROM accounts WHERE name = ?", name);
}
