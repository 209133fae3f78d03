import { HoldpointError } from "../../core/errors.js";
import type { Actor, CallRecord, Vote } from "../../store/records.js";
import { rememberOffer } from "../round/card.js";
import type { Mark } from "./ballot.js";

type Wish = NonNullable<Extract<Mark, { decision: "approve" }>["remember"]>;

/** What can be remembered of what the approver wished for. The approval stands either way, and they are told. */
export function toRemember(call: CallRecord, actor: Actor, wish: Wish): Pick<Vote, "remember"> & { notice?: string } {
  const offer = rememberOffer(call);
  const { name } = call.tool;
  if (actor.automatic) return { notice: `Nothing was remembered for ${name}. Only a person can make a grant.` };
  if (!offer.exact) return { notice: `Nothing was remembered for ${name}. ${offer.whyNot}` };

  const exact = { scope: wish.scope ?? "thread", expiresInMs: wish.expiresIn };
  if ((wish.match ?? (wish.pattern === undefined ? "exact" : "pattern")) === "exact") return { remember: exact };
  const patterns = call.assessment?.card?.patterns ?? [];
  const pattern = wish.pattern === undefined ? patterns[0] : patterns.find(({ label }) => label === wish.pattern);
  if (pattern) return { remember: { ...exact, pattern }, notice: `Remembered for ${name}: ${pattern.label}` };
  if (wish.pattern === undefined) {
    return { remember: exact, notice: `Only this exact call to ${name} was remembered. ${offer.whyNot ?? ""}`.trim() };
  }
  const offered = offer.patterns.join(", ") || "none";
  throw new HoldpointError("invalid_decision", `That pattern is not on offer for this call. On offer: ${offered}.`);
}
