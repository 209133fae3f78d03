// A key reaches only its own owner's rounds and threads. To it, anybody else's do not exist.

import type { AgentCaller } from "../../accounts/caller.js";
import { HoldpointError, notFound } from "../../core/errors.js";
import { roundIdIn } from "../../core/ids.js";
import { isName } from "../../core/names.js";
import { ownerOfRound } from "../../store/find-rounds.js";
import type { LedgerContext } from "../context.js";

export function reaches(agent: AgentCaller, owner: string): boolean {
  return owner === (agent.owner ?? owner);
}

export function ownerFor({ owner }: AgentCaller, named: string | undefined): string {
  const chosen = named ?? owner;
  if (chosen === undefined) throw new HoldpointError("invalid_input", "This key acts for any owner, so name one.");
  if (owner === undefined || owner === chosen) return chosen;
  throw new HoldpointError("not_found", `This key acts for ${owner}, and knows no owner ${chosen}.`);
}

/** The id of the round that has this id, or in which to look for the call that has it. */
export async function ownRound(
  { store }: LedgerContext,
  agent: AgentCaller,
  of: "round" | "call",
  id: string,
): Promise<string> {
  const round = of === "call" ? roundIdIn(id) : id;
  const owner = isName(round) ? await store.read((tx) => ownerOfRound(tx, round)) : undefined;
  if (owner === undefined || !reaches(agent, owner)) throw notFound(of, id);
  return round;
}
