import { HoldpointError } from "../../core/errors.js";
import { newId, roundIdIn } from "../../core/ids.js";
import type { RoundView } from "../../core/ledger.js";
import { extend } from "../../runtime/extend.js";
import type { AgentInput } from "../../schema/agent-input.js";
import { toPlainJson } from "../../schema/plain-json.js";
import { claimCall } from "../agent/claim.js";
import type { LedgerContext } from "../context.js";
import { argsOf } from "../machine/state.js";
import { boundedTool } from "./bounds.js";
import { footprintFor } from "./footprint.js";

/** What the agent leaves out is taken from the call as it is stored. */
export async function claimFor(
  context: LedgerContext,
  id: string,
  given: AgentInput["claim"],
): Promise<{ granted: boolean; token: string; round: RoundView }> {
  const target = { round: roundIdIn(id), call: id, token: given.token ?? newId(), release: given.release };
  const reply = await claimCall(context, target, async (round, call) => {
    const tool = given.tool ? boundedTool(given.tool, context.limits) : call.tool;
    if (tool.name !== call.tool.name) {
      throw new HoldpointError("invalid_input", "A claim cannot name another tool than its call's.");
    }
    const { waiter = round.operation, fingerprint = call.assessment?.fingerprint ?? "" } = given;
    const subject = { tool: tool.name, args: argsOf(call), given: given.footprint };
    const footprint = await footprintFor(context, round.run, subject);
    // Stored facts describe neither an edit nor a tool that has been looked at again.
    const stored = call.edit || given.tool ? undefined : call.assessment?.facts;
    const facts = given.facts === undefined ? stored : toPlainJson(given.facts, context.limits);
    return extend(given, { waiter, fingerprint, tool, footprint, facts, ...target });
  });
  return extend(reply, { token: target.token });
}
