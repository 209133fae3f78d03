import type { PolicySource } from "../core/policy.js";
import type { Transaction } from "./store.js";

export async function savePolicy(tx: Transaction, digest: string, source: PolicySource): Promise<void> {
  // It is nearly always there, and may be large.
  if ((await tx.all("SELECT 1 FROM policies WHERE digest = ?", digest)).length > 0) return;
  await tx.run(
    "INSERT INTO policies (digest, data) VALUES (?, ?) ON CONFLICT DO NOTHING",
    digest,
    JSON.stringify(source),
  );
}

export async function loadPolicy(tx: Transaction, digest: string): Promise<PolicySource | undefined> {
  const [row] = await tx.all<{ data: string }>("SELECT data FROM policies WHERE digest = ?", digest);
  return row && (JSON.parse(row.data) as PolicySource);
}
