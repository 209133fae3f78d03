// The Hono app: security headers, the API's routes and the inbox's files.
import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { getPath } from "hono/utils/url";
import { HoldpointError } from "../core/errors.js";
import { problem } from "./problem.js";
import type { ServerContext } from "./route.js";
import { ROUTES } from "./routes/all-routes.js";
import { serveRoute } from "./serve-route.js";
import { pathWithin, requireKnownHost, type Site } from "./site.js";
import { webFile } from "./web-files.js";

/** Empty where a host app calls `fetch`. */
type Bindings = Partial<HttpBindings>;

interface App {
  fetch(request: Request, bindings: Bindings): Response | Promise<Response>;
  /** Resolves once no request to a route is in progress. */
  idle(): Promise<void>;
}

function securityHeaders({ secure }: Site): MiddlewareHandler {
  const [self, none] = [["'self'"], ["'none'"]];
  return secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: none,
      scriptSrc: self,
      styleSrc: self,
      imgSrc: [...self, "data:"],
      fontSrc: self,
      connectSrc: self,
      manifestSrc: self,
      baseUri: none,
      formAction: none,
      frameAncestors: none,
    },
    xFrameOptions: "DENY",
    referrerPolicy: "same-origin",
    strictTransportSecurity: secure && "max-age=31536000",
    // This one applies to the whole origin, which may be a host app's. The rest are for obsolete browsers.
    originAgentCluster: false,
    xDnsPrefetchControl: false,
    xDownloadOptions: false,
    xPermittedCrossDomainPolicies: false,
    xXssProtection: false,
  });
}

function patternOf(path: string): string {
  return path.replace("{id}", ":id");
}

function methodNotAllowed(path: string): Response {
  const allow = ROUTES.flatMap((route) => (route.path === path ? route.method : [])).join(", ");
  return problem(new HoldpointError("invalid_input", `This path takes ${allow}.`), { status: 405, headers: { allow } });
}

async function serveInbox({ prefix }: Site, http: Context<{ Bindings: Bindings }>): Promise<Response> {
  const { req, env } = http;
  // The page's links are relative, so its address must end in a slash.
  if (prefix && new URL(req.url).pathname === prefix) {
    // Next.js, like other frameworks that speak the Fetch API, removes a trailing slash again.
    const page = env.incoming && !process.env.NEXT_RUNTIME ? "" : "index.html";
    return http.redirect(`${prefix}/${page}`, 308);
  }
  const file = ["GET", "HEAD"].includes(req.method) ? await webFile(req.path) : undefined;
  if (file) return file;
  throw new HoldpointError("not_found", "There is nothing at this path. See /v1/openapi.json.");
}

/** Answers whatever no route has. */
function fallbackApp(site: Site, options: ConstructorParameters<typeof Hono>[0]): Hono<{ Bindings: Bindings }> {
  const app = new Hono<{ Bindings: Bindings }>(options);
  app.use(({ req }, next) => {
    requireKnownHost(site, req.raw);
    return next();
  });
  for (const path of new Set(ROUTES.map((route) => route.path))) app.all(patternOf(path), () => methodNotAllowed(path));
  return app.all("*", (http) => serveInbox(site, http)).onError((error) => problem(error));
}

export function createApp(server: ServerContext): App {
  const { site } = server;
  const options = { getPath: (request: Request) => pathWithin(site, getPath(request)) };
  const [app, fallback] = [new Hono<{ Bindings: Bindings }>(options), fallbackApp(site, options)];
  const addSecurityHeaders = securityHeaders(site);
  let inProgress = 0;
  let onIdle = (): void => {};

  // Every reply passes through here. With `app.use`, each of thousands of long polls would hold the middleware's frames.
  const finish = async (http: Context, response: Response): Promise<Response> => {
    http.res = response;
    await addSecurityHeaders(http, async () => {});
    if (!response.headers.has("cache-control")) http.res.headers.set("cache-control", "no-store");
    return http.res;
  };
  for (const route of ROUTES) {
    app.on(route.method, patternOf(route.path), (http) => {
      inProgress++;
      return serveRoute(server, route, http).then((response) => {
        if (--inProgress === 0) onIdle();
        return finish(http, response);
      });
    });
  }
  app.notFound(async (http) => finish(http, await fallback.fetch(http.req.raw, http.env)));
  app.onError((error, http) => finish(http, problem(error)));

  return {
    fetch: app.fetch,
    idle: () =>
      new Promise((resolve) => {
        onIdle = resolve;
        if (inProgress === 0) resolve();
      }),
  };
}
