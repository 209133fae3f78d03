import type { Decision, Inbox, Person } from "../../core/inbox.js";
import { limitExceeded } from "../../core/limits.js";
import { parseInboxInput } from "../../schema/inbox-input.js";
import type { Viewer } from "../../store/audiences.js";
import type { LedgerContext } from "../context.js";
import { abort } from "./abort.js";
import type { Visitor } from "./actor.js";
import { checkReason, markOf, marksOf } from "./ballot.js";
import { decide } from "./decide.js";
import { listEvents } from "./events.js";
import { listGrants, revoke } from "./grants.js";
import { getRequest, listUnknownCalls, pageOfRequests } from "./queries.js";
import { resolve } from "./resolve.js";
import { tryEdit } from "./try-edit.js";

/** What an inbox shows, and whom it acts as when it is given a `by`. */
interface Standing {
  viewer: Viewer;
  actorFor(by: Person): Visitor;
}

export function inboxFor(context: LedgerContext, { viewer, actorFor }: Standing): Inbox {
  const { limits } = context;
  return {
    list: async (query = {}) =>
      (await pageOfRequests(context, viewer, parseInboxInput("requestQuery", query, "invalid_input"))).requests,
    async get(id, options = {}) {
      const { by } = parseInboxInput("reading", options, "invalid_input");
      return getRequest(context, viewer, id, by === undefined ? undefined : actorFor(by));
    },

    async decide(id, given) {
      if (((given as Partial<Decision> | undefined)?.answers?.length ?? 0) > limits.calls) {
        throw limitExceeded(limits, "calls", "The number of answers");
      }
      const { by, ...decision } = parseInboxInput("decision", given, "invalid_decision");
      const actor = actorFor(by);
      return decide(context, viewer, id, {
        actor,
        fingerprint: decision.fingerprint,
        marks: marksOf(decision, limits),
      });
    },

    async approve(id, given) {
      const { by, fingerprint, ...answer } = parseInboxInput("approval", given, "invalid_decision");
      const marks = markOf({ decision: "approve", ...answer }, limits);
      return decide(context, viewer, id, { actor: actorFor(by), fingerprint, marks });
    },

    async deny(id, given) {
      const { by, fingerprint, reason } = parseInboxInput("refusal", given, "invalid_decision");
      const marks = markOf({ decision: "deny", reason }, limits);
      return decide(context, viewer, id, { actor: actorFor(by), fingerprint, marks });
    },

    async abort(id, given) {
      const { by, reason } = parseInboxInput("refusal", given, "invalid_decision");
      return abort(context, viewer, id, actorFor(by), checkReason(reason, limits));
    },

    tryEdit: async (id, edit) => tryEdit(context, viewer, id, parseInboxInput("edit", edit, "invalid_edit")),
    unknown: async (query = {}) => listUnknownCalls(context, viewer, parseInboxInput("scope", query, "invalid_input")),

    async resolve(call, given) {
      const { by, ...resolution } = parseInboxInput("resolution", given, "invalid_input");
      checkReason(resolution.reason, limits);
      return resolve(context, viewer, call, actorFor(by), resolution);
    },

    grants: async (query = {}) => listGrants(context, viewer, parseInboxInput("scope", query, "invalid_input")),

    async revoke(given, options) {
      const { target, by } = parseInboxInput("revocation", { ...options, target: given }, "invalid_input");
      return revoke(context, viewer, target, by && actorFor(by).label);
    },

    events: async (query = {}) =>
      (await listEvents(context, viewer, parseInboxInput("eventQuery", query, "invalid_input"))).events,
  };
}
