import type { Context } from "hono";
import type { z } from "zod";
import type { AgentCaller, Caller, PersonCaller } from "../accounts/caller.js";
import type { ApiReplies } from "../core/api.js";
import type { ErrorCode } from "../core/errors.js";
import type { Limits } from "../core/limits.js";
import type { LedgerService } from "../ledger/service.js";
import type { Metrics } from "./metrics.js";
import type { ServerOptions } from "./options.js";
import type { Permit, Queueing, Quotas } from "./quotas.js";

/** Who may use a route, and so what its handler is given. */
export interface Callers {
  anyone: undefined;
  person: PersonCaller;
  admin: PersonCaller;
  agent: AgentCaller;
  "person or agent": PersonCaller | AgentCaller;
  "admin or monitor": Exclude<Caller, AgentCaller>;
  "any credential": Caller;
}

export type Access = keyof Callers;

/** What all the routes of one server share. */
export interface ServerContext extends ServerOptions {
  ledger: LedgerService;
  metrics: Metrics;
  quotas: Quotas;
  /** Aborted when the server starts to stop. */
  stopping: AbortSignal;
}

/** What a route's handler is given. */
export interface RouteContext<Who extends Access, Query, Body> extends ServerContext {
  /** Hono's context, for cookies and redirects. */
  http: Context;
  request: Request;
  caller: Callers[Who];
  permit: Who extends "anyone" ? undefined : Permit;
  /** The `{id}` of the path. */
  id: string;
  query: Query;
  body: Body;
  /** The caller as they are now. Rejects if they have lost their access, as they may have during a wait. */
  reauthorize(): Promise<Callers[Who]>;
}

type ReplyOf<Name> = Name extends keyof ApiReplies ? ApiReplies[Name] : unknown;
/** An event's schema lists only the fields that all types share, so it cannot be checked against `AuditEvent`. */
type SchemaOf<Name> = Name extends "listEvents" ? z.ZodType : z.ZodType<ReplyOf<Name>>;

export interface Route<Who extends Access = Access, Query = unknown, Body = unknown, Name extends string = string>
  extends Queueing {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  /** Its `operationId`. */
  name: Name;
  summary: string;
  access: Who;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** The code for a body that does not fit. Default: `invalid_input`. */
  malformed?: ErrorCode;
  /** Its JSON, or the type of another kind of content. None: 204. */
  reply?: SchemaOf<Name> | string;
  /** It answers a browser with 303. */
  redirects?: boolean;
  /** Gives the reply's JSON, a whole response, or a `StreamedReply`. */
  handle(context: RouteContext<Who, Query, Body>): ReplyOf<Name> | Promise<ReplyOf<Name>>;
}

/** Only infers the handler's types. */
export function route<Who extends Access, Query, Body, Name extends string>(
  definition: Route<Who, Query, Body, Name>,
): Route {
  return definition as unknown as Route;
}

const KiB = 1024;

/** Room for a round, or a decision, in which everything is at its own limit. */
export function maxBodyBytes({ access }: Route, { calls, argumentBytes, stateBytes, resultBytes }: Limits): number {
  if (access === "anyone") return 16 * KiB;
  const ofCalls = calls * (argumentBytes + 32 * KiB);
  return access === "agent" ? Math.max(2 * ofCalls + stateBytes, 2 * resultBytes) + 1024 * KiB : ofCalls;
}
