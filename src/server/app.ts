import { Hono } from "hono";
import { getPath } from "hono/utils/url";
import { describeError, HoldpointError, hasCode } from "../core/errors.js";
import type { Caller } from "../ledger/access/caller.js";
import { type Authenticate, admit } from "./credentials.js";
import { readBody, readQuery } from "./input.js";
import { problem } from "./problem.js";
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

const GUARDS = {
  "content-security-policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "manifest-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join("; "),
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
};

/** A load balancer asks these by whatever name it has for the server, and they tell it nothing. */
const PROBES = ["/healthz", "/readyz"];

function toResponse(reply: unknown): Response {
  if (reply instanceof Response) return reply;
  if (reply === undefined) return new Response(null, { status: 204 });
  return new Response(JSON.stringify(reply), { headers: { "content-type": "application/json" } });
}

/** Says where it failed. An unforeseen error's own text might quote an argument, so that is left out. */
function describeFailure(error: unknown): object {
  if (error instanceof HoldpointError) return { code: error.code, error: describeError(error) };
  const { name, stack = "" } = Object(error) as Partial<Error>;
  return { error: name, stack: stack.split("\n").filter((line) => /^\s+at .*:\d+:\d+\)?$/.test(line)) };
}

async function serveRoute(options: AppOptions, route: Route, request: Request, id: string): Promise<Response> {
  const { site, ledger, metrics, log, authenticate } = options;
  const started = performance.now();
  const callerNow = (): Promise<Caller | undefined> => admit(options, request, { access: route.access, authenticate });
  let caller: Caller | undefined;
  let response: Response;
  let failure: unknown;
  try {
    if (!PROBES.includes(route.path)) requireKnownHost(site, request);
    if (route.access !== "anyone" || route.method !== "GET") requireSameOrigin(site, request);
    caller = await callerNow();
    const query = readQuery(route, request);
    const body = await readBody(route, request, ledger.limits);
    response = toResponse(await route.handle({ ...options, request, caller, callerNow, id, query, body }));
  } catch (error) {
    failure = error;
    response = problem(error);
  }

  const { status } = response;
  const ms = performance.now() - started;
  metrics.responded(route.name, status, ms);
  // The route's pattern and never its URL, whose query may hold what somebody searched for.
  const fields = { method: request.method, route: route.path, status, ms: Math.round(ms), caller: caller?.name };
  const expected = request.signal.aborted || hasCode(failure, "closed");
  if (status >= 500 && !expected) log.error({ ...fields, ...describeFailure(failure) }, "failed");
  else if (failure) log.info({ ...fields, code: (failure as HoldpointError).code }, "refused");
  else log[route.method === "GET" || route.access === "agent" ? "debug" : "info"](fields, "answered");
  return response;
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

/** The API and the inbox's files. */
export function createApp(options: AppOptions): (request: Request) => Promise<Response> {
  const app = new Hono({ getPath: (request) => pathWithin(options.site, getPath(request)) });
  for (const route of ROUTES) {
    app.on(route.method, route.path.replace("{id}", ":id"), ({ req }) =>
      serveRoute(options, route, req.raw, req.param("id") ?? ""),
    );
  }
  app.notFound(({ req }) => serveOther(options, req.raw, req.path).catch(problem));

  return async (request) => {
    const response = await app.fetch(request);
    const { headers } = response;
    for (const [name, value] of Object.entries(GUARDS)) headers.set(name, value);
    if (!headers.has("cache-control")) headers.set("cache-control", "no-store");
    if (options.site.secure) headers.set("strict-transport-security", "max-age=31536000");
    return response;
  };
}
