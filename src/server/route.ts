import type { z } from "zod";
import type { AgentCaller, Caller, PersonCaller } from "../accounts/caller.js";
import type { ErrorCode } from "../core/errors.js";
import type { Limits } from "../core/limits.js";
import type { LedgerContext } from "../ledger/context.js";
import type { Metrics } from "./metrics.js";
import type { Admission, Quotas } from "./quotas.js";
import type { Log } from "./serve-route.js";
import type { Site } from "./site.js";
import type { OidcOptions } from "./sso/options.js";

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
export interface Served {
  ledger: LedgerContext;
  site: Site;
  metrics: Metrics;
  quotas: Quotas;
  /** Aborted when the server starts to stop. */
  stopping: AbortSignal;
  /** A host app signs people in, so passwords and links are off. */
  hosted: boolean;
  oidc?: OidcOptions;
  log: Log;
}

export interface Visit<Who extends Access, Query, Body> extends Served {
  request: Request;
  /** Aborted once the caller has gone. */
  gone: AbortSignal;
  caller: Callers[Who];
  admission: Who extends "anyone" ? undefined : Admission;
  /** The `{id}` of the path. */
  id: string;
  query: Query;
  body: Body;
  /** The caller as they are now. Rejects if they have lost their access, as they may have during a wait. */
  callerNow(): Promise<Callers[Who]>;
}

export interface Route<Who extends Access = Access, Query = unknown, Body = unknown> {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  /** Its `operationId`. */
  name: string;
  summary: string;
  access: Who;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** The code for a body that does not fit. Default: `invalid_input`. */
  malformed?: ErrorCode;
  /** Its JSON, or the type of another kind of content. None: 204. */
  reply?: z.ZodType | string;
  /** It answers a browser with 303. */
  redirects?: boolean;
  /** A caller's requests to it do not queue behind its others, and each takes this many of the `PLACES`. */
  ownQueue?: { places: number };
  /** Gives the reply's JSON, a whole response, or a `StreamedReply`. */
  handle(visit: Visit<Who, Query, Body>): unknown;
}

/** Only infers the handler's types. */
export function route<Who extends Access, Query, Body>(definition: Route<Who, Query, Body>): Route {
  return definition as Route;
}

const KiB = 1024;

/** Room for a round, or a decision, in which everything is at its own limit. */
export function mostBodyBytes({ access }: Route, { calls, argumentBytes, stateBytes, resultBytes }: Limits): number {
  if (access === "anyone") return 16 * KiB;
  const ofCalls = calls * (argumentBytes + 32 * KiB);
  return access === "agent" ? Math.max(2 * ofCalls + stateBytes, 2 * resultBytes) + 1024 * KiB : ofCalls;
}
