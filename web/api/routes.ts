import type { ApiReplies, EventPage, Reply, Session, SignInMethods } from "../../src/core/api.js";
import type { AuditEvent } from "../../src/core/events.js";
import type {
  DecidedRequest,
  Decision,
  Grant,
  PastCall,
  Refusal,
  Resolution,
  UnknownCall,
} from "../../src/core/inbox.js";
import type { Insights, Suggestions } from "../../src/core/insights.js";
import type { JsonObject } from "../../src/core/json.js";
import type { Queue } from "../../src/core/queue.js";
import type { ApprovalRequest, CallCard, Shortfall } from "../../src/core/request.js";
import { address, type Query, send } from "./http.js";

export type Credentials = { name: string; password: string } | { token: string };

export interface Page<Item> {
  items: Item[];
  next?: string | null;
}

const PAGE_SIZE = 50;

export const at = (...segments: string[]): string => address(segments.map(encodeURIComponent).join("/"));

export const api = {
  session: (): Promise<Session> => send("GET", at("session")),
  signInMethods: (): Promise<SignInMethods> => send("GET", at("session", "methods")),
  ownLink: (): Reply<"makeOwnLink"> => send("POST", at("session", "link")),
  previewLink: (token: string): Reply<"previewLink"> => send("POST", at("session", "preview"), { token }),
  signIn: (credentials: Credentials): Promise<Session> => send("POST", at("session"), credentials),
  signOut: (): Promise<void> => send("DELETE", at("session")),
  setPassword: (change: { password: string; current?: string }): Promise<void> =>
    send("PUT", at("session", "password"), change),

  queue: (search?: string): Promise<Queue> => send("GET", address("queue", { search })),
  sendTestRequest: (): Reply<"sendTestRequest"> => send("POST", at("test-request"), {}),
  request: (id: string): Promise<ApprovalRequest> => send("GET", at("requests", id)),
  decide: (id: string, decision: Omit<Decision, "by">): Promise<DecidedRequest> =>
    send("POST", at("requests", id, "decision"), decision),
  deny: (id: string, refusal: Omit<Refusal, "by"> & { fingerprint?: string }): Promise<DecidedRequest> =>
    send("POST", at("requests", id, "deny"), refusal),
  abort: (id: string, refusal: Omit<Refusal, "by">): Promise<ApprovalRequest> =>
    send("POST", at("requests", id, "abort"), refusal),
  tryEdit: (id: string, call: string, args: JsonObject): Promise<CallCard> =>
    send("POST", at("requests", id, "try-edit"), { call, args }),

  async shortfalls(): Promise<Shortfall[]> {
    return (await send<ApiReplies["listShortfalls"]>("GET", at("shortfalls"))).shortfalls;
  },

  async unknownCalls(): Promise<Page<UnknownCall>> {
    return { items: (await send<ApiReplies["listUnknown"]>("GET", at("unknown"))).calls };
  },
  resolve: (call: string, resolution: Omit<Resolution, "by">): Promise<CallCard> =>
    send("POST", at("calls", call, "resolution"), resolution),

  async grants(): Promise<Page<Grant>> {
    return { items: (await send<ApiReplies["listGrants"]>("GET", at("grants"))).grants };
  },
  revoke: (id: string): Reply<"revokeGrant"> => send("DELETE", at("grants", id)),
  revokeThread: (owner: string, thread: string): Reply<"revokeThreadGrants"> =>
    send("DELETE", address("grants", { owner, thread })),

  async history(query: Query): Promise<Page<PastCall>> {
    const url = address("history", { limit: PAGE_SIZE, routed: "true", ...query });
    const { calls, next } = await send<ApiReplies["listHistory"]>("GET", url);
    return { items: calls, next };
  },
  call: (id: string): Promise<PastCall> => send("GET", `${at("calls", id)}?routed=true`),
  insights: (days: number): Promise<Insights> =>
    send("GET", address("insights", { days, utcOffset: -new Date().getTimezoneOffset() })),
  suggestions: (days: number): Promise<Suggestions> => send("GET", address("suggestions", { days })),
  async eventsOf(round: string): Promise<AuditEvent[]> {
    const events: AuditEvent[] = [];
    let page: EventPage | undefined;
    do {
      page = await send<EventPage>("GET", address("events", { round, after: page?.cursor }));
      events.push(...page.events);
    } while (page.more);
    return events;
  },
};
