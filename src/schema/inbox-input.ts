// What the inbox accepts. Unknown fields are refused: a misspelt `args` would approve the call unedited.
import { z } from "zod";
import { type ErrorCode, HoldpointError } from "../core/errors.js";
import { isJsonObject, type JsonObject } from "../core/json.js";
import { isName, NAME_RULE } from "../core/names.js";
import { REQUEST_STATUSES } from "../core/states.js";
import { parseDuration } from "../text/duration.js";
import { parseTime, TIME_RULE } from "../text/time.js";
import { describeIssues } from "./issues.js";

const MAX_ISSUES = 100;

export const name = z.string().refine(isName, `must be ${NAME_RULE}`);
export const cursor = z.string().regex(/^\d{1,15}$/, "must be an event's cursor");
/** Taken as it is, where a schema of records would copy it and drop a key. */
export const object = z.custom<JsonObject>(isJsonObject, "must be an object").meta({ type: "object" });
const time = z.string().refine((text) => parseTime(text) !== undefined, `must be ${TIME_RULE}`);
const count = z.int().positive();
const reason = z.string().transform((text) => text.trim().toWellFormed() || undefined);
const comment = reason.optional();
const person = z.union([name, z.strictObject({ name, groups: z.array(name).optional() })], "must name who decides");

/** Counts the items before it checks them, so that a huge list is refused quickly. */
export function listOf<Item extends z.ZodType>(item: Item, most: number): z.ZodType<z.output<Item>[]> {
  const count = (value: unknown, context: z.RefinementCtx): unknown => {
    if (Array.isArray(value) && value.length > most) context.addIssue(`must have at most ${most} items`);
    return value;
  };
  return z.preprocess(count, z.array(item).max(most));
}

const duration = z.union([z.string(), z.number()]).transform((value, context) => {
  const ms = parseDuration(typeof value === "number" ? `${value}ms` : value);
  if (!ms) context.addIssue('must be a duration such as "8h"');
  return ms;
});

const remember = z.union([
  z.boolean(),
  z.strictObject({
    match: z.enum(["exact", "pattern"]).optional(),
    pattern: z.string().optional(),
    // A grant for an owner holds in one workspace, so `project` is another word for it.
    scope: z
      .enum(["thread", "owner", "project"])
      .transform((scope) => (scope === "project" ? "owner" : scope))
      .optional(),
    expiresIn: duration.optional(),
  }),
]);

// Checked, with the tool's schema and the limits, only where the edit counts.
const args = z.unknown();

const answer = z.strictObject({
  call: name,
  decision: z.enum(["approve", "deny"]),
  args: args.optional(),
  remember: remember.optional(),
  reason: reason.optional(),
});

export const INBOX_INPUT = {
  decision: z.strictObject({
    by: person,
    fingerprint: name,
    answers: z.array(answer),
    reason: reason.optional(),
    comment,
  }),
  approval: answer.omit({ call: true, decision: true }).extend({ by: person, fingerprint: name.optional(), comment }),
  refusal: z.strictObject({ by: person, reason: reason.optional(), fingerprint: name.optional(), comment }),
  edit: z.strictObject({ call: name, args: object }),
  resolution: z.strictObject({
    by: person,
    outcome: z.enum(["happened", "absent", "retry"]),
    reason: reason.optional(),
    attempt: count.optional(),
  }),
  revocation: z.strictObject({
    target: z.union([name, z.strictObject({ owner: name, thread: name })], "must be an id, or an owner and a thread"),
    by: person.optional(),
  }),
  act: z.strictObject({ by: person, reason: reason.optional() }),
  budgetQuery: z.strictObject({ name, idPrefix: name, limit: count }).partial(),
  total: z.union(
    [
      name,
      z.strictObject({
        name,
        for: z
          .string()
          .max(4096)
          .transform((text) => text.toWellFormed())
          .optional(),
      }),
    ],
    "must be an id, or a budget's name",
  ),
  pauseScope: z.strictObject({ agent: name, owner: name }).partial(),
  withdrawal: z
    .strictObject({ agent: name, owner: name, key: name })
    .partial()
    .refine((scope) => Object.values(scope).some(Boolean), "name an agent, a key or an owner"),
  reading: z.strictObject({ by: person.optional() }),
  scope: z.strictObject({ owner: name, thread: name }).partial(),
  requestQuery: z
    .strictObject({
      status: z.enum(["open", "all", ...REQUEST_STATUSES]),
      owner: name,
      thread: name,
      idPrefix: name,
      after: name,
      limit: count,
    })
    .partial(),
  eventQuery: z
    .strictObject({
      after: cursor,
      owner: name,
      thread: name,
      round: name,
      since: time,
      until: time,
      system: z.boolean(),
      limit: count,
      last: count,
      waitMs: z.union([z.number().nonnegative(), z.literal(Infinity)]),
      signal: z.instanceof(AbortSignal),
    })
    .partial(),
};

export type InboxInput = { [Kind in keyof typeof INBOX_INPUT]: z.output<(typeof INBOX_INPUT)[Kind]> };

export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  code: ErrorCode,
): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const issues = result.error.issues.map(({ path, message }) => ({ path: path.map(String), message }));
  throw new HoldpointError(code, `${describeIssues(issues)}.`, { details: { issues: issues.slice(0, MAX_ISSUES) } });
}

export function parseInboxInput<Kind extends keyof InboxInput>(
  kind: Kind,
  value: unknown,
  code: ErrorCode,
): InboxInput[Kind] {
  // Options that were left out are empty ones, so that the error names the field that is missing.
  return parseInput(INBOX_INPUT[kind], value ?? {}, code) as InboxInput[Kind];
}
