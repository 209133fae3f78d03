import { counted } from "../../src/card/words.js";
import type { Grant } from "../../src/core/inbox.js";

/** Two exact grants for different arguments share no call. Whether a pattern covers one, only the server can judge. */
function mayOverlap(a: Grant, b: Grant): boolean {
  const sharePlace = a.owner === b.owner && (a.scope === "owner" || b.scope === "owner" || a.thread === b.thread);
  if (a.match === "exact" && b.match === "exact") return sharePlace && a.tool === b.tool && a.label === b.label;
  return sharePlace && (a.tool === b.tool || Boolean(a.byFootprint && b.byFootprint));
}

/** What becomes of the calls that `revoked` allowed, given all the grants that there are. */
export function afterRevoking(revoked: Grant[], all: Grant[]): string {
  const others = all.filter((grant) => !revoked.some(({ id }) => id === grant.id));
  const covering = others.filter((grant) => revoked.some((each) => mayOverlap(each, grant)));
  if (covering.length === 0) return "Such calls will ask again.";
  const tools = [...new Set(covering.map(({ tool }) => tool))].join(", ");
  return `${counted(covering.length, "other grant")} for ${tools} may still allow such calls.`;
}
