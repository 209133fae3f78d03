import { HoldpointError } from "./errors.js";

export interface Limits {
  /** Calls in a round, and answers in a decision. */
  calls: number;
  /** One call's arguments, or an edit, as JSON. */
  argumentBytes: number;
  argumentDepth: number;
  reasonCharacters: number;
  /** Beyond it the first caller gets the result whole, and replays say that it was cut. */
  resultBytes: number;
  stateBytes: number;
  /** The chat messages kept with a round. The oldest are left out. */
  messageBytes: number;
  /** Beyond these a shell line cannot be read, so it asks. */
  shellBytes: number;
  shellDepth: number;
  /** How long an approval waits for a caller without ids, such as `holdpoint exec`, to come back for it. */
  uncollectedMs: number;
  /** On one server, for one key or person: HTTP requests at work or queued; long polls on rounds; event streams. */
  keyOperations: number;
  keyWaits: number;
  keyStreams: number;
  /** The requests of one key that wait for a decision, across all servers. */
  openRequests: number;
}

const KiB = 1024;
const MiB = 1024 * KiB;

export const DEFAULT_LIMITS: Readonly<Limits> = {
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
