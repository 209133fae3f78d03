// One key must not fill the approvers' inbox, or the store, for everybody else.
import { HoldpointError } from "../../core/errors.js";
import { countOpenRequests } from "../../store/rounds.js";
import type { Store } from "../../store/store.js";
import type { LedgerContext } from "../context.js";

/** Counting is not free, so one count covers up to this many requests. Each server may exceed the limit by as much. */
const REQUESTS_PER_COUNT = 100;
const RETRY_AFTER_MS = 5000;

/** By key, how many more requests it may open before they are counted again. */
const allowances = new WeakMap<Store, Map<string, number>>();

export async function requireRoomForRequest({ store, agent, limits }: LedgerContext): Promise<void> {
  if (!agent) return;
  const byKey = allowances.get(store) ?? new Map<string, number>();
  allowances.set(store, byKey);
  const left =
    byKey.get(agent.name) ||
    Math.min(limits.openRequests - (await countOpenRequests(store, agent.name)), REQUESTS_PER_COUNT);
  if (left > 0) return void byKey.set(agent.name, left - 1);
  const maximum = limits.openRequests;
  const message = `This key has ${maximum} open requests, which is the limit (limits.openRequests). Answer or cancel some.`;
  const details = { limit: "openRequests", maximum, retryAfterMs: RETRY_AFTER_MS };
  throw new HoldpointError("too_many_requests", message, { details });
}
