import { timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import {
  classifyInboundRequest,
  hostHeaderValidationResponse,
  isJsonContentType,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  originValidationResponse,
  readRequestBody,
} from "@modelcontextprotocol/server";
import { describeError, HoldpointError } from "../../../core/errors.js";
import { digest } from "../../../core/fingerprint.js";
import { type Json, ownValue } from "../../../core/json.js";
import type { ProxyContext } from "../calls/proxy-context.js";
import { CODE, failure, type Id, MESSAGE_BYTES, type MethodCall } from "../protocol.js";
import { Relay } from "../relay.js";
import { connect, type Target } from "../upstream/connect.js";
import { answerModern, jsonReply } from "./modern-request.js";
import { type SessionRequest, Sessions } from "./sessions.js";
import type { Serving } from "./stdio.js";

const PATH = "/mcp";

interface Listening {
  host: string;
  port: number;
  token: string;
}

function refuse(status: number, message: string, code: number = CODE.invalidRequest): Response {
  return jsonReply(null, failure(code, message), status);
}

function checkAccess(http: Request, token: string, loopbackName: string | undefined): Response | undefined {
  const foreign =
    (loopbackName && hostHeaderValidationResponse(http, [...localhostAllowedHostnames(), loopbackName])) ||
    originValidationResponse(http, localhostAllowedOrigins());
  if (foreign) return foreign;
  const given = /^Bearer +(.+)$/i.exec(http.headers.get("authorization") ?? "")?.[1] ?? "";
  if (!timingSafeEqual(Buffer.from(digest(given)), Buffer.from(digest(token)))) {
    const response = refuse(401, "Send the proxy's token as: Authorization: Bearer TOKEN");
    response.headers.set("WWW-Authenticate", 'Bearer realm="holdpoint"');
    return response;
  }
  return new URL(http.url).pathname === PATH ? undefined : refuse(404, `The endpoint is ${PATH}.`);
}

async function readBody(http: Request): Promise<Json | Response | undefined> {
  if (http.method !== "POST") return undefined;
  if (!isJsonContentType(http.headers.get("content-type"))) return refuse(415, "The body must be application/json.");
  const body = await readRequestBody(http, MESSAGE_BYTES);
  if (body.tooLarge) return refuse(413, `The body is over the limit of ${MESSAGE_BYTES} bytes.`);
  try {
    return JSON.parse(body.text) as Json;
  } catch {
    return refuse(400, "The body is not valid JSON.", CODE.parse);
  }
}

async function dispatch(
  incoming: SessionRequest,
  sessions: Sessions,
  modernRelay: () => Promise<Relay>,
): Promise<Response> {
  const { http, body } = incoming;
  const header = (name: string): string | undefined => http.headers.get(name) ?? undefined;
  const route = classifyInboundRequest({
    httpMethod: http.method,
    protocolVersionHeader: header("mcp-protocol-version"),
    mcpMethodHeader: header("mcp-method"),
    body,
  });
  if (route.kind === "reject") {
    const id = ownValue(body as Json, "id");
    const reply = failure(route.code, route.message, route.data as Json);
    return jsonReply(typeof id === "string" || typeof id === "number" ? id : null, reply, route.httpStatus);
  }
  if (route.kind === "modern") {
    // Without a session a notification can refer to nothing.
    if (route.messageKind === "notification") return new Response(null, { status: 202 });
    return answerModern(await modernRelay(), route.message as MethodCall & { id: Id }, http);
  }
  if (route.reason === "initialize") return sessions.begin(incoming);
  const session = header("mcp-session-id");
  if (session !== undefined) return sessions.continue(session, incoming);
  return refuse(http.method === "POST" ? 400 : 405, "Begin a session with initialize, and send its Mcp-Session-Id.");
}

/** Serves Streamable HTTP to clients of both eras that know the token. */
export async function serveHttp(
  proxy: ProxyContext,
  target: Target,
  listening: Listening,
): Promise<Serving & { url: string }> {
  const sessions = new Sessions(async () => new Relay(proxy, await connect(target, false, proxy.log)));
  let shared: Promise<Relay> | undefined;
  const forget = (): void => {
    shared = undefined;
  };
  /** Modern clients have no sessions, so they share a server, which is started again if it dies. */
  const modernRelay = (): Promise<Relay> => {
    if (shared) return shared;
    shared = connect(target, true, proxy.log).then((upstream) => new Relay(proxy, upstream));
    shared.then(({ upstream }) => upstream.closed.addEventListener("abort", forget), forget);
    return shared;
  };

  const server = createServer();
  await once(server.listen(listening.port, listening.host), "listening").catch((cause: unknown) => {
    throw new HoldpointError("invalid_input", `Cannot listen there: ${describeError(cause)}.`, { cause });
  });
  const { address, family, port } = server.address() as AddressInfo;
  const host = family === "IPv6" ? `[${address}]` : address;
  const loopbackName = /^(127\.|::1$)/.test(address) ? host : undefined;
  const handle = async (http: Request, ended: Promise<unknown>): Promise<Response> => {
    const body = checkAccess(http, listening.token, loopbackName) ?? (await readBody(http));
    return body instanceof Response ? body : dispatch({ http, body, ended }, sessions, modernRelay);
  };
  const listener = getRequestListener(
    (http, { outgoing }) =>
      handle(http, new Promise((resolve) => outgoing.once("close", resolve))).catch((error: unknown) => {
        proxy.log(describeError(error));
        return refuse(502, describeError(error), CODE.internal);
      }),
    { overrideGlobalObjects: false },
  );
  server.on("request", listener);

  const ended = once(server, "close").then(async () => {
    const relay = await shared?.catch(() => undefined);
    await Promise.all([sessions.close(), relay?.idle().then(() => relay.upstream.close())]);
    return true;
  });
  return { url: `http://${host}:${port}${PATH}`, ended, stop: () => server.close().closeAllConnections() };
}
