// A server's key reaches only its own owner's rounds and threads. To it, anybody else's do not exist.
import { HoldpointError, notFound } from "../../core/errors.js";
import type { LedgerContext } from "../context.js";
import type { RoundState } from "../machine/state.js";
import type { Command } from "../machine/step.js";
import { changeRound, type Planner } from "../storage/rounds.js";

export function mayAccess({ agent }: LedgerContext, round: RoundState): boolean {
  return agent?.owner === undefined || agent.owner === round.run.owner;
}

export function ownerFor({ owner }: { owner: string | undefined }, named: string | undefined): string {
  const chosen = named ?? owner;
  if (chosen === undefined) throw new HoldpointError("invalid_input", "This key acts for any owner, so name one.");
  if (owner === undefined || owner === chosen) return chosen;
  throw new HoldpointError("not_found", `This key acts for ${owner}, and knows no owner ${chosen}.`);
}

/** `changeRound` for an agent. Another owner's round is refused in the same words as one that does not exist. */
export function changeOwnRound(
  context: LedgerContext,
  { round: id, call }: { round: string; call?: string },
  plan: Command | Planner,
): Promise<RoundState> {
  const missing = (): Error => (call === undefined ? notFound("round", id) : notFound("call", call));
  const planIfOwn: Planner = (round, now) => {
    if (!mayAccess(context, round)) throw missing();
    return typeof plan === "function" ? plan(round, now) : { command: plan };
  };
  return changeRound(context.store, id, planIfOwn, missing);
}
