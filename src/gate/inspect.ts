// What the gate finds out about a call on the agent's side, for the ledger to judge.

import { describeError } from "../core/errors.js";
import type { Footprint } from "../core/footprint.js";
import { type Json, type JsonObject, sameJson } from "../core/json.js";
import type { CallView, Claim, Problem, RunContext, SubmittedCall } from "../core/ledger.js";
import type { ToolDefinition } from "../core/tool.js";
import { readFootprint } from "../footprint/read-footprint.js";
import { toPlainJson } from "../schema/plain-json.js";
import { clip } from "../text/visible.js";
import { errorInStoredArguments, parseArguments, readRaw } from "./arguments.js";
import type { RunInfo } from "./define-tool.js";
import { localDisk } from "./disk.js";
import type { CallEnvironment } from "./run-context.js";
import type { ReadyTool, Toolbox } from "./toolbox.js";

export interface ToolCall {
  /** The provider's id. It is only echoed, and may be empty. */
  id?: string | null;
  tool: string;
  /** An object, or its JSON text. */
  args: unknown;
}

export function runInfo({ owner, thread, cwd, permissions }: RunContext): RunInfo {
  return { owner, thread, cwd, permissions: structuredClone(permissions) };
}

export async function footprintOf(
  { name: tool, isHostFile }: { name: string } & Pick<ReadyTool, "isHostFile">,
  args: JsonObject,
  { run, bindings, watched, workspaces, limits }: CallEnvironment,
): Promise<Footprint | undefined> {
  const place = { cwd: run.cwd, home: run.home, origin: run.lineage[0]?.cwd, workspaces, disk: localDisk };
  const footprint = await readFootprint({ tool, args, bindings, watched, limits, ...place });
  for (const part of isHostFile ? (footprint?.parts ?? []) : []) {
    if ("real" in part && isHostFile?.(part.kind, part.real)) part.hostFile = true;
  }
  return footprint;
}

// The tool's own functions get copies, since what they do to their arguments must not change what is stored or run.
async function checkPrecondition({ tool }: ReadyTool, args: JsonObject, run: RunContext): Promise<Problem | undefined> {
  if (!tool.precondition) return undefined;
  try {
    const answer: unknown = await tool.precondition(structuredClone(args), runInfo(run));
    if (answer === true || answer === undefined) return undefined;
    return {
      cause: "precondition",
      reason: typeof answer === "string" ? answer : `It returned ${describeError(answer)}.`,
    };
  } catch (error) {
    return { cause: "precondition", reason: describeError(error) };
  }
}

async function previewOf(
  { tool }: ReadyTool,
  args: JsonObject,
  { run, limits }: CallEnvironment,
): Promise<string | undefined> {
  if (!tool.preview) return undefined;
  try {
    const preview: unknown = await tool.preview(structuredClone(args), runInfo(run));
    const text = typeof preview === "string" ? preview : JSON.stringify(preview, null, 2);
    return text?.length > limits.argumentBytes ? "The preview is too large to show." : text;
  } catch (error) {
    return `The preview failed: ${describeError(error)}`;
  }
}

async function factsOf(
  { tool }: ReadyTool,
  args: JsonObject,
  { run, limits }: CallEnvironment,
): Promise<Json | undefined> {
  try {
    const facts: unknown = await tool.facts?.(structuredClone(args), runInfo(run));
    return facts === undefined ? undefined : toPlainJson(facts, limits);
  } catch {
    return undefined;
  }
}

function unknownTool(name: string): ToolDefinition {
  return { name: clip(name, 200), effect: "irreversible", risk: "medium", secrets: [], attempts: 1, verifiable: false };
}

export async function inspectNew(tools: Toolbox, call: ToolCall, environment: CallEnvironment): Promise<SubmittedCall> {
  const ready = tools.get(call.tool);
  const { raw, invalid } = readRaw(call.args, environment.limits);
  const identity = { callId: call.id ?? "", tool: ready?.definition ?? unknownTool(call.tool) };
  const unparsed = (problem: Problem): SubmittedCall => ({ ...identity, parsed: false, args: {}, raw, problem });
  if (!ready) return unparsed({ cause: "unknown_tool", reason: [...tools.keys()].join(", ") });

  const parsing = invalid === undefined ? await parseArguments(ready, raw, environment.limits) : { invalid };
  if (parsing.invalid !== undefined) return unparsed({ cause: "invalid_arguments", reason: parsing.invalid });
  const { args } = parsing;
  const problem = await checkPrecondition(ready, args, environment.run);
  return {
    parsed: true,
    ...identity,
    args,
    problem,
    raw: sameJson(raw, args) ? undefined : raw,
    footprint: await footprintOf({ name: call.tool, isHostFile: ready.isHostFile }, args, environment),
    facts: ready.tool.facts && (await factsOf(ready, args, environment)),
    preview: problem ? undefined : await previewOf(ready, args, environment),
  };
}

/** Looks at a stored call again, just before it is claimed. */
export async function inspectStored(
  ready: ReadyTool,
  call: CallView,
  environment: CallEnvironment,
): Promise<Pick<Claim, "tool" | "footprint" | "facts" | "problem">> {
  const tool = ready.definition;
  const toolChanged = tool.version !== call.tool.version || !sameJson(tool.schema as Json, call.tool.schema as Json);
  const invalid = call.edit || toolChanged ? await errorInStoredArguments(ready, call, environment.limits) : undefined;
  if (invalid !== undefined) return { tool, problem: { cause: "invalid_arguments", reason: invalid } };
  // On a retry, the first attempt may itself have made the precondition false.
  const problem = call.attempts === 0 ? await checkPrecondition(ready, call.args, environment.run) : undefined;
  const facts = ready.tool.facts && (await factsOf(ready, call.args, environment));
  // Last, so that as little time as possible lies between looking at the disk and running.
  return {
    tool,
    problem,
    facts,
    footprint: await footprintOf({ name: tool.name, isHostFile: ready.isHostFile }, call.args, environment),
  };
}
