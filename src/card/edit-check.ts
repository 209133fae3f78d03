// The state of an edit while it is typed. It can be approved only once the server has checked it and returned its card.
import { type JsonObject, sameJson } from "../core/json.js";
import type { CallCard } from "../core/request.js";
import type { Typed } from "./fields.js";
import { type Issue, plainIssues } from "./issues.js";
import { readForm } from "./read-form.js";

/** What came of trying these arguments. `failure` is why there was no verdict, which is no fault of the edit. */
export type Trial = { args: JsonObject } & ({ card: CallCard } | { issues: Issue[] } | { failure: string });

export interface Edit {
  state: "unchanged" | "checking" | "unchecked" | "refused" | "accepted";
  /** The call as it is drawn. Once the edit is accepted, this is the server's account of `args`. */
  card: CallCard;
  /** Absent where nothing is changed, or the form cannot be read. */
  args?: JsonObject;
  issues: Issue[];
  failure?: string;
}

export function failedTrial(args: JsonObject, error: { code: string; message: string; details?: object }): Trial {
  const { code, message, details = {} } = error;
  if (code !== "invalid_edit" && code !== "limit_exceeded") return { args, failure: message };
  const listed = "issues" in details && Array.isArray(details.issues);
  return { args, issues: listed ? plainIssues(details.issues as Issue[]) : [{ path: [], message }] };
}

/** `card` is what to go on drawing until the server accepts something new. */
export function editOf(call: CallCard, typed: Typed | undefined, trial?: Trial, card = call): Edit {
  const { args, issues } = typed ? readForm(call, typed) : { args: call.args, issues: [] };
  if (issues.length > 0) return { state: "refused", card, issues };
  if (args === call.args || sameJson(args, call.args)) return { state: "unchanged", card: call, issues };
  // The last issues stay meanwhile, so that the form does not jump with each key.
  if (!trial || !sameJson(trial.args, args))
    return { state: "checking", card, args, issues: trial && "issues" in trial ? trial.issues : [] };
  if ("card" in trial) return { state: "accepted", card: trial.card, args, issues };
  if ("issues" in trial) return { state: "refused", card, args, issues: trial.issues };
  return { state: "unchecked", card, args, issues, failure: trial.failure };
}
