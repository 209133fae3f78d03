import type { ProvidedIdentity } from "../core/access.js";
import type { Transaction } from "./store.js";

export interface AccountRecord {
  name: string;
  admin: boolean;
  groups: string[];
  disabled?: boolean;
  /** A Slack member id. */
  slack?: string;
  sso?: ProvidedIdentity;
  /** Its scrypt hash, with the salt and the cost. */
  password?: string;
  createdAt: number;
}

const parse = ({ data }: { data: string }): AccountRecord => JSON.parse(data) as AccountRecord;

export function saveAccount(tx: Transaction, account: AccountRecord): Promise<void> {
  return tx.run(
    `INSERT INTO accounts (name, slack, identity, data) VALUES (?, ?, ?, ?)
     ON CONFLICT (name) DO UPDATE SET slack = excluded.slack, identity = excluded.identity, data = excluded.data`,
    account.name,
    account.slack ?? null,
    account.sso?.id ?? null,
    JSON.stringify(account),
  );
}

export async function loadAccount(tx: Transaction, name: string, lock = false): Promise<AccountRecord | undefined> {
  const rows = await tx[lock ? "lock" : "all"]<{ data: string }>("SELECT data FROM accounts WHERE name = ?", name);
  return rows.map(parse)[0];
}

export async function loadAccountWithSlackId(tx: Transaction, id: string): Promise<AccountRecord | undefined> {
  return (await tx.all<{ data: string }>("SELECT data FROM accounts WHERE slack = ?", id)).map(parse)[0];
}

export async function allAccounts(tx: Transaction): Promise<AccountRecord[]> {
  return (await tx.all<{ data: string }>("SELECT data FROM accounts ORDER BY name")).map(parse);
}

/** Takes its sign-ins with it. */
export function deleteAccount(tx: Transaction, name: string): Promise<void> {
  return tx.run("DELETE FROM accounts WHERE name = ?", name);
}
