import type { IncomingMessage, ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { describeError } from "../core/errors.js";
import { meterStore } from "../ledger/measurements.js";
import type { OpenLedger } from "../ledger/open-ledger.js";
import { SWEEP_EVERY_MS, sweep } from "../ledger/storage/rounds.js";
import { sleep } from "../runtime/signals.js";
import { createApp } from "./app.js";
import type { Authenticate } from "./credentials.js";
import { Metrics } from "./metrics.js";
import { Quotas } from "./quotas.js";
import type { Log } from "./serve-route.js";
import { logShortfalls } from "./shortfall-log.js";
import type { Site } from "./site.js";
import type { OidcOptions } from "./sso/options.js";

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

/** Deadlines pass whether or not anybody is looking. Gives the function that stops it. */
function keepSweeping({ context }: OpenLedger, log: Log): () => void {
  let [busy, failing] = [false, false];
  const sweepOnce = async (): Promise<void> => {
    if (busy) return;
    busy = true;
    try {
      await sweep(context.store);
      if (failing) log.info({}, "the store answers again");
      failing = false;
    } catch (error) {
      if (!failing && !context.closing.aborted) log.error({ error: describeError(error) }, "the store does not answer");
      failing = true;
    }
    busy = false;
  };
  const timer = setInterval(sweepOnce, SWEEP_EVERY_MS).unref();
  return () => clearInterval(timer);
}

export function handlerFor(
  ledger: OpenLedger,
  options: { site: Site; log: Log; authenticate?: Authenticate; oidc?: OidcOptions },
): Handler {
  const stopping = new AbortController();
  const metrics = new Metrics();
  meterStore(ledger.context.store, metrics);
  const app = createApp({
    ...options,
    ledger: ledger.context,
    metrics,
    quotas: new Quotas(ledger.context.limits),
    stopping: stopping.signal,
    hosted: options.authenticate !== undefined,
  });
  const stopSweeping = keepSweeping(ledger, options.log);
  void logShortfalls(ledger.context, options.log, stopping.signal);
  // Left to itself, it would replace the host app's global Request and Response.
  const listen = getRequestListener((request, { outgoing }) => app.fetch(request, outgoing as ServerResponse), {
    overrideGlobalObjects: false,
  });

  const close = async (): Promise<void> => {
    stopping.abort();
    stopSweeping();
    const done = new AbortController();
    await Promise.race([app.quiet(), sleep(GRACE_MS, done.signal)]);
    done.abort();
    await ledger.close();
  };
  let closed: Promise<void> | undefined;

  return {
    fetch: async (request) => app.fetch(request),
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
