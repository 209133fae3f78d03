import type { Inbox } from "../core/inbox.js";
import type { Ledger } from "../core/ledger.js";
import type { Toolbox } from "./toolbox.js";

/** What all of a gate's runs and rounds share. */
export interface GateDependencies {
  name: string;
  ledger: Ledger;
  tools: Toolbox;
  leaseMs: number;
  traceArguments?: boolean;
  /** Asks the approvers who are people about a request, until the signal aborts. */
  attend?(request: string, signal: AbortSignal): Promise<void>;
  /** The inbox as a server would give it to this person. Absent where the gate does not hold the store. */
  inboxOf?(person: { name: string; groups: string[]; admin: boolean }): Inbox;
  /** Aborted by `close`: waits end, and nothing more is claimed. */
  closing: AbortSignal;
  /** Aborted when `close` has waited long enough for running tools. */
  abandoning: AbortSignal;
  /**
   * Runs work that `close` must wait for, and refuses it once the gate is closed. Every use of a round handle is
   * inside it. The gate's listeners have heard of all that the work did before it resolves.
   */
  track<Result>(work: () => Promise<Result>): Promise<Result>;
}
