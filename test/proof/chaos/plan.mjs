// What each round holds and what each approver thinks of it. All follows from the seed.
import { join } from "node:path";
import { draw, pick } from "../seeded.mjs";

export const LEASE_MS = 1500;
export const APPROVERS = ["ana", "bob"];
/** These run unasked while their budgets last. */
export const ALLOWED = ["note", "tip", "reward"];
export const BUDGETS = [
  {
    name: "spending",
    tool: ["pay", "transfer", "put", "tip"],
    sum: "args.amount",
    by: "args.account",
    max: 1000,
    per: "1d",
  },
  { name: "one reward", tool: ["reward"], by: "args.account", max: 1, over: "deny" },
];
export const POLICY = { allow: ALLOWED, budgets: BUDGETS };
/** These are in flight together, and ask for about twice what the account may spend. */
const ROUNDS_AN_ACCOUNT = 16;

export function journals(folder) {
  return Object.fromEntries(["starts", "effects", "sent", "acknowledged"].map((name) => [name, join(folder, name)]));
}

/** `transfer` can verify, and `put` is idempotent. One round in ten has no ids. */
export function roundOf(seed, round) {
  const account = Math.floor(round / ROUNDS_AN_ACCOUNT);
  const call = (tool, slot) => ({ id: `c${slot}`, tool, args: { round, slot, account, amount: 100 } });
  const thread = `thread-${round % 97}`;
  if (draw(seed, round, "ids") < 0.1) return { thread, calls: [call("pay", 0)] };
  const tools = ["pay", "pay", "transfer", "put", "note", "tip", "tip", "reward"];
  const length = pick([1, 1, 1, 2, 3], seed, round, "length");
  const calls = Array.from({ length }, (_, slot) => call(pick(tools, seed, round, slot), slot));
  return { thread, key: `round-${round}`, calls };
}

/** The approvers often disagree, so it shows whose decision counted. */
export function answerOf(seed, by, { round, slot, account }) {
  const edit = { decision: "approve", args: { round, slot, account, amount: APPROVERS.indexOf(by) + 1 } };
  const approve = { decision: "approve" };
  return pick([approve, approve, approve, edit, { decision: "deny" }], seed, by, round, slot);
}
