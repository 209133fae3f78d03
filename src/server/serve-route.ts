// Takes one request through a route: authorization, quotas, input, the handler, then metrics and the log.
import type { Context } from "hono";
import type { Caller } from "../accounts/caller.js";
import { describeError, HoldpointError, hasCode } from "../core/errors.js";
import { extend } from "../runtime/extend.js";
import { authorize } from "./credentials.js";
import { readBody, readQuery } from "./input.js";
import { problem } from "./problem.js";
import type { Permit } from "./quotas.js";
import type { Route, ServerContext } from "./route.js";
import { requireKnownHost, requireSameOrigin } from "./site.js";
import { StreamedReply } from "./streamed-reply.js";

const SLOW_START_MS = 100;

/** A load balancer requests these under any host name, and they reveal nothing. */
const PROBES = ["/healthz", "/readyz"];

/** The message of an unexpected error might quote an argument, so only its name and stack are logged. */
function describeFailure(error: unknown): object {
  if (error instanceof HoldpointError) return { code: error.code, error: describeError(error) };
  const { name, stack = "" } = Object(error) as Partial<Error>;
  return { error: name, stack: stack.split("\n").filter((line) => /^\s+at .*:\d+:\d+\)?$/.test(line)) };
}

function toResponse(http: Context, reply: unknown): Response | StreamedReply {
  if (reply instanceof Response || reply instanceof StreamedReply) return reply;
  return reply === undefined ? http.body(null, 204) : http.json(reply as object);
}

/** Never rejects. */
export async function serveRoute(server: ServerContext, route: Route, http: Context): Promise<Response> {
  const { site, ledger, metrics, log } = server;
  const request = http.req.raw;
  const started = performance.now();
  const reauthorize = (): Promise<Caller | undefined> => authorize(server, http, route.access);
  let caller: Caller | undefined;
  let permit: Permit | undefined;
  let reply: Response | StreamedReply;
  let failure: unknown;
  try {
    if (!PROBES.includes(route.path)) requireKnownHost(site, request);
    if (route.access !== "anyone" || route.method !== "GET") requireSameOrigin(site, request);
    caller = await reauthorize();
    const query = readQuery(route, request);
    permit = caller && (await server.quotas.acquire(caller, route, request));
    const body = await readBody(route, request, ledger.limits);
    // A caller may have lost their access while the request was queued, or while they held its body back.
    if (performance.now() - started > SLOW_START_MS) caller = await reauthorize();
    const id = http.req.param("id") ?? "";
    const context = extend(server, { http, request, caller, permit, reauthorize, id, query, body });
    reply = toResponse(http, await route.handle(context));
  } catch (error) {
    failure = error;
    reply = problem(error);
  }

  if (reply instanceof StreamedReply) reply = reply.response(http, () => permit?.release());
  else permit?.release();

  const { status } = reply;
  const ms = performance.now() - started;
  metrics.responded(route.name, status, ms);
  // The route's pattern and never its URL, whose query may hold what somebody searched for.
  const fields = { method: request.method, route: route.path, status, ms: Math.round(ms), caller: caller?.name };
  const unexpected = status >= 500 && !request.signal.aborted && !hasCode(failure, "closed");
  if (unexpected) log.error({ ...fields, ...describeFailure(failure) }, "failed");
  else if (failure) log.info({ ...fields, code: (failure as HoldpointError).code }, "refused");
  else log[route.method === "GET" || route.access === "agent" ? "debug" : "info"](fields, "answered");
  return reply;
}
