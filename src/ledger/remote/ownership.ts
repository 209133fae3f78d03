// A key reaches only its own owner's rounds and threads. To it, anybody else's do not exist.
import { HoldpointError } from "../../core/errors.js";
import { isName } from "../../core/names.js";
import { roundSeen } from "../../store/find-rounds.js";
import { type AgentCaller, viewerOf } from "../access/caller.js";
import type { LedgerContext } from "../context.js";
import { notFound } from "../round/progress.js";

export function ownerFor({ owner }: AgentCaller, named: string | undefined): string {
  const chosen = named ?? owner;
  if (chosen === undefined) throw new HoldpointError("invalid_input", "This key acts for any owner, so name one.");
  if (owner === undefined || owner === chosen) return chosen;
  throw new HoldpointError("not_found", `This key acts for ${owner}, and knows no owner ${chosen}.`);
}

/** The id of the round that has, or whose call has, this id. */
export async function ownRound(
  { store }: LedgerContext,
  agent: AgentCaller,
  of: "round" | "call",
  id: string,
): Promise<string> {
  const round = isName(id) ? await store.read((tx) => roundSeen(tx, viewerOf(agent), of, id)) : undefined;
  if (round === undefined) throw notFound(of, id);
  return round;
}
