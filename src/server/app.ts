import type { ServerResponse } from "node:http";
import { Hono } from "hono";
import { getPath } from "hono/utils/url";
import { describeError, HoldpointError, hasCode } from "../core/errors.js";
import type { Caller } from "../ledger/access/caller.js";
import { type Authenticate, admit } from "./credentials.js";
import { readBody, readQuery } from "./input.js";
import { problem } from "./problem.js";
import { type Reply, replySender, toReply } from "./reply.js";
import type { Route, Served } from "./route.js";
import { ROUTES } from "./routes/all-routes.js";
import { pathWithin, requireKnownHost, requireSameOrigin } from "./site.js";
import { webFile } from "./web-files.js";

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

async function serveRoute(options: AppOptions, route: Route, request: Request, id: string): Promise<Reply> {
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
    reply = toReply(await route.handle({ ...options, request, caller, callerNow, id, query, body }));
  } catch (error) {
    failure = error;
    reply = problem(error);
  }

  const status = typeof reply === "string" ? 200 : reply.status;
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

async function serveOther({ site }: Served, request: Request, path: string): Promise<Response> {
  requireKnownHost(site, request);
  const methods = ROUTES.filter((route) => new RegExp(`^${route.path.replace("{id}", "[^/]+")}$`).test(path));
  if (methods.length > 0) {
    const allow = methods.map((route) => route.method).join(", ");
    return problem(new HoldpointError("invalid_input", `This path takes ${allow}.`), {
      status: 405,
      headers: { allow },
    });
  }
  // The page's links are relative, so they need the slash.
  if (site.prefix && new URL(request.url).pathname === site.prefix) {
    return new Response(null, { status: 308, headers: { location: `${site.prefix}/` } });
  }
  const file = ["GET", "HEAD"].includes(request.method) ? await webFile(path) : undefined;
  if (file) return file;
  throw new HoldpointError("not_found", "There is nothing at this path. See /v1/openapi.json.");
}

/** Node's own response is given where there is one. */
export type App = (request: Request, outgoing?: ServerResponse) => Promise<Response>;

/** The API and the inbox's files. */
export function createApp(options: AppOptions): App {
  const send = replySender(options.site);
  const app = new Hono<{ Bindings: { outgoing?: ServerResponse } }>({
    getPath: (request) => pathWithin(options.site, getPath(request)),
  });
  for (const route of ROUTES) {
    app.on(route.method, route.path.replace("{id}", ":id"), async ({ req, env }) =>
      send(await serveRoute(options, route, req.raw, req.param("id") ?? ""), env.outgoing),
    );
  }
  app.notFound(async ({ req }) => send(await serveOther(options, req.raw, req.path).catch(problem)));
  app.onError((error) => send(problem(error)));
  return async (request, outgoing) => app.fetch(request, { outgoing });
}
