import { KEPT_MS } from "../store/outbox.js";
import { allDestinations, eraseDestination, lockDestination, saveDestination } from "../store/outbox-destinations.js";
import { eraseNotices, eraseSpentMemos } from "../store/outbox-notices.js";
import type { Store, Transaction } from "../store/store.js";

// In short transactions, so that agents at work are not kept waiting.
const AT_ONCE = 2000;

interface CleanedUp {
  destination: string;
  abandoned: number;
  forgotten: boolean;
}

async function cleanUpPage(tx: Transaction, name: string): Promise<Omit<CleanedUp, "destination">> {
  const record = await lockDestination(tx, name);
  if (!record) return { abandoned: 0, forgotten: false };
  const isLapsed = record.seenAt <= tx.now - KEPT_MS;
  const abandoned = await eraseNotices(tx, name, isLapsed ? tx.now : tx.now - KEPT_MS, AT_ONCE);
  if (abandoned > 0) {
    await saveDestination(tx, { ...record, abandoned: record.abandoned + abandoned, lastAbandonedAt: tx.now });
  }
  if (abandoned === AT_ONCE) return { abandoned, forgotten: false };
  await (isLapsed ? eraseDestination(tx, name) : eraseSpentMemos(tx, name));
  return { abandoned, forgotten: isLapsed };
}

/** Gives up the notices that are too old, and forgets the destinations that no server has had for as long. */
export async function cleanUpOutbox(store: Store): Promise<CleanedUp[]> {
  const cleaned: CleanedUp[] = [];
  for (const { name } of await store.read(allDestinations)) {
    for (let abandoned = 0; ; ) {
      const page = await store.write((tx) => cleanUpPage(tx, name));
      abandoned += page.abandoned;
      if (page.abandoned === AT_ONCE) continue;
      cleaned.push({ destination: name, abandoned, forgotten: page.forgotten });
      break;
    }
  }
  return cleaned;
}
