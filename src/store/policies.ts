// By where a policy comes from, the digest of the one that was last used.
import { contentHash } from "./contents.js";
import type { Session, Transaction } from "./store.js";

const SELECT = "SELECT value FROM settings WHERE name = ?";

/** Hashed, since a path may be too long for an index. */
function settingFor(source: string): string {
  return `policy ${contentHash(source)}`;
}

export async function loadPolicyDigest(session: Session, source: string): Promise<string | undefined> {
  return (await session.select<{ value: string }>(SELECT, settingFor(source))).rows[0]?.value;
}

/** Gives the digest that it replaces. The first replaces itself, since that is no change. */
export async function swapPolicyDigest(tx: Transaction, source: string, digest: string): Promise<string> {
  const name = settingFor(source);
  await tx.run("INSERT INTO settings (name, value) VALUES (?, ?) ON CONFLICT DO NOTHING", name, digest);
  const [stored] = await tx.lock<{ value: string }>(SELECT, name);
  await tx.run("UPDATE settings SET value = ? WHERE name = ?", digest, name);
  return stored?.value ?? digest;
}
