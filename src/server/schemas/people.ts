// What people are sent, for the API's description. Each is checked against the library's own type.

import { z } from "zod";
import type { Pause } from "../../core/agent-pause.js";
import type { Session } from "../../core/api.js";
import type { BudgetTotal } from "../../core/budget.js";
import { STATUS_OF as CAUSES, type Cause, type Ending } from "../../core/ending.js";
import { EVENT_TYPES, SYSTEM_EVENT_TYPES } from "../../core/events.js";
import type { DecidedRequest, Grant, PastCall, UnknownCall } from "../../core/inbox.js";
import type { Json } from "../../core/json.js";
import { LEVELS } from "../../core/policy.js";
import type { ApprovalRequest, CallCard } from "../../core/request.js";
import { CALL_STATUSES, REQUEST_STATUSES } from "../../core/states.js";
import { EFFECTS, RISKS } from "../../core/tool.js";
import { VALUE_SOURCES } from "../../core/value-source.js";
import { object } from "../../schema/inbox-input.js";
import { STATUS_OF } from "../problem.js";

export const text = z.string();
export const json = z.custom<Json>();
const texts = z.array(text);
const time = z.iso.datetime();

export const next = text.optional().describe("Pass it as `after` for the next page. Absent on the last.");

export const problemDetails = z
  .object({ title: text, status: z.int(), code: z.enum(Object.keys(STATUS_OF)), detail: text, details: object })
  .meta({ id: "Problem" });

export const ending = z
  .object({
    cause: z.enum(Object.keys(CAUSES) as Cause[]),
    reason: text.optional(),
    by: text.optional(),
    automatic: z.boolean().optional(),
    rule: text.optional(),
    budgetNote: text.optional(),
    output: json.optional(),
    truncated: z.boolean().optional(),
  })
  .meta({ id: "Ending" }) satisfies z.ZodType<Ending>;

const requirement = z.object({
  rule: text,
  approvers: texts.optional(),
  quorum: z.int(),
  notOwner: z.boolean(),
  escalate: z.object({ afterMs: z.number(), to: texts }).optional(),
  escalatedTo: texts.optional(),
});

const budgetUse = z.object({
  name: text,
  max: z.number(),
  perMs: z.number().optional(),
  used: z.number(),
  for: text.optional(),
  calls: z
    .array(z.object({ id: text, tool: text, owner: text, thread: text, amount: z.number(), at: time }))
    .optional(),
});

export const budgetTotal = budgetUse.extend({ id: text }).meta({ id: "BudgetTotal" }) satisfies z.ZodType<BudgetTotal>;

export const pause = z
  .object({ agent: text.optional(), owner: text.optional(), by: text, reason: text.optional(), since: time })
  .meta({ id: "Pause" }) satisfies z.ZodType<Pause>;

const reasons = z.array(
  z.object({
    level: z.enum(LEVELS),
    rule: text,
    file: text.optional(),
    line: z.int().optional(),
    reason: text.optional(),
    part: text.optional(),
  }),
);

export const callCard = z
  .object({
    id: text,
    callId: text,
    tool: text,
    args: object,
    status: z.enum(CALL_STATUSES),
    description: text.optional(),
    effect: z.enum(EFFECTS),
    risk: z.enum(RISKS),
    schema: object.optional(),
    editable: texts,
    secrets: texts.optional(),
    commandArgument: text.optional(),
    preview: text.optional(),
    earlier: z
      .array(z.object({ id: text, status: z.enum(CALL_STATUSES), createdAt: text, edited: z.boolean() }))
      .optional()
      .describe("On one open request: the latest calls of this tool with these arguments that the reader may see."),
    footprint: z.array(z.object({ kind: z.enum(["command", "read", "write", "fetch", "unreadable"]), text })),
    commands: z
      .array(
        z.object({
          part: z.int(),
          does: text.optional(),
          scripts: z.array(z.object({ name: text, file: text, text })).optional(),
        }),
      )
      .optional(),
    reasons,
    grant: z.object({ id: text, by: text, pattern: text.optional() }).optional(),
    budgets: z.array(budgetUse.extend({ amount: z.number().optional(), over: z.boolean() })).optional(),
    sources: z
      .array(
        z.object({
          value: text,
          vouched: z.boolean(),
          source: z.enum(VALUE_SOURCES),
          by: text.optional(),
          tool: text.optional(),
          firstIn: text.optional(),
          checked: z.boolean(),
        }),
      )
      .optional(),
    requirements: z.array(requirement),
    approvedBy: texts,
    outstanding: z
      .array(requirement.extend({ more: z.int(), people: texts.optional(), unmeetable: text.optional() }))
      .optional(),
    you: z
      .object({ may: z.enum(["decide", "deny", "nothing"]), approved: z.boolean(), voided: z.boolean().optional() })
      .optional(),
    remember: z.object({
      exact: z.boolean(),
      patterns: texts,
      anyTool: z.boolean().optional(),
      whyNot: text.optional(),
    }),
    edit: z
      .object({ by: text, originalArgs: object, originalReasons: reasons.optional(), secrets: texts.optional() })
      .optional(),
    ending: ending.optional(),
  })
  .meta({ id: "CallCard" }) satisfies z.ZodType<CallCard>;

const origin = { round: text, owner: text, thread: text, agents: texts, cwd: text, permissions: object };

export const approvalRequest = z
  .object({
    id: text,
    fingerprint: text,
    status: z.enum(REQUEST_STATUSES),
    ...origin,
    calls: z.array(callCard),
    createdAt: time,
    expiresAt: time.optional(),
    note: text.optional(),
    messages: z.array(z.object({ role: z.enum(["user", "assistant"]), content: text })).optional(),
    outcome: z.object({ at: time, by: text.optional(), reason: text.optional() }).optional(),
  })
  .meta({ id: "ApprovalRequest" }) satisfies z.ZodType<ApprovalRequest>;

export const decidedRequest = approvalRequest
  .extend({ notices: texts })
  .meta({ id: "DecidedRequest" }) satisfies z.ZodType<DecidedRequest>;

export const unknownCall = callCard
  .extend({ ...origin, attempt: z.int() })
  .meta({ id: "UnknownCall" }) satisfies z.ZodType<UnknownCall>;

export const pastCall = callCard
  .extend({ ...origin, createdAt: time, request: text.optional(), routed: z.boolean().optional() })
  .meta({ id: "PastCall" }) satisfies z.ZodType<PastCall>;

const grant = z
  .object({
    id: text,
    owner: text,
    thread: text,
    scope: z.enum(["thread", "owner"]),
    match: z.enum(["exact", "pattern"]),
    tool: text,
    byFootprint: z.boolean().optional(),
    label: text,
    by: text,
    createdAt: time,
    expiresAt: time.optional(),
  })
  .meta({ id: "Grant" }) satisfies z.ZodType<Grant>;

export const grants = z.object({ grants: z.array(grant) });

export const shortfalls = z.object({ shortfalls: z.array(z.object({ rule: text, cause: text, requests: z.int() })) });

export const auditEvent = z
  .looseObject({
    type: z.enum([...EVENT_TYPES, ...SYSTEM_EVENT_TYPES]),
    cursor: text,
    at: time,
    owner: text,
    thread: text,
  })
  .meta({ id: "AuditEvent", description: "Each type has further fields of its own." });

export const session = z
  .object({
    name: text,
    admin: z.boolean(),
    groups: texts,
    password: z
      .enum(["none", "resettable", "set", "off"])
      .optional()
      .describe("Only with `set` does a new password need the current one. Absent where a host app signs people in."),
    sso: z.boolean().optional().describe("This sign-in was made through the OpenID provider."),
  })
  .meta({ id: "Session" }) satisfies z.ZodType<Session>;
