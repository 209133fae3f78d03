// From a model's calls to a round: check what was given, inspect each call, and submit them.
import { describeError, HoldpointError } from "../core/errors.js";
import { newId } from "../core/ids.js";
import type { RoundView, RunContext, SubmittedCall, TurnMark } from "../core/ledger.js";
import { type Limits, limitExceeded } from "../core/limits.js";
import type { ChatMessage } from "../core/request.js";
import type { Round } from "../core/round.js";
import { extend } from "../runtime/extend.js";
import { checkOptions, is, listOf } from "../schema/options.js";
import type { GateDependencies } from "./dependencies.js";
import { inspectNew, type ToolCall } from "./inspect.js";
import { moment } from "./leases.js";
import { type HandleOptions, RoundHandle } from "./round-handle.js";
import { traceJudging } from "./tracing.js";

const MAX_CALL_ID_LENGTH = 1024;
/** A killed caller's retry waits this long at most to learn that it may take over. */
const REJOIN_LEASE_MS = 3000;

export interface WaitOptions {
  /**
   * How long to wait for a decision, or for another process's result. Automatic approvers get at least 2 s. Default: no
   * limit.
   */
  waitMs?: number;
  /** Aborting it cancels this round. */
  signal?: AbortSignal;
}

export interface ExecuteOptions extends WaitOptions {
  /** Names the round within its thread. The same key and calls re-attach to it and replay its results. */
  key?: string;
  /** The conversation, for the card. Only the user's and the assistant's text is kept. */
  messages?: readonly { role: string; content?: unknown }[];
  /** Any JSON to keep with the round, such as a framework's checkpoint. The first submission's is kept. */
  state?: unknown;
  /** Calls that have not started are cancelled once nobody has waited for them for `leaseMs`. */
  attached?: boolean;
}

/** What Holdpoint's own adapters and commands may add. */
interface InternalOptions extends Omit<HandleOptions, "waiter" | "lineage" | "leaseMs" | "signal"> {
  /** The caller has no ids and simply tries again, so it takes over an identical round whose caller has gone. */
  rejoin?: boolean;
  turn?: TurnMark;
  /** Called by `execute` with the view that its results were made from. */
  onLastView?(view: RoundView): void;
}

type SubmitOptions = Omit<ExecuteOptions, "waitMs"> & InternalOptions & { claimFirst?: boolean };

export const WAIT_CHECKS = { waitMs: is.duration, signal: is.signal };
const CHECKS = { ...WAIT_CHECKS, key: is.name, messages: listOf(is.object), state: is.anything, attached: is.boolean };

/** A mistake in the program is thrown. A model's mistake, such as bad arguments, becomes that call's result. */
function checkCalls(calls: readonly ToolCall[], limits: Limits): void {
  if (!Array.isArray(calls)) throw new HoldpointError("invalid_input", "execute: the calls must be an array.");
  if (calls.length > limits.calls) throw limitExceeded(limits, "calls", `A round of ${calls.length} calls`);
  for (const [index, call] of (calls as (Partial<ToolCall> | undefined)[]).entries()) {
    const id = call?.id ?? "";
    if (typeof call?.tool === "string" && typeof id === "string" && id.length <= MAX_CALL_ID_LENGTH) continue;
    const shape = `{ id, tool, args }, with tool and id as text and id within ${MAX_CALL_ID_LENGTH} characters`;
    throw new HoldpointError("invalid_input", `execute: calls[${index}] must be ${shape}.`);
  }
}

function stateAsText(state: unknown, limits: Limits): string | undefined {
  if (state === undefined) return undefined;
  const tooLarge = (): HoldpointError => limitExceeded(limits, "stateBytes", "The size of the round's state");
  // Counts a lower bound on the size while it walks, so that a huge value is refused before it is written out.
  let remainingBytes = limits.stateBytes;
  const countBytes = (_: string, value: unknown): unknown => {
    if (value !== undefined) remainingBytes -= typeof value === "string" ? value.length : 1;
    if (remainingBytes < 0) throw tooLarge();
    return value;
  };
  let text: string | undefined;
  try {
    text = JSON.stringify(state, countBytes);
  } catch (cause) {
    if (remainingBytes < 0) throw cause;
    const [problem] = describeError(cause).split("\n");
    throw new HoldpointError("invalid_input", `execute: state must have a JSON form (${problem}).`, { cause });
  }
  if (Buffer.byteLength(text ?? "") > limits.stateBytes) throw tooLarge();
  return text;
}

export function textOf(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  const parts = content as ({ type?: unknown; text?: unknown } | null)[];
  return parts
    .flatMap((part) => (part?.type === "text" && typeof part.text === "string" ? [part.text] : []))
    .join("\n");
}

/** The newest of the user's and the assistant's texts that fit the limit. Never tool output or reasoning. */
export function visibleMessages(
  messages: readonly { role: string; content?: unknown }[],
  limits: Limits,
): ChatMessage[] {
  const kept: ChatMessage[] = [];
  let remainingBytes = limits.messageBytes;
  for (const message of messages.toReversed()) {
    const { role } = message;
    const content = role === "user" || role === "assistant" ? textOf(message.content) : "";
    if (content === "") continue;
    remainingBytes -= Buffer.byteLength(content);
    if (remainingBytes < 0) break;
    kept.push({ role: role as ChatMessage["role"], content });
  }
  return kept.reverse();
}

/**
 * Submits a round, or finds the one that the key names. With `claimFirst`, a first call that may start at once is
 * claimed in the same commit, so the caller must go on to `runAll`.
 */
export function submitRound(
  dependencies: GateDependencies,
  run: RunContext,
  calls: readonly ToolCall[],
  options: SubmitOptions,
): Promise<RoundHandle> {
  return traceJudging(run, (traceparent) => inspectAndSubmit(dependencies, run, calls, options, traceparent));
}

async function inspectAndSubmit(
  dependencies: GateDependencies,
  run: RunContext,
  calls: readonly ToolCall[],
  options: SubmitOptions,
  traceparent: string | undefined,
): Promise<RoundHandle> {
  const { ledger, name: gate, closing } = dependencies;
  const { key, turn, attached, rejoin, signal, gone, tools = dependencies.tools } = options;
  const environment = extend(await ledger.terms(run.lineage), { run });
  checkCalls(calls, environment.limits);
  const state = stateAsText(options.state, environment.limits);
  const messages = visibleMessages(options.messages ?? [], environment.limits);
  const inspected: SubmittedCall[] = [];
  for (const call of calls) inspected.push(await inspectNew(tools, call, environment));

  const [first] = inspected;
  const mayStart =
    options.claimFirst && first && !first.problem && !(closing.aborted || signal?.aborted || gone?.aborted);
  const claim = mayStart
    ? { token: newId(), leaseMs: dependencies.leaseMs, release: tools.get(first.tool.name)?.hosted }
    : undefined;
  const [operation, askedAt] = [newId(), moment()];
  const leaseMs = rejoin ? Math.min(dependencies.leaseMs, REJOIN_LEASE_MS) : dependencies.leaseMs;
  const submission = { operation, gate, run, key, turn, rejoin, attached, leaseMs, messages, state, claim };
  const view = await ledger.submit({ calls: inspected, traceparent, ...submission });

  const granted =
    claim && view.claimed !== undefined
      ? {
          call: view.claimed,
          token: claim.token,
          askedAt,
          environment: { footprint: first?.footprint, ...environment },
        }
      : undefined;
  const handleOptions = extend(options, { waiter: operation, lineage: run.lineage, leaseMs });
  return new RoundHandle(dependencies, view, handleOptions, granted);
}

/** Submits a round and runs it: what `run.execute` does. */
export function execute(
  dependencies: GateDependencies,
  run: RunContext,
  calls: readonly ToolCall[],
  options: ExecuteOptions = {},
  internal: InternalOptions = {},
): Promise<Round> {
  return dependencies.track(async () => {
    checkOptions("execute", options, CHECKS);
    const round = await submitRound(dependencies, run, calls, { claimFirst: true, ...options, ...internal });
    const ran = await round.runAll(options.waitMs ?? Infinity);
    internal.onLastView?.(round.view);
    return ran;
  });
}
