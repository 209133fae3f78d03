// One call of a held turn, run when the framework comes to it, so that the framework's own context and hooks apply.
import { describeError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import type { CallView } from "../../core/ledger.js";
import type { ApprovalRequest } from "../../core/request.js";
import { hasCallId } from "../../core/round.js";
import type { Tool } from "../../gate/define-tool.js";
import { reportOutcome } from "../../gate/hosted.js";
import { isOver, type RoundHandle } from "../../gate/round-handle.js";
import type { Toolbox } from "../../gate/toolbox.js";
import { answerOf, editNote, pendingAnswer, refusal, type ToolAnswer, warnUnrecorded } from "./answers.js";
import { type CallSite, childSite, insideTool, type Transcript } from "./call-site.js";
import { isBackground } from "./conversation.js";
import { type ForeignTool, gateTool } from "./tools.js";
import { type HeldTurn, holdTurn, type TurnCall, withdraw, withRound } from "./turn.js";

interface Invocation {
  tool: ForeignTool;
  call: TurnCall;
  messages: Transcript;
  signal?: AbortSignal;
  /** Runs the framework's tool with the stored arguments. `child` is the site of any agent that it starts. */
  invoke(args: JsonObject, signal: AbortSignal | undefined, child: CallSite): Promise<unknown>;
  /** A further precondition, checked just before the claim. Text is the reason to block the call. */
  check?(args: JsonObject): Promise<string | undefined>;
  /** The framework can pause a sub-agent inside this call, and invoke the call again to resume it. */
  nesting?: { reenter: boolean; paused(ending: { output?: unknown; error?: unknown }): boolean };
  /** Throws the framework's pause. Without it, a call that comes to need a new approval is cancelled. */
  pause?(request: ApprovalRequest): void;
}

function siteInside(site: CallSite, { tool, messages }: Invocation, callId: string): CallSite {
  return {
    ...childSite(site, tool.name, callId),
    outerMessages: site.outerMessages ?? messages,
    parentCall: callId,
    conversation: undefined,
  };
}

/** Runs a released call, and reports on it unless its sub-agent has only paused. */
async function delegate(
  site: CallSite,
  invocation: Invocation,
  round: RoundHandle,
  call: CallView,
): Promise<ToolAnswer> {
  const { nesting, signal } = invocation;
  const child = siteInside(site, invocation, call.id);
  const report = reportOutcome.bind(null, site.dependencies, site.context, call.callId);
  const endedBy = (ending: CallView["ending"]) => round.resultOf({ ...call, ending });
  const enclosing = { child, resumable: nesting !== undefined };
  let output: unknown;
  try {
    output = await insideTool(enclosing, () => invocation.invoke(structuredClone(call.args), signal, child));
  } catch (error) {
    if (nesting?.paused({ error })) throw error;
    await report({ status: "failed", error });
    return { ...answerOf(endedBy({ cause: "threw", reason: describeError(error) }), false), error };
  }
  // Its work is done, so a model that heard of a failure here would have it all done again.
  if (!nesting?.paused({ output })) await report({ status: "succeeded", output }).catch(warnUnrecorded);
  const result = endedBy({ cause: "returned" });
  return { ...answerOf(result, false), own: { output, replayed: false, note: editNote(result) } };
}

/** The framework's tool as the gate runs it. `thrown` learns what it throws. */
async function toolboxFor(site: CallSite, invocation: Invocation, thrown: { error?: unknown }): Promise<Toolbox> {
  const ready = await gateTool(site, invocation.tool, async (args, tool) => {
    const child = siteInside(site, invocation, tool.idempotencyKey);
    try {
      return await insideTool({ child, tool, resumable: false }, () => invocation.invoke(args, tool.signal, child));
    } catch (error) {
      thrown.error = error;
      throw error;
    }
  });
  const precondition: Tool<JsonObject>["precondition"] = async (args, run) =>
    (await invocation.check?.(args)) ?? ready.tool.precondition?.(args, run);
  return new Map([[ready.tool.name, { ...ready, tool: { ...ready.tool, precondition } }]]);
}

/** Runs a call of a held turn, or replays it. One that was in no turn, such as a repaired call, is held by itself. */
export async function runCall(site: CallSite, turn: HeldTurn | undefined, invocation: Invocation): Promise<ToolAnswer> {
  const { tool, call: given, messages, signal, nesting } = invocation;
  const held = turn ?? (await holdTurn(site, { tools: [tool], calls: [given], messages }));
  if ("refused" in held) return refusal(given.tool, held.refused);

  const thrown: { error?: unknown } = {};
  const tools = await toolboxFor(site, invocation, thrown);
  const ran = await withRound(site, held.round, { tools, signal }, async (round) => {
    const index = round.view.calls.findIndex((each) => hasCallId(each, given.id) && each.tool.name === given.tool);
    if (index >= 0) await round.runCall(index, isBackground(round.view) ? 0 : site.waitMs);
    return { round, call: round.view.calls[index] };
  });
  if (!ran?.call) return refusal(given.tool, ran ? "altered" : "unrecorded");

  const { round, call } = ran;
  const claimed = round.hasClaimed(call);
  if (call.status === "released" && (claimed || nesting?.reenter)) return delegate(site, invocation, round, call);
  if (isOver(call) || round.view.status !== "pending")
    return { ...answerOf(round.resultOf(call), !claimed), ...thrown };
  if (isBackground(round.view)) return pendingAnswer(round.view, call);
  const request = round.openRequest();
  if (request && invocation.pause) {
    await site.options.onPause?.(request);
    invocation.pause(request);
    return runCall(site, held, invocation);
  }
  const withdrawn = (await withdraw(site, held.round)).get(given.id);
  return withdrawn && (!request || call.attempts > 0) ? withdrawn : refusal(given.tool, "reopened");
}
