import type { AgentCaller } from "../../accounts/caller.js";
import { HoldpointError, notFound } from "../../core/errors.js";
import { extend } from "../../core/extend.js";
import { newId, roundIdIn } from "../../core/ids.js";
import type { RoundView } from "../../core/ledger.js";
import { isName } from "../../core/names.js";
import type { AgentInput } from "../../schema/agent-input.js";
import { loadRound } from "../../store/rounds.js";
import { claimCall } from "../agent/claim.js";
import type { LedgerContext } from "../context.js";
import { callOf } from "../round/progress.js";
import { boundedTool } from "./bounds.js";
import { footprintFor } from "./footprint.js";
import { reaches } from "./ownership.js";
import { contextAt } from "./workspace.js";

/** What the agent leaves out is taken from the call as it is stored. */
export async function claimFor(
  shared: LedgerContext,
  agent: AgentCaller,
  id: string,
  given: AgentInput["claim"],
): Promise<{ granted: boolean; token: string; round: RoundView }> {
  const roundId = roundIdIn(id);
  const round = isName(roundId) ? await shared.store.read((tx) => loadRound(tx, roundId)) : undefined;
  if (!round || !reaches(agent, round.run.owner)) throw notFound("call", id);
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
  const claim = extend(given, { round: roundId, call: id, token, waiter, fingerprint, tool, footprint });
  return { token, ...(await claimCall(context, claim)) };
}
