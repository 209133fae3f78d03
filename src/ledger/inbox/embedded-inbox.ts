import type { Decision, Inbox } from "../../core/inbox.js";
import { limitExceeded } from "../../core/limits.js";
import { parseInboxInput } from "../../schema/inbox-input.js";
import { findGrants } from "../../store/grants.js";
import type { LedgerContext } from "../context.js";
import { grantView, revokeGrants } from "../round/grants.js";
import { notFound } from "../round/progress.js";
import { abort } from "./abort.js";
import { vouchedFor } from "./actor.js";
import { checkReason, markOf, marksOf } from "./ballot.js";
import { decide } from "./decide.js";
import { getRequest, listEvents, listRequests, listUnknownCalls } from "./queries.js";
import { resolve } from "./resolve.js";
import { tryEdit } from "./try-edit.js";

/** The inbox of a program that holds the store, and so vouches for whoever it names in `by`. */
export function embeddedInbox(context: LedgerContext, { automatic = false } = {}): Inbox {
  const { store, limits } = context;
  return {
    list: async (query = {}) => listRequests(context, parseInboxInput("requestQuery", query, "invalid_input")),
    get: (id) => getRequest(context, id),

    async decide(id, given) {
      if (((given as Partial<Decision> | undefined)?.answers?.length ?? 0) > limits.calls) {
        throw limitExceeded(limits, "calls", "The number of answers");
      }
      const { by, ...decision } = parseInboxInput("decision", given, "invalid_decision");
      const actor = vouchedFor(by, automatic);
      return decide(context, id, { actor, fingerprint: decision.fingerprint, marks: marksOf(decision, limits) });
    },

    async approve(id, given) {
      const { by, fingerprint, ...answer } = parseInboxInput("approval", given, "invalid_decision");
      const marks = markOf({ ...answer, decision: "approve" }, limits);
      return decide(context, id, { actor: vouchedFor(by, automatic), fingerprint, marks });
    },

    async deny(id, given) {
      const { by, fingerprint, reason } = parseInboxInput("refusal", given, "invalid_decision");
      const marks = markOf({ decision: "deny", reason }, limits);
      return decide(context, id, { actor: vouchedFor(by, automatic), fingerprint, marks });
    },

    async abort(id, given) {
      const { by, reason } = parseInboxInput("refusal", given, "invalid_decision");
      return abort(context, id, vouchedFor(by, automatic), checkReason(reason, limits));
    },

    tryEdit: async (id, edit) => tryEdit(context, id, parseInboxInput("edit", edit, "invalid_edit")),
    unknown: async (query = {}) => listUnknownCalls(context, parseInboxInput("scope", query, "invalid_input")),

    async resolve(call, given) {
      const { by, ...resolution } = parseInboxInput("resolution", given, "invalid_input");
      checkReason(resolution.reason, limits);
      return resolve(context, call, vouchedFor(by, automatic), resolution);
    },

    async grants(query = {}) {
      const filter = parseInboxInput("scope", query, "invalid_input");
      return (await store.read((tx) => findGrants(tx, filter))).map(grantView);
    },

    async revoke(given, options) {
      const { target, by } = parseInboxInput("revocation", { ...options, target: given }, "invalid_input");
      const filter = typeof target === "string" ? { id: target } : target;
      const revoked = await store.write((tx) => revokeGrants(tx, filter, by && vouchedFor(by).label));
      if (typeof target === "string" && revoked.length === 0) throw notFound("grant", target);
      return revoked.map(grantView);
    },

    events: async (query = {}) => listEvents(context, parseInboxInput("eventQuery", query, "invalid_input")),
  };
}
