// One request to a route: who may, what they sent, what they get, and what is logged.

import type { Caller } from "../accounts/caller.js";
import { describeError, HoldpointError, hasCode } from "../core/errors.js";
import { extend } from "../core/extend.js";
import type { Signal } from "../core/halt.js";
import { type Authenticate, admit } from "./credentials.js";
import { readBody, readQuery } from "./input.js";
import { problem } from "./problem.js";
import { type Reply, toReply } from "./reply.js";
import type { Route, Served } from "./route.js";
import { requireKnownHost, requireSameOrigin } from "./site.js";

/** As pino's loggers have them. */
export type Log = Record<"debug" | "info" | "warn" | "error", (fields: object, message: string) => void>;

export interface AppOptions extends Served {
  log: Log;
  authenticate?: Authenticate;
}

const SLOW_BODY_MS = 100;

/** A load balancer asks these by whatever name it has for the server, and they tell it nothing. */
const PROBES = ["/healthz", "/readyz"];

/** Says where it failed. An unforeseen error's own text might quote an argument, so that is left out. */
function describeFailure(error: unknown): object {
  if (error instanceof HoldpointError) return { code: error.code, error: describeError(error) };
  const { name, stack = "" } = Object(error) as Partial<Error>;
  return { error: name, stack: stack.split("\n").filter((line) => /^\s+at .*:\d+:\d+\)?$/.test(line)) };
}

/** Never rejects. */
export async function serveRoute(
  options: AppOptions,
  route: Route,
  request: Request,
  id: string,
  gone: Signal,
): Promise<Reply> {
  const { site, ledger, metrics, log, authenticate } = options;
  const started = performance.now();
  const callerNow = (): Promise<Caller | undefined> => admit(options, request, { access: route.access, authenticate });
  let caller: Caller | undefined;
  let reply: Reply;
  let failure: unknown;
  try {
    if (!PROBES.includes(route.path)) requireKnownHost(site, request);
    if (route.access !== "anyone" || route.method !== "GET") requireSameOrigin(site, request);
    caller = await callerNow();
    const query = readQuery(route, request);
    const body = await readBody(route, request, ledger.limits);
    // Somebody could hold a body back, to act after they have lost their access.
    if (caller?.kind === "person" && route.body && performance.now() - started > SLOW_BODY_MS)
      caller = await callerNow();
    reply = toReply(await route.handle(extend(options, { request, gone, caller, callerNow, id, query, body })));
  } catch (error) {
    failure = error;
    reply = problem(error);
  }

  const status = typeof reply === "string" ? 200 : reply.status;
  const ms = performance.now() - started;
  metrics.responded(route.name, status, ms);
  // The route's pattern and never its URL, whose query may hold what somebody searched for.
  const fields = { method: request.method, route: route.path, status, ms: Math.round(ms), caller: caller?.name };
  const unexpected = status >= 500 && !gone.aborted && !hasCode(failure, "closed");
  if (unexpected) log.error({ ...fields, ...describeFailure(failure) }, "failed");
  else if (failure) log.info({ ...fields, code: (failure as HoldpointError).code }, "refused");
  else log[route.method === "GET" || route.access === "agent" ? "debug" : "info"](fields, "answered");
  return reply;
}
