import type { Key, KeyScope } from "../core/access.js";
import { HoldpointError, notFound } from "../core/errors.js";
import { requireName } from "../core/names.js";
import { allKeys, deleteKey, insertKey, type KeyRecord } from "../store/agent-keys.js";
import type { Store } from "../store/store.js";
import { isoTime } from "../text/duration.js";
import { type Author, changeAccess } from "./changes.js";
import { checkPathName } from "./rights.js";
import { newToken } from "./tokens.js";

function keyView(record: KeyRecord): Key {
  return { ...record, createdAt: isoTime(record.createdAt) };
}

/** The only time that `key` can be had: the store keeps its digest. */
export async function createKey(
  store: Store,
  name: string,
  scope: KeyScope,
  author?: Author,
): Promise<Key & { key: string }> {
  checkPathName(name, "A key's name");
  if (scope.scope === "owner") requireName(scope.owner, "A key's owner");
  const { token, digest } = newToken("key");
  return changeAccess(store, author, async (tx, recordChange) => {
    const record = { name, ...scope, createdAt: tx.now };
    if (!(await insertKey(tx, digest, record))) {
      throw new HoldpointError("already_exists", `There is already a key ${name}. Revoke it, or choose another name.`);
    }
    recordChange({ action: "key.created", name, to: scope });
    return { key: token, ...keyView(record) };
  });
}

export async function listKeys(store: Store): Promise<Key[]> {
  return (await store.read(allKeys)).map(keyView);
}

export function revokeKey(store: Store, name: string, author?: Author): Promise<Key> {
  return changeAccess(store, author, async (tx, recordChange) => {
    const revoked = await deleteKey(tx, requireName(name, "A key's name"));
    if (!revoked) throw notFound("key", name);
    recordChange({ action: "key.revoked", name });
    return keyView(revoked);
  });
}
