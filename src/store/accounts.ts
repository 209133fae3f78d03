import type { ProvidedIdentity } from "../core/access.js";
import { newId } from "../core/ids.js";
import type { Session, Transaction } from "./store.js";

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

/** Makes each commit conflict that was prepared from the accounts as they were. */
function renewVersion(tx: Transaction): Promise<void> {
  return tx.run("UPDATE settings SET value = ? WHERE name = 'accounts'", newId());
}

export async function saveAccount(tx: Transaction, account: AccountRecord): Promise<void> {
  await renewVersion(tx);
  await tx.run(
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

/** In one statement, with the version that a `Change` names. */
export async function accountsWithVersion(session: Session): Promise<{ accounts: AccountRecord[]; version: string }> {
  // No account's name is empty, so the version sorts first.
  const { rows } = await session.select<{ data: string }>(
    "SELECT '' AS name, value AS data FROM settings WHERE name = 'accounts' UNION ALL SELECT name, data FROM accounts ORDER BY name",
  );
  return { accounts: rows.slice(1).map(parse), version: rows[0]?.data ?? "" };
}

/** Takes its sign-ins with it. */
export async function deleteAccount(tx: Transaction, name: string): Promise<void> {
  await renewVersion(tx);
  await tx.run("DELETE FROM accounts WHERE name = ?", name);
}
