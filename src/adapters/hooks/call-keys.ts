// The names by which a later event finds a call again.
import { digest } from "../../core/fingerprint.js";
import { isJsonObject, type Json } from "../../core/json.js";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import { readRaw } from "../../gate/arguments.js";
import type { HostCall } from "./dialect.js";

/** A shell tool's `description` is only a label. Any other tool's may be what it writes. */
const LABELLED_TOOLS = new Set(["Bash", "PowerShell", "Monitor", "Shell", "run_shell_command"]);

export function plainArguments(args: unknown): Json {
  return readRaw(args, DEFAULT_LIMITS).raw;
}

export function descriptionOf({ tool, args }: HostCall): Json | undefined {
  return LABELLED_TOOLS.has(tool) && isJsonObject(args) ? args.description : undefined;
}

/** The call with another label, or with none. */
export function withDescription(call: HostCall, description: Json | undefined): HostCall {
  if (!LABELLED_TOOLS.has(call.tool) || !isJsonObject(call.args)) return call;
  const { description: _, ...rest } = call.args;
  return { ...call, args: description === undefined ? rest : { ...call.args, description } };
}

export function contentKey(call: HostCall): string {
  const { tool, args, cwd } = withDescription(call, undefined);
  return digest([tool, plainArguments(args), cwd.toWellFormed()]).slice(0, 20);
}

/** A call without an id goes by its content. */
export function idOf(call: HostCall): string {
  return call.id ?? contentKey(call);
}

export function idKey(call: HostCall): string {
  return call.id === undefined ? contentKey(call) : digest(call.id.toWellFormed()).slice(0, 20);
}
