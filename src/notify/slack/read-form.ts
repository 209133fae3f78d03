// From what was typed into the edit modal to answers, each edit tried on the ledger first.
import { describeError, hasCode } from "../../core/errors.js";
import type { Answer } from "../../core/inbox.js";
import { type JsonObject, ownValue, sameJson } from "../../core/json.js";
import type { CallCard } from "../../core/request.js";
import type { Authorized } from "./authorize.js";
import { type Field, fieldsOf, parseField } from "./fields.js";
import type { Change, Entries } from "./modals.js";

interface Form {
  answers: Answer[];
  changes: Change[];
  /** By the id of the block to show each under. */
  errors: Record<string, string>;
}

function changeOf(before: CallCard, call: CallCard, args: JsonObject): Change {
  // `args` counts too, since a new secret looks like the old one on a card.
  const differs = (name: string): boolean =>
    [call.args, args].some((after) => !sameJson(ownValue(before.args, name), ownValue(after, name)));
  const changedIn = (all: JsonObject) => Object.fromEntries(Object.entries(all).filter(([name]) => differs(name)));
  return { was: changedIn(before.args), call, now: changedIn(call.args) };
}

/** The input that a refusal is about, where it names one. */
function fieldOfError(error: unknown, fields: Field[]): Field | undefined {
  const name = Object(error).details?.issues?.[0]?.path?.[0];
  return fields.find((field) => field.name === name);
}

async function readCall({ inbox, request }: Authorized, call: CallCard, entries: Entries, form: Form): Promise<Answer> {
  const choice = entries[call.id] ?? (request.calls.length === 1 ? "approve" : undefined);
  if (choice !== "approve") {
    if (choice !== "deny") form.errors[call.id] = "Choose an answer.";
    return { call: call.id, decision: "deny" };
  }
  const fields = fieldsOf(call);
  const touched = fields.filter(({ id, initial }) => (entries[id] ?? initial) !== initial);
  const values = new Map(Object.entries(call.args));
  for (const field of touched) {
    try {
      const value = parseField(field, entries[field.id] ?? "");
      if (value === undefined) values.delete(field.name);
      else values.set(field.name, value);
    } catch (error) {
      form.errors[field.id] = describeError(error);
    }
  }
  const args = Object.fromEntries(values);
  const [first] = touched;
  if (!first || touched.some(({ id }) => form.errors[id]) || sameJson(args, call.args)) {
    return { call: call.id, decision: "approve" };
  }
  try {
    form.changes.push(changeOf(call, await inbox.tryEdit(request.id, { call: call.id, args }), args));
  } catch (error) {
    if (!hasCode(error, "invalid_edit", "limit_exceeded")) throw error;
    form.errors[(fieldOfError(error, fields) ?? first).id] = error.message;
  }
  return { call: call.id, decision: "approve", args };
}

/** The answers count only if there are no errors. */
export async function readForm(authorized: Authorized, entries: Entries): Promise<Form> {
  const form: Form = { answers: [], changes: [], errors: {} };
  for (const call of authorized.request.calls) form.answers.push(await readCall(authorized, call, entries, form));
  return form;
}
