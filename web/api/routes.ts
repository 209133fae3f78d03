import type { AuditEvent } from "../../src/core/events.js";
import type { DecidedRequest, Decision, Grant, PastCall, Resolution, UnknownCall } from "../../src/core/inbox.js";
import type { Insights, Suggestions } from "../../src/core/insights.js";
import type { JsonObject } from "../../src/core/json.js";
import type { ApprovalRequest, CallCard, Shortfall } from "../../src/core/request.js";
import { address, send } from "./http.js";

export interface Session {
  name: string;
  admin: boolean;
  groups: string[];
  /** Only with `set` does a new one need the current one. Absent where a host app signs people in. */
  password?: "none" | "resettable" | "set" | "off";
  /** This sign-in was made through the OpenID provider. */
  sso?: boolean;
}

export interface SignInMethods {
  password: boolean;
  sso?: { label: string; url: string };
}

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
  ownLink: (): Promise<{ token: string }> => send("POST", at("session", "link")),
  signIn: (credentials: Credentials): Promise<Session> => send("POST", at("session"), credentials),
  signOut: (): Promise<void> => send("DELETE", at("session")),
  setPassword: (change: { password: string; current?: string }): Promise<void> =>
    send("PUT", at("session", "password"), change),

  async openRequests(after?: string): Promise<Page<ApprovalRequest>> {
    const url = address("requests", { after, limit: PAGE_SIZE });
    const { requests, next } = await send<{ requests: ApprovalRequest[]; next?: string }>("GET", url);
    return { items: requests, next };
  },
  request: (id: string): Promise<ApprovalRequest> => send("GET", at("requests", id)),
  decide: (id: string, decision: Omit<Decision, "by">): Promise<DecidedRequest> =>
    send("POST", at("requests", id, "decision"), decision),
  abort: (id: string, reason?: string): Promise<ApprovalRequest> =>
    send("POST", at("requests", id, "abort"), { reason }),
  tryEdit: (id: string, call: string, args: JsonObject): Promise<CallCard> =>
    send("POST", at("requests", id, "try-edit"), { call, args }),

  async shortfalls(): Promise<Shortfall[]> {
    return (await send<{ shortfalls: Shortfall[] }>("GET", at("shortfalls"))).shortfalls;
  },

  async unknownCalls(): Promise<Page<UnknownCall>> {
    return { items: (await send<{ calls: UnknownCall[] }>("GET", at("unknown"))).calls };
  },
  resolve: (call: string, resolution: Omit<Resolution, "by">): Promise<CallCard> =>
    send("POST", at("calls", call, "resolution"), resolution),

  async grants(): Promise<Page<Grant>> {
    return { items: (await send<{ grants: Grant[] }>("GET", at("grants"))).grants };
  },
  revoke: (id: string): Promise<{ grants: Grant[] }> => send("DELETE", at("grants", id)),
  revokeThread: (owner: string, thread: string): Promise<{ grants: Grant[] }> =>
    send("DELETE", address("grants", { owner, thread })),

  async history(filter: { search: string; status: string }, after?: string): Promise<Page<PastCall>> {
    const url = address("history", { ...filter, after, limit: PAGE_SIZE });
    const { calls, next } = await send<{ calls: PastCall[]; next?: string }>("GET", url);
    return { items: calls, next };
  },
  call: (id: string): Promise<PastCall> => send("GET", at("calls", id)),
  insights: (days: number): Promise<Insights> =>
    send("GET", address("insights", { days, utcOffset: -new Date().getTimezoneOffset() })),
  suggestions: (days: number): Promise<Suggestions> => send("GET", address("suggestions", { days })),
  async eventsOf(round: string): Promise<AuditEvent[]> {
    const events: AuditEvent[] = [];
    let page: { events: AuditEvent[]; cursor: string; more: boolean } | undefined;
    do {
      page = await send<NonNullable<typeof page>>("GET", address("events", { round, after: page?.cursor }));
      events.push(...page.events);
    } while (page.more);
    return events;
  },
};
