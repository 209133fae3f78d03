import { CALL_STATUSES } from "../../src/core/states.js";

export const HISTORY_FILTERS = ["status", "tool", "by", "owner", "from", "to"];

/** When a day, or one some days later, begins by this browser's clock. */
function startOf(date: string | undefined, daysLater = 0): string | undefined {
  const time = new Date(`${date}T00:00`);
  time.setDate(time.getDate() + daysLater);
  return time.getFullYear() > 0 && time.getFullYear() < 9999 ? time.toISOString() : undefined;
}

/** The server's query for the filters in the address, where `from` and `to` are days and both are included. */
export function historyQuery({
  search,
  status,
  tool,
  by,
  owner,
  from,
  to,
}: Partial<Record<string, string>>): Record<string, string | undefined> {
  const known = CALL_STATUSES.find((each) => each === status);
  return { search, status: known, tool, by, owner, since: startOf(from), until: startOf(to, 1) };
}
