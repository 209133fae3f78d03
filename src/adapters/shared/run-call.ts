// One call of a held turn, run when the framework comes to it, so that the framework's own context and hooks apply.
import { describeError, hasCode } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import type { CallView, RoundView } from "../../core/ledger.js";
import type { ApprovalRequest } from "../../core/request.js";
import type { Tool } from "../../gate/define-tool.js";
import { reportOutcome } from "../../gate/hosted.js";
import { endedByDeletion, type OwnEnding } from "../../gate/results.js";
import { follow, isAsking, isOver } from "../../gate/stepwise.js";
import { type Answer, answerOf, editNote, refusal, resultIn, warnUnrecorded } from "./answers.js";
import { childSite, insideTool, type Said, type Site } from "./site.js";
import { type ForeignTool, gateTool } from "./tools.js";
import { findRound, type Held, holdTurn, type TurnCall, withdraw } from "./turn.js";

interface Invocation {
  tool: ForeignTool;
  call: TurnCall;
  said: Said;
  signal?: AbortSignal;
  /** Runs the framework's tool with the stored arguments. `child` is the site of any agent that it starts. */
  invoke(args: JsonObject, signal: AbortSignal | undefined, child: Site): Promise<unknown>;
  /** A further precondition, checked just before the claim. Text is the reason to block the call. */
  check?(args: JsonObject): Promise<string | undefined>;
  /** The framework can pause a sub-agent inside this call, and invoke the call again to resume it. */
  nesting?: { reenter: boolean; paused(ending: { output?: unknown; error?: unknown }): boolean };
  /** Throws the framework's pause. Without it, a call that comes to need a new approval is cancelled. */
  pause?(request: ApprovalRequest): void;
}

function siteInside(site: Site, { tool, said }: Invocation, callId: string): Site {
  return { ...childSite(site, tool.name, callId), said: site.said ?? said, within: callId };
}

/** Runs a released call, and reports on it unless its sub-agent has only paused. */
async function delegate(site: Site, invocation: Invocation, view: RoundView, call: CallView): Promise<Answer> {
  const { nesting, signal } = invocation;
  const child = siteInside(site, invocation, call.id);
  const report = reportOutcome.bind(null, site.parts, site.context, call.callId);
  const endedBy = (ending: CallView["ending"]) => resultIn(view, { ...call, ending });
  const around = { child, resumable: nesting !== undefined };
  let output: unknown;
  try {
    output = await insideTool(around, () => invocation.invoke(structuredClone(call.args), signal, child));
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

async function withTool(site: Site, invocation: Invocation, thrown: { error?: unknown }): Promise<Site> {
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
  const tools = new Map([[ready.tool.name, { ...ready, tool: { ...ready.tool, precondition } }]]);
  return { ...site, parts: { ...site.parts, tools } };
}

async function runHeld(site: Site, first: RoundView, index: number, invocation: Invocation): Promise<Answer> {
  const { call: given, signal, nesting } = invocation;
  const finishes = new Map<string, OwnEnding>();
  const thrown: { error?: unknown } = {};
  const step = { call: index, waitMs: site.waitMs, signal };
  const view = await follow(await withTool(site, invocation, thrown), first.id, step, finishes).catch((error) => {
    if (hasCode(error, "not_found")) return endedByDeletion(first, finishes);
    throw error;
  });
  const call = view.calls[index] as CallView;

  if (call.status === "released" && (finishes.has(call.id) || nesting?.reenter)) {
    return delegate(site, invocation, view, call);
  }
  if (isOver(call) || view.status !== "pending") {
    return { ...answerOf(resultIn(view, call, finishes), !finishes.has(call.id)), ...thrown };
  }
  if (isAsking(view) && view.request && invocation.pause) {
    await site.options.onPause?.(view.request);
    invocation.pause(view.request);
    return runHeld(site, view, index, invocation);
  }
  const withdrawn = (await withdraw(site, view.id)).get(given.id);
  return withdrawn && (!isAsking(view) || call.attempts > 0) ? withdrawn : refusal(given.tool, "reopened");
}

/** Runs a call of a held turn, or replays it. One that was in no turn, such as a repaired call, is held by itself. */
export async function runCall(site: Site, turn: Held | undefined, invocation: Invocation): Promise<Answer> {
  const { tool, call, said } = invocation;
  const held = turn ?? (await holdTurn(site, [tool], [call], said));
  if ("refused" in held) return refusal(call.tool, held.refused);
  const view = await findRound(site, held.round);
  if (!view) return refusal(call.tool, "unrecorded");
  const index = view.calls.findIndex((stored) => stored.callId === call.id && stored.tool.name === call.tool);
  return index < 0 ? refusal(call.tool, "altered") : runHeld(site, view, index, invocation);
}
