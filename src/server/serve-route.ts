// One request to a route: who may, what they sent, what they get, and what is logged.

import type { Caller } from "../accounts/caller.js";
import { describeError, HoldpointError, hasCode } from "../core/errors.js";
import { extend } from "../runtime/extend.js";
import { type Authenticate, admit } from "./credentials.js";
import { readBody, readQuery } from "./input.js";
import { problem } from "./problem.js";
import type { Admission } from "./quotas.js";
import { type Reply, StreamedReply, toReply } from "./reply.js";
import type { Route, Served } from "./route.js";
import { requireKnownHost, requireSameOrigin } from "./site.js";

/** As pino's loggers have them. */
export type Log = Record<"debug" | "info" | "warn" | "error", (fields: object, message: string) => void>;

export interface AppOptions extends Served {
  log: Log;
  authenticate?: Authenticate;
}

const SLOW_START_MS = 100;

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
  gone: AbortSignal,
): Promise<Reply> {
  const { site, ledger, metrics, log, authenticate } = options;
  const started = performance.now();
  const callerNow = (): Promise<Caller | undefined> => admit(options, request, { access: route.access, authenticate });
  let caller: Caller | undefined;
  let admission: Admission | undefined;
  let reply: Reply | StreamedReply;
  let failure: unknown;
  try {
    if (!PROBES.includes(route.path)) requireKnownHost(site, request);
    if (route.access !== "anyone" || route.method !== "GET") requireSameOrigin(site, request);
    caller = await callerNow();
    const query = readQuery(route, request);
    admission = caller && (await options.quotas.admit(caller, route, request));
    const body = await readBody(route, request, ledger.limits);
    // A caller may have lost their access while the request was queued, or while they held its body back.
    if (performance.now() - started > SLOW_START_MS) caller = await callerNow();
    // Here, so that no route can forget it: a key's operations reach only its owner's rounds.
    const scoped = caller?.kind === "agent" ? extend(ledger, { agent: caller }) : ledger;
    const visit = extend(options, { ledger: scoped, request, gone, caller, admission, callerNow, id, query, body });
    reply = toReply(await route.handle(visit));
  } catch (error) {
    failure = error;
    reply = problem(error);
  }

  if (reply instanceof StreamedReply) reply = reply.response(request, gone, () => admission?.end());
  else admission?.end();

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
