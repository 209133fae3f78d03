import { describeError, HoldpointError } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import { effectOf, isSafeToRepeat, type ToolDefinition } from "../core/tool.js";
import { lacksPath } from "../schema/listed-keys.js";
import { readToolInput, type ToolInput } from "../schema/tool-input.js";
import { sandboxOf } from "./claimed-run.js";
import { checkTool, type Tool } from "./define-tool.js";

/** A tool with its schema read. */
export interface ReadyTool {
  tool: Tool<JsonObject>;
  definition: ToolDefinition;
  input?: ToolInput;
  /** A host runs it, so its calls are released and `tool.run` is never called. */
  hosted?: boolean;
  /** Whether a real path is one of that host's own plan, memory or output files. */
  isHostFile?(access: "read" | "write", path: string): boolean;
  /** For a tool that returns its failures: what went wrong, if anything. The output is stored all the same. */
  failureIn?(output: unknown): string | undefined;
}

/** By name. */
export type Toolbox = ReadonlyMap<string, ReadyTool>;

/** A misspelt name would leave the real secret in plain view. */
export function requireListedSecrets(tool: string, secrets: readonly string[], schema: JsonObject | undefined): void {
  const unlisted = schema && secrets.find((secret) => lacksPath(schema, secret));
  if (unlisted === undefined) return;
  throw new HoldpointError("invalid_tool", `Tool "${tool}": the secret "${unlisted}" is not one of its arguments.`);
}

async function readInput({ name, input, secrets = [] }: Tool): Promise<ToolInput | undefined> {
  if (input === undefined) return undefined;
  const read = await readToolInput(input).catch((cause: unknown) => {
    throw new HoldpointError("invalid_tool", `Tool "${name}": its input is wrong: ${describeError(cause)}.`, { cause });
  });
  requireListedSecrets(name, secrets, read.schema);
  return read;
}

export async function readyTool(tool: Tool): Promise<ReadyTool> {
  checkTool(tool);
  const { name, description, version, effect = "irreversible", risk = "medium", secrets = [], retry } = tool;
  const input = await readInput(tool);
  const definition: ToolDefinition = {
    name,
    description,
    ...effectOf(tool.effect),
    risk,
    version: version === undefined ? undefined : String(version).toWellFormed(),
    schema: input?.schema,
    opaqueSchema: input && !input.schema ? true : undefined,
    secrets: [...secrets],
    attempts: isSafeToRepeat(effect) && retry !== false ? (retry?.attempts ?? 3) : 1,
    verifiable: tool.verify !== undefined,
    sandbox: sandboxOf(tool.run),
  };
  return { tool: tool as Tool<JsonObject>, definition, input };
}

export async function openToolbox(tools: readonly Tool[]): Promise<Toolbox> {
  const toolbox = new Map<string, ReadyTool>();
  for (const tool of tools) {
    const ready = await readyTool(tool);
    if (toolbox.has(tool.name)) throw new HoldpointError("invalid_tool", `Two tools are named "${tool.name}".`);
    toolbox.set(tool.name, ready);
  }
  return toolbox;
}
