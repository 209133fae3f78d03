// Puts a change of policy on the audit trail, ahead of the first round that is judged under it.
import { hash } from "node:crypto";
import type { Policy } from "../../policy/policy.js";
import { appendSystemEvent } from "../../store/events.js";
import { loadPolicyDigest, swapPolicyDigest } from "../../store/policies.js";
import type { Store } from "../../store/store.js";
import type { LedgerContext } from "../context.js";

const DIGEST_CHARACTERS = 16;

/** By store, the text that this process last recorded, so that only the first round under each costs a read. */
const recorded = new WeakMap<Store, { text: string; digest: Promise<string> }>();

async function record(store: Store, source: string, text: string): Promise<string> {
  const digest = hash("sha256", text).slice(0, DIGEST_CHARACTERS);
  if ((await loadPolicyDigest(store, source)) === digest) return digest;
  await store.write(async (tx) => {
    const previous = await swapPolicyDigest(tx, source, digest);
    if (previous !== digest) await appendSystemEvent(tx, { type: "policy.changed", source, policy: digest, previous });
  });
  return digest;
}

/** Gives the digest by which events name the policy. A gate's that has no file is known by the gate's name. */
export function recordPolicy({ store, agent }: LedgerContext, { source }: Policy, gate: string): Promise<string> {
  const [last, { file, text }] = [recorded.get(store), source];
  if (last?.text === text) return last.digest;
  const digest = record(store, agent ? "the server" : (file ?? `the gate ${gate}`), text);
  recorded.set(store, { text, digest });
  digest.catch(() => recorded.delete(store));
  return digest;
}
