import { describeError, HoldpointError, hasCode } from "../../core/errors.js";
import { isJsonObject, type Json, type JsonObject, mapValues, ownValue, sameJson } from "../../core/json.js";
import type { Limits } from "../../core/limits.js";
import { toPlainJson } from "../../core/plain-json.js";
import { MASK, replaceSecrets } from "../../core/secrets.js";
import { readFootprint } from "../../footprint/read-footprint.js";
import { inTime } from "../../schema/in-time.js";
import { describeIssues, type Issue } from "../../schema/issues.js";
import { validatorFor } from "../../schema/json-schema.js";
import { unlistedKeys } from "../../schema/listed-keys.js";
import type { Assessment, CallRecord, RoundRecord } from "../../store/records.js";
import type { Transaction } from "../../store/store.js";
import type { LedgerContext } from "../context.js";
import { assess, withCard } from "../round/assess.js";
import { keptRules } from "../round/rules.js";
import { hostsOf } from "./hosts.js";

interface CheckedEdit {
  args: JsonObject;
  assessment: Assessment;
}

function refused(issues: Issue[], call?: CallRecord): HoldpointError {
  const message = `The edit was refused: ${describeIssues(issues).replace(/\.$/, "")}.`;
  return new HoldpointError("invalid_edit", message, { details: { call: call?.id, issues } });
}

export function plainEdit(args: unknown, limits: Limits): JsonObject {
  let plain: Json;
  try {
    plain = toPlainJson(args, limits);
  } catch (error) {
    throw hasCode(error, "limit_exceeded") ? error : refused([{ path: [], message: describeError(error) }]);
  }
  if (!isJsonObject(plain)) throw refused([{ path: [], message: "the arguments must be a JSON object" }]);
  return plain;
}

/** A browser rewrites the line ends of text that nobody touched. */
function keepLineEnds(edited: Json, before: Json | undefined): Json {
  if (typeof edited === "string" && typeof before === "string") {
    return edited.replace(/\r\n?/g, "\n") === before.replace(/\r\n?/g, "\n") ? before : edited;
  }
  if (Array.isArray(edited))
    return edited.map((item, i) => keepLineEnds(item, Array.isArray(before) ? before[i] : undefined));
  return isJsonObject(edited) ? mapValues(edited, (value, key) => keepLineEnds(value, ownValue(before, key))) : edited;
}

function restoreSecrets(call: CallRecord, edit: JsonObject): { args: JsonObject; keptSecret: boolean } {
  let keptSecret = false;
  const restore = (value: Json, stored: Json | undefined): Json => {
    if (value !== MASK) return value;
    if (stored === undefined) throw refused([{ path: [], message: `${MASK} stands where there was no secret` }], call);
    keptSecret = true;
    return stored;
  };
  return { args: replaceSecrets(edit, call.tool.secrets, restore, call.args), keptSecret };
}

/** Fills in the schema's defaults. */
async function schemaIssues(call: CallRecord, args: JsonObject): Promise<Issue[]> {
  const changed = (key: unknown): boolean => !sameJson(ownValue(args, String(key)), ownValue(call.args, String(key)));
  const { schema } = call.tool;
  if (schema) {
    // A schema library's JSON form is not always faithful. What it cannot judge, the gate's real schema will.
    const validate = inTime(await validatorFor(schema).catch(() => (): Issue[] => []));
    const known = validate(structuredClone(call.args)).map((issue) => JSON.stringify(issue));
    const isNew = (issue: Issue): boolean => changed(issue.path[0]) || !known.includes(JSON.stringify(issue));
    const unlisted = unlistedKeys(schema, args, call.args);
    return unlisted.length > 0 ? unlisted : validate(args).filter(isNew);
  }
  const editable = call.assessment?.card?.editable ?? [];
  const typeOf = (value: Json | undefined): string => (Array.isArray(value) ? "array" : typeof value);
  return [...new Set([...Object.keys(args), ...Object.keys(call.args)])].filter(changed).flatMap((key) => {
    if (!editable.includes(key)) return [{ path: [key], message: "cannot be edited, since no schema describes it" }];
    const expected = typeOf(ownValue(call.args, key) ?? "");
    const fits = call.tool.opaqueSchema || typeOf(ownValue(args, key)) === expected;
    return fits ? [] : [{ path: [key], message: `must be of type ${expected}` }];
  });
}

/** Judges an edit by the schema and policy that the round keeps. Undefined if it changes nothing. */
export async function checkEdit(
  { store, limits }: LedgerContext,
  { tx, round }: { tx: Transaction; round: RoundRecord },
  call: CallRecord,
  edit: JsonObject,
): Promise<CheckedEdit | undefined> {
  const restored = restoreSecrets(call, edit);
  const args = keepLineEnds(restored.args, call.args) as JsonObject;
  if (sameJson(args, call.args)) return undefined;
  const issues = await schemaIssues(call, args);
  if (issues.length > 0) throw refused(issues, call);
  if (sameJson(args, call.args)) return undefined;

  const rules = await keptRules({ tx, round });
  const { cwd, home } = round.run;
  const footprint = await readFootprint({ tool: call.tool.name, args, cwd, home, bindings: rules.bindings, limits });
  if (restored.keptSecret && !sameJson(hostsOf(args, footprint), hostsOf(call.args, call.assessment?.footprint))) {
    throw refused(
      [{ path: [], message: "it would send a secret to another host; type the secret again, or keep the host" }],
      call,
    );
  }
  const judgement = assess(store, rules, round.run, { tool: call.tool, args, footprint });
  const [strictest] = judgement.assessment.verdict.findings;
  if (strictest?.level === "deny") {
    const message = `the policy denies it (${strictest.rule})${strictest.reason ? `: ${strictest.reason}` : ""}`;
    throw refused([{ path: [], message }], call);
  }
  return { args, assessment: withCard(judgement) };
}

/** The call as the edit leaves it. Earlier votes were for other arguments, so they are void. */
export function edited(call: CallRecord, edit: CheckedEdit, editor: { label: string; automatic: boolean }): CallRecord {
  const { originalArgs = call.args, originalAssessment = call.assessment as Assessment } = call.edit ?? {};
  const undone = sameJson(edit.args, originalArgs);
  const mark = { by: editor.label, automatic: editor.automatic, originalArgs, originalAssessment };
  return { ...call, ...edit, votes: [], edit: undone ? undefined : mark };
}
