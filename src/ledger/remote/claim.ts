import { HoldpointError } from "../../core/errors.js";
import { newId } from "../../core/ids.js";
import type { RoundView } from "../../core/ledger.js";
import type { AgentInput } from "../../schema/agent-input.js";
import type { AgentCaller } from "../access/caller.js";
import { claimCall } from "../agent/claim.js";
import type { LedgerContext } from "../context.js";
import { requireRound } from "../round/change-round.js";
import { callOf } from "../round/progress.js";
import { boundedTool } from "./bounds.js";
import { footprintFor } from "./footprint.js";
import { ownRound } from "./ownership.js";
import { contextAt } from "./workspace.js";

/** What the agent leaves out is taken from the call as it is stored. */
export async function claimFor(
  shared: LedgerContext,
  agent: AgentCaller,
  id: string,
  given: AgentInput["claim"],
): Promise<{ granted: boolean; token: string; round: RoundView }> {
  const roundId = await ownRound(shared, agent, "call", id);
  const round = await shared.store.read((tx) => requireRound(tx, roundId));
  const call = callOf(round, id);
  const tool = given.tool ? boundedTool(given.tool, shared.limits) : call.tool;
  if (tool.name !== call.tool.name) {
    throw new HoldpointError("invalid_input", "A claim cannot name another tool than its call's.");
  }
  const context = contextAt(shared, round.run.lineage[0]?.cwd ?? round.run.cwd);
  const { token = newId(), waiter = round.operation, fingerprint = call.assessment?.fingerprint ?? "" } = given;
  const footprint = await footprintFor(context, round.run, {
    tool: tool.name,
    args: call.args,
    given: given.footprint,
  });
  const claim = { ...given, round: roundId, call: id, token, waiter, fingerprint, tool, footprint };
  return { ...(await claimCall(context, claim)), token };
}
