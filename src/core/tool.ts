import { HoldpointError } from "./errors.js";
import type { JsonObject } from "./json.js";

export const EFFECTS = ["read", "idempotent", "reversible", "irreversible"] as const;
export type Effect = (typeof EFFECTS)[number];

/** Lowest first. */
export const RISKS = ["low", "medium", "high", "critical"] as const;
export type Risk = (typeof RISKS)[number];

/** All that the ledger knows of a tool: plain data, stored with each of its calls. */
export interface ToolDefinition {
  name: string;
  description?: string;
  version?: string;
  effect: Effect;
  /** The tool declared no effect, and `effect` is only the default. */
  effectAssumed?: boolean;
  risk: Risk;
  /** JSON Schema of the parsed arguments. */
  schema?: JsonObject;
  /** The tool checks its arguments with a schema that has no JSON form, so only the gate can check an edit. */
  opaqueSchema?: boolean;
  /** Names of secret arguments; `a.b` reaches into an object. */
  secrets: string[];
  /** More than one only where repeating the tool is safe. */
  attempts: number;
  /** The tool can find out whether an interrupted call took effect. */
  verifiable: boolean;
  /** Only on Holdpoint's own shell tool, where it is meant to confine: whether this machine can. */
  sandbox?: "ready" | "missing";
}

/** How a call runs. `network`: confined, but for the network. `host`: unconfined, at its own request. */
type Confinement = "confined" | "network" | "host" | "missing";

/** The policy judges by this and the tool runs by it, so the two cannot differ. Arguments only ever lessen it. */
export function confinementOf({ sandbox }: Pick<ToolDefinition, "sandbox">, args: JsonObject): Confinement | undefined {
  if (sandbox !== "ready") return sandbox;
  return args.host ? "host" : args.network ? "network" : "confined";
}

/** A tool that declares no effect is taken to be irreversible. */
export function effectOf(declared: Effect | undefined): Pick<ToolDefinition, "effect" | "effectAssumed"> {
  return declared ? { effect: declared } : { effect: "irreversible", effectAssumed: true };
}

export function isSafeToRepeat(effect: Effect): boolean {
  return effect === "read" || effect === "idempotent";
}

export function missingTool(round: string, tool: string): HoldpointError {
  const message = `Round ${round} needs the tool "${tool}". Add it to the gate's tools.`;
  return new HoldpointError("unknown_tool", message, { details: { tool } });
}
