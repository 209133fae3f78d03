import type { Account, Admission, Newcomer } from "../core/access.js";
import { notFound } from "../core/errors.js";
import { allAccounts } from "../store/accounts.js";
import { allNewcomers, deleteNewcomer, type NewcomerRecord } from "../store/newcomers.js";
import { deleteSignInsOf } from "../store/sign-ins.js";
import type { Store, Transaction } from "../store/store.js";
import { isoTime } from "../text/duration.js";
import { accountView } from "./account-view.js";
import { requireAccount } from "./accounts.js";
import { type Author, changeAccess } from "./changes.js";
import { linkIdentity } from "./provided.js";
import { checkNewName } from "./rights.js";

async function requireNewcomer(tx: Transaction, id: string): Promise<NewcomerRecord> {
  const found = (await allNewcomers(tx)).find((newcomer) => newcomer.id === id);
  if (!found) throw notFound("newcomer", id);
  return found;
}

export async function listNewcomers(store: Store): Promise<Newcomer[]> {
  return (await store.read(allNewcomers)).map((newcomer) => ({ ...newcomer, seenAt: isoTime(newcomer.seenAt) }));
}

/** An account that was there before loses its password and its sign-ins, though an admin's own sign-ins stay. */
export function admitNewcomer(store: Store, id: string, as: Admission, author?: Author): Promise<Account> {
  return changeAccess(store, author, async (tx, recordChange) => {
    const [identity, accounts] = [await requireNewcomer(tx, id), await allAccounts(tx)];
    const account =
      "account" in as
        ? await requireAccount(tx, as.account)
        : { name: checkNewName(as.name, accounts), admin: false, groups: [], createdAt: tx.now };
    if (account.name !== author?.name) await deleteSignInsOf(tx, account.name);
    return accountView(await linkIdentity(tx, recordChange, account, { identity, accounts }));
  });
}

export function dismissNewcomer(store: Store, id: string, author?: Author): Promise<void> {
  return changeAccess(store, author, async (tx, recordChange) => {
    recordChange({ action: "newcomer.dismissed", name: (await requireNewcomer(tx, id)).label });
    await deleteNewcomer(tx, id);
  });
}
