import { HoldpointError } from "../core/errors.js";
import type { Inbox } from "../core/inbox.js";
import type { ApprovalRequest } from "../core/request.js";

/** The one item whose id starts with the prefix. `listing` is the command that shows them. */
export function byPrefix<Item extends { id: string }>(
  items: Item[],
  prefix: string,
  what: string,
  listing: string,
): Item {
  // An unset shell variable gives an empty prefix, which must not name whatever happens to be there.
  const [first, second] = prefix.trim() === "" ? [] : items.filter(({ id }) => id.startsWith(prefix.toLowerCase()));
  if (!first)
    throw new HoldpointError("not_found", `No ${what} has an id that starts with "${prefix}". See: ${listing}`);
  if (!second) return first;
  throw new HoldpointError(
    "invalid_input",
    `"${prefix}" starts both ${first.id} and ${second.id}. Give more of the id.`,
  );
}

/** Closed requests count too, so that a prefix meant for one of them never lands on a newer request. */
export async function requestByPrefix(inbox: Inbox, prefix: string): Promise<ApprovalRequest> {
  const isHex = /^[\da-f]{1,64}$/i.test(prefix);
  const found = isHex ? await inbox.list({ status: "all", idPrefix: prefix.toLowerCase(), limit: 2 }) : [];
  return byPrefix(found, prefix, "request", "holdpoint list");
}
