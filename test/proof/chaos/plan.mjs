// What each round holds and what each approver thinks of it. All follows from the seed.
import { join } from "node:path";
import { draw, pick } from "../seeded.mjs";

export const LEASE_MS = 1500;
export const APPROVERS = ["ana", "bob"];
export const POLICY = { allow: ["note"] };

export function journals(folder) {
  return Object.fromEntries(["starts", "effects", "sent", "acknowledged"].map((name) => [name, join(folder, name)]));
}

/** `note` needs no approval, `transfer` can verify, and `put` is idempotent. One round in ten has no ids. */
export function roundOf(seed, round) {
  const call = (tool, slot) => ({ id: `c${slot}`, tool, args: { round, slot, amount: 100 } });
  const thread = `thread-${round % 97}`;
  if (draw(seed, round, "ids") < 0.1) return { thread, calls: [call("pay", 0)] };
  const tools = ["pay", "pay", "transfer", "put", "note"];
  const length = pick([1, 1, 1, 2, 3], seed, round, "length");
  const calls = Array.from({ length }, (_, slot) => call(pick(tools, seed, round, slot), slot));
  return { thread, key: `round-${round}`, calls };
}

/** The approvers often disagree, so it shows whose decision counted. */
export function answerOf(seed, by, { round, slot }) {
  const edit = { decision: "approve", args: { round, slot, amount: APPROVERS.indexOf(by) + 1 } };
  const approve = { decision: "approve" };
  return pick([approve, approve, approve, edit, { decision: "deny" }], seed, by, round, slot);
}
