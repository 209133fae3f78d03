// The ledger as a person sees it. This file checks what they give, and the others in this folder act on it.

import { type Caller, viewerOf } from "../../accounts/caller.js";
import type { Decision, Inbox, Person } from "../../core/inbox.js";
import { copyJson } from "../../core/json.js";
import { type Limits, limitExceeded } from "../../core/limits.js";
import { type InboxInput, parseInboxInput } from "../../schema/inbox-input.js";
import { SEES_ALL, type Viewer } from "../../store/audiences.js";
import type { LedgerContext } from "../context.js";
import type { Answers, CallAnswer } from "../machine/decision-checks.js";
import { type NamedActor, namedByHost, signedInAs } from "./actors.js";
import { listBudgets, resetBudget } from "./budgets.js";
import { abort, decide, resolve, tryEdit } from "./decide.js";
import { plainEdit } from "./edit.js";
import { listEvents } from "./events.js";
import { listGrants, revoke } from "./grants.js";
import { listPauses, pause, unpause, withdraw } from "./pauses.js";
import { getRequest, listUnknownCalls, pageOfRequests } from "./queries.js";

/** The inbox of a program that holds the store, and so vouches for whoever it names in `by`. */
export function embeddedInbox(context: LedgerContext, { automatic = false } = {}): Inbox {
  return withCopies(inboxFor(context, SEES_ALL, (by) => namedByHost(by, automatic)));
}

/** Cards share frozen values with the ledger, and a program may change what it is given. */
export function withCopies(inbox: Inbox): Inbox {
  const methods = Object.entries(inbox) as [string, (...args: unknown[]) => Promise<unknown>][];
  const copying = methods.map(([name, method]) => [name, (...args: unknown[]) => method(...args).then(copyJson)]);
  return Object.fromEntries(copying);
}

/** The inbox of one caller of a server. It acts as they are signed in, whatever `by` says. */
export function callerInbox(context: LedgerContext, caller: Caller): Inbox {
  return inboxFor(context, viewerOf(caller), () => signedInAs(caller));
}

export function checkReason(reason: string | undefined, limits: Limits): string | undefined {
  if (reason === undefined || reason.length <= limits.reasonCharacters) return reason;
  // An emoji is two code units and one character.
  if (reason.length <= 2 * limits.reasonCharacters && [...reason].length <= limits.reasonCharacters) return reason;
  throw limitExceeded(limits, "reasonCharacters", "The length of the reason");
}

/** Drops what does not count: an edit beside a denial, a reason beside an approval. */
function answerOf(given: Omit<InboxInput["decision"]["answers"][number], "call">, limits: Limits): CallAnswer {
  const { decision, args, remember, reason } = given;
  if (decision === "deny") return { decision, reason: checkReason(reason, limits) };
  return {
    decision,
    args: args === undefined ? undefined : plainEdit(args, limits),
    remember: remember === true ? {} : remember || undefined,
  };
}

function answersOf({ answers, reason }: Omit<InboxInput["decision"], "by">, limits: Limits): Answers {
  return answers.map((answer) => [answer.call, answerOf({ ...answer, reason: answer.reason ?? reason }, limits)]);
}

function inboxFor(context: LedgerContext, viewer: Viewer, actorFor: (by: Person) => NamedActor): Inbox {
  const { limits, store } = context;
  const checked = (text?: string): string | undefined => checkReason(text, limits);
  const actionOf = (given: unknown): { actor: NamedActor; reason?: string } => {
    const { by, reason } = parseInboxInput("act", given, "invalid_input");
    return { actor: actorFor(by), reason: checked(reason) };
  };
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
      const { fingerprint, comment } = decision;
      const answers = answersOf(decision, limits);
      return decide(context, viewer, id, { by: actorFor(by), fingerprint, answers, comment: checked(comment) });
    },

    async approve(id, given) {
      const { by, fingerprint, comment, ...answer } = parseInboxInput("approval", given, "invalid_decision");
      const answers = answerOf({ decision: "approve", ...answer }, limits);
      return decide(context, viewer, id, { by: actorFor(by), fingerprint, answers, comment: checked(comment) });
    },

    async deny(id, given) {
      const { by, fingerprint, reason, comment } = parseInboxInput("refusal", given, "invalid_decision");
      const answers = answerOf({ decision: "deny", reason }, limits);
      return decide(context, viewer, id, { by: actorFor(by), fingerprint, answers, comment: checked(comment) });
    },

    async abort(id, given) {
      const { by, reason, comment } = parseInboxInput("refusal", given, "invalid_decision");
      return abort(context, viewer, id, actorFor(by), { reason: checked(reason), comment: checked(comment) });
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

    budgets: async (query = {}) => listBudgets(store, viewer, parseInboxInput("budgetQuery", query, "invalid_input")),
    resetBudget: async (total, act) =>
      resetBudget(store, viewer, parseInboxInput("total", total, "invalid_input"), actionOf(act)),

    pauses: () => listPauses(store, viewer),
    pause: async (scope, act) => pause(store, parseInboxInput("pauseScope", scope, "invalid_input"), actionOf(act)),
    async unpause(scope, act) {
      await unpause(store, parseInboxInput("pauseScope", scope, "invalid_input"), actionOf(act).actor);
      return listPauses(store, viewer);
    },
    withdraw: async (scope, act) =>
      withdraw(store, parseInboxInput("withdrawal", scope, "invalid_input"), actionOf(act)),

    events: async (query = {}) =>
      (await listEvents(context, viewer, parseInboxInput("eventQuery", query, "invalid_input"))).events,
  };
}
