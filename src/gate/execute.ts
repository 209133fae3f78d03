import { extend } from "../core/extend.js";
import { newId } from "../core/ids.js";
import type { RunContext, SubmittedCall } from "../core/ledger.js";
import { checkOptions, is, listOf } from "../core/options.js";
import type { Round } from "../core/round.js";
import { drive } from "./drive.js";
import { inspectNew, type ToolCall } from "./inspect.js";
import type { GateParts } from "./parts.js";
import { checkCalls, stateAsText, visibleMessages } from "./round-input.js";

/** A killed caller's retry waits this long at most to learn that it may take over. */
const REJOIN_LEASE_MS = 3000;

export interface WaitOptions {
  /** How long to wait for a decision, or for another process's result. Default: no limit. */
  waitMs?: number;
  /** Aborting it cancels this round. */
  signal?: AbortSignal;
}

export interface ExecuteOptions extends WaitOptions {
  /** Names the round within its thread. The same key and calls re-attach to it and replay its results. */
  key?: string;
  /** The conversation, for the card. Only the user's and the assistant's text is kept. */
  messages?: readonly { role: string; content?: unknown }[];
  /** Any JSON to keep with the round, such as a framework's checkpoint. */
  state?: unknown;
  /** Calls that have not started are cancelled once nobody has waited for them for `leaseMs`. */
  attached?: boolean;
}

/** For Holdpoint's own doors, whose callers have no ids and simply try again. */
interface DoorOptions {
  rejoin?: boolean;
  /** Aborted when the caller has gone. The round waits on, and its results are kept for a retry. */
  gone?: AbortSignal;
}

export const WAIT_CHECKS = { waitMs: is.duration, signal: is.signal };
const CHECKS = { ...WAIT_CHECKS, key: is.name, messages: listOf(is.object), state: is.anything, attached: is.boolean };

export function execute(
  parts: GateParts,
  run: RunContext,
  calls: readonly ToolCall[],
  options: ExecuteOptions = {},
  { rejoin, gone }: DoorOptions = {},
): Promise<Round> {
  return parts.track(async () => {
    checkOptions("execute", options, CHECKS);
    const { key, attached, signal, waitMs = Infinity } = options;
    const terms = await parts.ledger.terms(run.lineage);
    checkCalls(calls, terms.limits);
    const state = stateAsText(options.state, terms.limits);
    const messages = visibleMessages(options.messages ?? [], terms.limits);
    const inspected: SubmittedCall[] = [];
    for (const call of calls) inspected.push(await inspectNew(parts.tools, call, extend(terms, { run })));

    const operation = newId();
    const leaseMs = rejoin ? Math.min(parts.leaseMs, REJOIN_LEASE_MS) : parts.leaseMs;
    const submission = { operation, gate: parts.name, run, key, rejoin, attached, leaseMs, messages, state };
    const view = await parts.ledger.submit({ calls: inspected, ...submission });
    return drive(parts, view, { waiter: operation, lineage: run.lineage, signal, gone, waitMs, leaseMs });
  });
}
