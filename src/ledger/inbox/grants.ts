import { notFound } from "../../core/errors.js";
import type { Grant } from "../../core/inbox.js";
import type { ThreadName } from "../../core/ledger.js";
import { isInAudience, OWNER_OR_ADMIN, type Viewer } from "../../store/audiences.js";
import { appendEvent } from "../../store/events.js";
import { deleteGrant, findGrants, type GrantFilter, type GrantRecord } from "../../store/grants.js";
import type { Transaction } from "../../store/store.js";
import { isoTime } from "../../text/duration.js";
import type { LedgerContext } from "../context.js";

function grantView(grant: GrantRecord): Grant {
  const { id, owner, thread, scope, match, tool, byFootprint, label, by } = grant;
  const times = { createdAt: isoTime(grant.createdAt), expiresAt: isoTime(grant.expiresAt) };
  return { id, owner, thread, scope, match, tool, byFootprint, label, by, ...times };
}

/** A claim that relies on one of them either commits first, or conflicts and finds it gone. */
export async function revokeGrants(tx: Transaction, filter: GrantFilter, by?: string): Promise<GrantRecord[]> {
  const revoked: GrantRecord[] = [];
  for (const grant of await findGrants(tx, filter)) {
    if (!(await deleteGrant(tx, grant.id))) continue;
    await appendEvent(tx, grant, { type: "grant.revoked", grant: grant.id, by, tool: grant.tool, label: grant.label });
    revoked.push(grant);
  }
  return revoked;
}

/** A call that names its approvers makes no grant, so a grant is its owner's and the admins' to see. */
function seesGrantsOf(viewer: Viewer, { owner }: { owner: string }): boolean {
  return isInAudience(viewer, [OWNER_OR_ADMIN], owner);
}

export async function listGrants(
  { store }: LedgerContext,
  viewer: Viewer,
  filter: Partial<ThreadName>,
): Promise<Grant[]> {
  const grants = await findGrants(store, filter);
  return grants.filter((grant) => seesGrantsOf(viewer, grant)).map(grantView);
}

export function revoke(
  { store }: LedgerContext,
  viewer: Viewer,
  target: string | ThreadName,
  by: string | undefined,
): Promise<Grant[]> {
  // What an earlier run of this write revoked is gone if that run was kept, and is found again if it was not.
  const revoked = new Map<string, Grant>();
  return store.write(async (tx) => {
    if (typeof target !== "string" && !seesGrantsOf(viewer, target)) throw notFound("thread", target.thread);
    const filter = typeof target === "string" ? { id: target } : target;
    if ((await findGrants(tx, filter)).every((grant) => seesGrantsOf(viewer, grant))) {
      for (const grant of await revokeGrants(tx, filter, by)) revoked.set(grant.id, grantView(grant));
    }
    if (typeof target === "string" && revoked.size === 0) throw notFound("grant", target);
    return [...revoked.values()];
  });
}
