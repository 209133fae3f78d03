import type { IncomingMessage, ServerResponse } from "node:http";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { describeError } from "../core/errors.js";
import { type LedgerService, SWEEP_EVERY_MS } from "../ledger/service.js";
import { within } from "../runtime/signals.js";
import { createApp } from "./app.js";
import { Metrics } from "./metrics.js";
import type { Log, ServerOptions } from "./options.js";
import { Quotas } from "./quotas.js";
import { logShortfalls } from "./shortfall-log.js";

const GRACE_MS = 5000;

/** Holdpoint's API and inbox, to be mounted in any server. */
export interface Handler {
  /** For Hono, Next.js and whatever else speaks the Fetch API. */
  fetch(request: Request): Promise<Response>;
  /** For `node:http` and Express. Mount it ahead of anything that reads bodies. */
  listener(request: IncomingMessage, response: ServerResponse): void;
  /** Ends waits and streams, gives the requests under way five seconds, and closes the store. */
  close(): Promise<void>;
}

/** Applies deadlines even while no request comes in. Gives the function that stops it. */
function keepSweeping(ledger: LedgerService, log: Log): () => void {
  let [busy, failing] = [false, false];
  const sweepOnce = async (): Promise<void> => {
    if (busy) return;
    busy = true;
    try {
      await ledger.sweep();
      if (failing) log.info({}, "the store answers again");
      failing = false;
    } catch (error) {
      if (!failing && !ledger.closing.aborted) log.error({ error: describeError(error) }, "the store does not answer");
      failing = true;
    }
    busy = false;
  };
  const timer = setInterval(sweepOnce, SWEEP_EVERY_MS).unref();
  return () => clearInterval(timer);
}

/** `ownsProcess`: it is not mounted in a host app. */
export function handlerFor(
  ledger: LedgerService,
  closeLedger: () => Promise<void>,
  options: ServerOptions,
  { ownsProcess }: { ownsProcess: boolean },
): Handler {
  const stopping = new AbortController();
  const metrics = new Metrics();
  ledger.measureWith(metrics);
  const app = createApp({
    ...options,
    ledger,
    metrics,
    quotas: new Quotas(ledger.limits),
    stopping: stopping.signal,
  });
  const stopSweeping = keepSweeping(ledger, options.log);
  void logShortfalls(ledger, options.log, stopping.signal);
  // The adapter is faster with its own global Request and Response, but a host app must keep the real ones.
  const listen = getRequestListener((request, bindings) => app.fetch(request, bindings as HttpBindings), {
    overrideGlobalObjects: ownsProcess,
  });

  const close = async (): Promise<void> => {
    stopping.abort();
    ledger.endWaits();
    stopSweeping();
    await within(app.idle(), GRACE_MS);
    await closeLedger();
  };
  let closed: Promise<void> | undefined;

  return {
    fetch: async (request) => app.fetch(request, {}),
    listener(request, response) {
      // Express takes its mount path off `url`, and with it the missing slash that calls for a redirect.
      request.url = (request as { originalUrl?: string }).originalUrl ?? request.url;
      void listen(request, response);
    },
    close() {
      closed ??= close();
      return closed;
    },
  };
}
