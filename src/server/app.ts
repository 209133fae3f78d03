import type { ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import { getPath } from "hono/utils/url";
import { HoldpointError } from "../core/errors.js";
import { departureOf } from "./departure.js";
import { problem } from "./problem.js";
import { Replies, type Reply } from "./reply.js";
import type { Route, Served } from "./route.js";
import { ROUTES } from "./routes/all-routes.js";
import { type AppOptions, serveRoute } from "./serve-route.js";
import { pathWithin, requireKnownHost } from "./site.js";
import { webFile } from "./web-files.js";

async function serveOther({ site }: Served, request: Request, path: string, isNode: boolean): Promise<Response> {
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
    // Next.js, like other frameworks that speak the Fetch API, takes a slash at the end off again.
    const page = isNode && !process.env.NEXT_RUNTIME ? "" : "index.html";
    return new Response(null, { status: 308, headers: { location: `${site.prefix}/${page}` } });
  }
  const file = ["GET", "HEAD"].includes(request.method) ? await webFile(path) : undefined;
  if (file) return file;
  throw new HoldpointError("not_found", "There is nothing at this path. See /v1/openapi.json.");
}

interface App {
  /** Give Node's own response where there is one. */
  fetch(request: Request, outgoing?: ServerResponse): Response | Promise<Response>;
  /** Resolves once no request to a route is under way. */
  quiet(): Promise<void>;
}

/** The API and the inbox's files. */
export function createApp(options: AppOptions): App {
  const replies = new Replies(options.site);
  let underWay = 0;
  let onQuiet = (): void => {};

  async function send(reply: Reply, outgoing: ServerResponse | undefined): Promise<Response> {
    if (--underWay === 0) onQuiet();
    if (!outgoing) return replies.response(reply);
    await replies.write(reply, outgoing).catch(() => outgoing.destroy());
    return RESPONSE_ALREADY_SENT;
  }

  function answer(route: Route, request: Request, id: string, outgoing?: ServerResponse): Response | Promise<Response> {
    underWay++;
    // Making a Response, and reading its stream back, costs more than most operations do.
    const direct = typeof route.reply === "object" ? outgoing : undefined;
    const replying = serveRoute(options, route, request, id, departureOf(request, outgoing));
    const sent = replying.then((reply) => send(reply, direct));
    // A GET may be a long wait. Hono and its adapter are let go at once, since they would hold 3 kB for each waiter.
    return direct && route.method === "GET" ? RESPONSE_ALREADY_SENT : sent;
  }

  const app = new Hono<{ Bindings: { outgoing?: ServerResponse } }>({
    getPath: (request) => pathWithin(options.site, getPath(request)),
  });
  for (const route of ROUTES) {
    app.on(route.method, route.path.replace("{id}", ":id"), ({ req, env }) =>
      answer(route, req.raw, req.param("id") ?? "", env.outgoing),
    );
  }
  app.notFound(async ({ req, env }) =>
    replies.response(await serveOther(options, req.raw, req.path, env.outgoing !== undefined).catch(problem)),
  );
  app.onError((error) => replies.response(problem(error)));
  return {
    fetch: (request, outgoing) => app.fetch(request, { outgoing }),
    quiet: () =>
      new Promise((resolve) => {
        onQuiet = resolve;
        if (underWay === 0) resolve();
      }),
  };
}
