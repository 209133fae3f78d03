import type { AgentCaller } from "../../accounts/caller.js";
import { describeError, HoldpointError, hasCode } from "../../core/errors.js";
import { newId } from "../../core/ids.js";
import { isJsonObject, type Json, type JsonObject } from "../../core/json.js";
import type { RoundView, RunContext, SubmittedCall } from "../../core/ledger.js";
import type { Limits } from "../../core/limits.js";
import { requireName } from "../../core/names.js";
import type { AgentInput } from "../../schema/agent-input.js";
import { parseJsonText, toPlainJson } from "../../schema/plain-json.js";
import { ownerFor } from "../agent/ownership.js";
import { submit } from "../agent/submit.js";
import type { LedgerContext } from "../context.js";
import { boundedMessages, boundedState, boundedTool } from "./bounds.js";
import { completeFootprints, UNSTATED } from "./footprint.js";

type Given = AgentInput["submission"];
type GivenCall = NonNullable<Given["calls"]>[number];

/** A retry polls the earlier caller's lease until it ends, so that lease must be short. */
const LONGEST_REJOIN_LEASE_MS = 10_000;

function runOf(agent: AgentCaller, given: Given, limits: Limits): RunContext {
  return {
    owner: ownerFor(agent, given.owner),
    thread: given.thread ?? agent.name,
    lineage: given.lineage ?? [{ id: newId(), agent: given.agent ?? agent.name, mode: given.mode }],
    cwd: given.cwd ?? UNSTATED.cwd,
    home: given.home ?? UNSTATED.home,
    permissions: toPlainJson(given.permissions, limits) as JsonObject,
    unattended: given.unattended,
  };
}

function boundedRaw(raw: unknown, limits: Limits): Json {
  return typeof raw === "string" && raw.length <= limits.argumentBytes ? raw.toWellFormed() : toPlainJson(raw, limits);
}

/** A model's mistake blocks its call, with a result that says why. Only a limit refuses the whole round. */
function readArguments(given: unknown, limits: Limits): { args: JsonObject } | { fault: string; raw: Json } {
  try {
    const args = typeof given === "string" ? parseJsonText(given, limits) : toPlainJson(given, limits);
    return isJsonObject(args) ? { args } : { fault: "They must be a JSON object.", raw: args };
  } catch (error) {
    if (!hasCode(error, "invalid_input")) throw error;
    return { fault: describeError(error), raw: typeof given === "string" ? given.toWellFormed() : null };
  }
}

function callOf(given: GivenCall, limits: Limits): SubmittedCall {
  const { id: callId, problem, preview, footprint } = given;
  const tool = boundedTool(given.tool, limits);
  const raw = given.raw === undefined ? undefined : boundedRaw(given.raw, limits);
  if (!given.parsed) return { callId, tool, parsed: false, args: {}, raw, problem };

  requireName(tool.name, "A tool's name");
  if ((preview?.length ?? 0) > limits.argumentBytes) {
    throw new HoldpointError("limit_exceeded", `A preview is over the limit of ${limits.argumentBytes} characters.`);
  }
  const read = readArguments(given.args, limits);
  if ("fault" in read) {
    const invalid = { cause: "invalid_arguments", reason: read.fault } as const;
    return { callId, tool, parsed: false, args: {}, raw: read.raw, problem: invalid };
  }
  const facts = given.facts === undefined ? undefined : toPlainJson(given.facts, limits);
  return { callId, tool, parsed: true, args: read.args, raw, problem, preview, footprint, facts };
}

export async function submitFor(context: LedgerContext, agent: AgentCaller, given: Given): Promise<RoundView> {
  const { limits } = context;
  const { traceparent, gate, key, turn, attached, rejoin, claim, tool, args, operation = newId() } = given;
  const run = runOf(agent, given, limits);
  const state = boundedState(given.state, limits);
  const givenCalls = given.calls ?? (tool ? [{ id: "", tool, args, parsed: true }] : []);
  const calls = givenCalls.map((call) => callOf(call, limits));
  await completeFootprints(context, run, calls);
  const messages = boundedMessages(given.messages, limits);
  const leaseMs = rejoin ? Math.min(given.leaseMs, LONGEST_REJOIN_LEASE_MS) : given.leaseMs;
  return submit(context, {
    traceparent,
    operation,
    gate,
    run,
    calls,
    key,
    turn,
    rejoin,
    attached,
    leaseMs,
    messages,
    state,
    claim,
  });
}
