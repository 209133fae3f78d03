import { HoldpointError } from "../core/errors.js";
import { isJsonObject, type JsonObject } from "../core/json.js";
import { EFFECTS, type Effect, isSafeToRepeat, RISKS, type Risk } from "../core/tool.js";
import type { ArgumentsOf } from "../schema/arguments-type.js";
import { checkOptions, is, listOf, oneOf } from "../schema/options.js";

export interface RunInfo {
  owner: string;
  thread: string;
  cwd: string;
  /** Those stored with the round, also after a restart. */
  permissions: JsonObject;
}

export interface ToolContext extends RunInfo {
  /** The same on every attempt at this call, and on no other call. */
  idempotencyKey: string;
  /** Aborted when the round is cancelled, `timeoutMs` passes or the claim is lost. The tool should then stop. */
  signal: AbortSignal;
  /** The provider's id for the call. */
  callId: string;
  /** From 1. */
  attempt: number;
}

export type VerifyResult = "happened" | "absent" | "unsure" | { outcome: "happened"; output?: unknown };

type Awaitable<Value> = Value | Promise<Value>;

export interface Tool<Args = never> {
  /** Rules match it, and the card shows it. */
  name: string;
  description?: string;
  /** Change it when the tool's meaning changes: approvals and grants for the old one then stop applying. */
  version?: string | number;
  /**
   * A Standard Schema, such as zod's, or a JSON Schema: draft-07, 2019-09, or by default 2020-12. Without one, any
   * object is accepted.
   */
  input?: object;
  /** A `read` tool runs unasked in most modes. Only `read` and `idempotent` are retried. Default: `irreversible`. */
  effect?: Effect;
  /** Shown on the card, and rules can select by it. Default: `medium`. */
  risk?: Risk;
  /** Arguments to mask wherever people or logs would see them. `a.b` reaches into an object. */
  secrets?: readonly string[];
  /** After this long the context's `signal` aborts, and the outcome is `unknown`. */
  timeoutMs?: number;
  /** For an interrupted `read` or `idempotent` tool. Default: 3 attempts, 200 ms apart and doubling. */
  retry?: false | { attempts?: number; backoffMs?: number };
  /** Called only under a committed claim. To throw is to fail; throw `OutcomeUnknown` if the effect may have happened. */
  run: (args: Args, context: ToolContext) => unknown;
  /**
   * Called before asking, and again before running. It must change nothing. `true` or nothing lets the call go
   * on. Anything else blocks it, and a string or a thrown error gives the reason.
   */
  // biome-ignore lint/suspicious/noConfusingVoidType: a check that only throws returns nothing
  precondition?: (args: Args, run: RunInfo) => Awaitable<boolean | string | void>;
  /** What the call would do, for the card. Called before any decision, so it must change nothing. It may throw. */
  preview?: (args: Args, run: RunInfo) => Awaitable<string>;
  /** JSON that conditions see as `facts`. Called before asking and before running. To throw leaves them unevaluable. */
  facts?: (args: Args, run: RunInfo) => unknown;
  /** Asked after an interruption whether the effect happened. To throw is to be unsure. */
  verify?: (args: Args, context: ToolContext) => Awaitable<VerifyResult>;
}

const CHECKS = {
  name: is.name,
  description: is.text,
  version: [(value: unknown) => typeof value === "string" || typeof value === "number", "text or a number"],
  input: is.anything,
  effect: oneOf(EFFECTS),
  risk: oneOf(RISKS),
  secrets: listOf(is.name),
  timeoutMs: is.count,
  retry: [(value: unknown) => value === false || isJsonObject(value), "false or an object"],
  run: is.function,
  precondition: is.function,
  preview: is.function,
  facts: is.function,
  verify: is.function,
} as const;
const RETRY_CHECKS = { attempts: is.count, backoffMs: is.duration };

export function checkTool(tool: Tool): void {
  const subject = `Tool "${tool?.name}"`;
  checkOptions(subject, tool, CHECKS, { required: ["name", "run"], code: "invalid_tool" });
  if (!tool.retry) return;
  checkOptions([subject, "retry"], tool.retry, RETRY_CHECKS, { code: "invalid_tool" });
  if (tool.retry.attempts !== 1 && !isSafeToRepeat(tool.effect ?? "irreversible")) {
    throw new HoldpointError("invalid_tool", `${subject}: only a read or idempotent tool can be retried.`);
  }
}

/** Checks a tool, and infers its functions' arguments from `input`. */
export function defineTool<const Input extends object | undefined = undefined>(
  tool: Omit<Tool<ArgumentsOf<Input>>, "input"> & { input?: Input },
): Tool<ArgumentsOf<Input>> {
  checkTool(tool);
  return tool;
}
