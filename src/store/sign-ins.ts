// Sign-ins, one-time links and counts of attempts. Only digests of their tokens are kept.
import type { AccountRecord } from "./accounts.js";
import type { Transaction } from "./store.js";

/** A link that has yet to be used, or a sign-in and what it was made with. */
export type SignInKind = "link" | "by-link" | "by-password" | "by-provider";

export interface SignInRecord {
  digest: string;
  account: string;
  kind: SignInKind;
  expiresAt: number;
}

export function insertSignIn(tx: Transaction, { digest, account, kind, expiresAt }: SignInRecord): Promise<void> {
  const sql = "INSERT INTO sign_ins (digest, account, kind, expires_at) VALUES (?, ?, ?, ?)";
  return tx.run(sql, digest, account, kind, expiresAt);
}

export async function loadSignIn(
  tx: Transaction,
  digest: string,
): Promise<{ account: AccountRecord; kind: SignInKind; expiresAt: number } | undefined> {
  const [row] = await tx.all<{ data: string; kind: SignInKind; expires_at: number }>(
    `SELECT data, kind, expires_at FROM sign_ins JOIN accounts ON name = account
     WHERE digest = ? AND kind <> 'link' AND expires_at > ?`,
    digest,
    tx.now,
  );
  return row && { account: JSON.parse(row.data) as AccountRecord, kind: row.kind, expiresAt: row.expires_at };
}

/** While it can be used. */
export async function loadLink(tx: Transaction, digest: string): Promise<SignInRecord | undefined> {
  const sql = `SELECT digest, account, kind, expires_at AS "expiresAt" FROM sign_ins
    WHERE digest = ? AND kind = 'link' AND expires_at > ?`;
  return (await tx.all<SignInRecord>(sql, digest, tx.now))[0];
}

export function setSignInKind(tx: Transaction, digest: string, kind: SignInKind): Promise<void> {
  return tx.run("UPDATE sign_ins SET kind = ? WHERE digest = ?", kind, digest);
}

export function deleteSignIn(tx: Transaction, digest: string): Promise<void> {
  return tx.run("DELETE FROM sign_ins WHERE digest = ?", digest);
}

export function deleteSignInsOf(tx: Transaction, account: string, except = ""): Promise<void> {
  return tx.run("DELETE FROM sign_ins WHERE account = ? AND digest <> ?", account, except);
}

/** Counts one more attempt in a window that starts with the first. */
export async function countAttempt(
  tx: Transaction,
  digest: string,
  windowMs: number,
): Promise<{ tries: number; remainingMs: number }> {
  await tx.run("DELETE FROM sign_in_attempts WHERE expires_at <= ?", tx.now);
  const [row] = await tx.all<{ tries: number; expires_at: number }>(
    `INSERT INTO sign_in_attempts (digest, tries, expires_at) VALUES (?, 1, ?)
     ON CONFLICT (digest) DO UPDATE SET tries = sign_in_attempts.tries + 1 RETURNING tries, expires_at`,
    digest,
    tx.now + windowMs,
  );
  return { tries: row?.tries ?? Infinity, remainingMs: (row?.expires_at ?? tx.now) - tx.now };
}

export function forgetAttempts(tx: Transaction, digest: string): Promise<void> {
  return tx.run("DELETE FROM sign_in_attempts WHERE digest = ?", digest);
}

export function deleteExpiredSignIns(tx: Transaction, account: string): Promise<void> {
  return tx.run("DELETE FROM sign_ins WHERE account = ? AND expires_at <= ?", account, tx.now);
}
