import { HoldpointError } from "./errors.js";

export interface Limits {
  /** Calls in a round, and answers in a decision. Past it, an adapter gives each call a result that says so. */
  calls: number;
  /** One call's arguments, or an edit, as JSON. Past it the call is blocked, or the edit is refused. */
  argumentBytes: number;
  /** How deeply arguments may nest. */
  argumentDepth: number;
  /** A person's reason. */
  reasonCharacters: number;
  /** A stored result. The first caller gets a larger one whole; replays get its start, marked `truncated`. */
  resultBytes: number;
  /** A round's `state`. */
  stateBytes: number;
  /** The chat messages kept with a round. The oldest are left out. */
  messageBytes: number;
  /** A shell line. A longer one is unreadable, so it asks. */
  shellBytes: number;
  /** How deeply a shell line may nest before it is unreadable. */
  shellDepth: number;
  /** How long an approval or a result waits for a caller without ids, such as `holdpoint exec`, to come back. */
  uncollectedMs: number;
}

/** With these a server keeps one busy key or person from slowing the others. Past one, it answers 429. */
export interface ServerLimits extends Limits {
  /** One key's or person's HTTP requests that are at work or queued, on one server. */
  keyOperations: number;
  /** One key's long polls on rounds, on one server. */
  keyWaits: number;
  /** One key's or person's event streams and long polls for events, on one server. */
  keyStreams: number;
  /** One key's requests that wait for a decision, on all servers together. Each server may overshoot by 100. */
  openRequests: number;
}

const KiB = 1024;
const MiB = 1024 * KiB;

export const DEFAULT_LIMITS: Readonly<ServerLimits> = {
  calls: 32,
  argumentBytes: 512 * KiB,
  argumentDepth: 64,
  reasonCharacters: 2000,
  resultBytes: MiB,
  stateBytes: 8 * MiB,
  messageBytes: 64 * KiB,
  shellBytes: 128 * KiB,
  shellDepth: 16,
  uncollectedMs: 3_600_000,
  keyOperations: 4096,
  keyWaits: 20_000,
  keyStreams: 2000,
  openRequests: 20_000,
};

export const DEFAULT_LEASE_MS = 30_000;

export function limitExceeded(limits: Limits, limit: keyof Limits, what: string): HoldpointError {
  return new HoldpointError("limit_exceeded", `${what} is over the limit of ${limits[limit]} (limits.${limit}).`, {
    details: { limit, maximum: limits[limit] },
  });
}
