// What a server does on a timer: it prunes by its retention setting, and sends checkpoints of the audit trail.
import { takeCheckpoint } from "../audit/checkpoint.js";
import { describeError } from "../core/errors.js";
import type { Destination } from "../core/notice.js";
import { applyRetention, PRUNE_EVERY_MS, type RetentionOptions } from "../ledger/upkeep/retention.js";
import { linkedController, sleep } from "../runtime/signals.js";
import type { Log } from "../server/options.js";
import type { Store } from "../store/store.js";

const RETRY_MS = 60_000;

interface BackgroundJobOptions {
  store: Store;
  log: Log;
  retention: RetentionOptions | undefined;
  destinations: readonly Destination[];
  /** For one attempt to send. */
  timeoutMs: number;
}

/** Starts each at once. Gives the function that stops them, and resolves when they have. */
export function startBackgroundJobs({
  store,
  log,
  retention,
  destinations,
  timeoutMs,
}: BackgroundJobOptions): () => Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;

  const every = async (ms: number, failure: string, job: () => Promise<void>): Promise<void> => {
    while (!signal.aborted) {
      try {
        await job();
        await sleep(ms, signal);
      } catch (error) {
        if (!signal.aborted) log.warn({ cause: describeError(error) }, failure);
        await sleep(Math.min(ms, RETRY_MS), signal);
      }
    }
  };

  // These do not go through the outbox: a newer checkpoint covers all that a lost one did,
  // and checkpoints must not depend on the store that they check.
  const running = destinations.flatMap(({ name, checkpoints }) =>
    checkpoints
      ? every(checkpoints.everyMs, `a checkpoint could not be sent to ${name}`, async () => {
          const checkpoint = await takeCheckpoint(store);
          const attempt = linkedController(signal, AbortSignal.timeout(timeoutMs));
          const sent = await checkpoints.send(checkpoint, attempt.signal).finally(() => attempt.abort());
          if ("cause" in sent) throw new Error(sent.cause);
        })
      : [],
  );
  if (retention) {
    running.push(
      every(PRUNE_EVERY_MS, "the store could not be pruned", async () => {
        const pruned = await applyRetention(store, retention, signal);
        if (pruned.rounds + pruned.events > 0) log.info({ ...pruned }, "pruned");
      }),
    );
  }
  return async () => {
    stopping.abort();
    await Promise.all(running);
  };
}
