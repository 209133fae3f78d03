// Checks an approver's new arguments as far as that can be done without the tool itself or the agent's disk.

import { describeError, HoldpointError, hasCode } from "../../core/errors.js";
import type { Footprint } from "../../core/footprint.js";
import { isJsonObject, type Json, type JsonObject, mapValues, ownValue, sameJson } from "../../core/json.js";
import type { Limits } from "../../core/limits.js";
import { MASK, replaceSecrets } from "../../core/secrets.js";
import { readFootprint } from "../../footprint/read-footprint.js";
import { describeIssues, type Issue } from "../../schema/issues.js";
import { validatorFor } from "../../schema/json-schema.js";
import { unlistedKeys } from "../../schema/listed-keys.js";
import { toPlainJson } from "../../schema/plain-json.js";
import { withTimeLimit } from "../../schema/time-limit.js";
import type { LedgerContext } from "../context.js";
import { assess, type Rules, withCard } from "../judge.js";
import type { CheckedEdit } from "../machine/decide.js";
import { argsOf, type CallState, type RoundState } from "../machine/state.js";
import { judgeInThread, passageLoader } from "../storage/passages.js";

const AUTHORITY = /:\/\/([^\s/?#"']*)/g;
const NAMES_A_HOST = /host|domain|server|endpoint|ur[il]/i;

function hostsInValue(value: Json, path: string): string[] {
  if (typeof value === "object" && value !== null) {
    return Object.entries(value).flatMap(([key, inner]) => hostsInValue(inner, `${path}.${key}`));
  }
  if (typeof value !== "string") return [];
  const inUrls = Array.from(value.matchAll(AUTHORITY), ([, authority]) => authority);
  const hosts = inUrls.length === 0 && NAMES_A_HOST.test(path) ? [value.split("/")[0]] : inUrls;
  return hosts.map((host) => `${path} ${host?.toLowerCase()}`);
}

/** Wherever a call might send a secret. It errs toward finding hosts: the cost is typing the secret again. */
function hostsOf(args: Json, footprint: Footprint | undefined): string[] {
  const fetched = (footprint?.parts ?? []).flatMap((part) => (part.kind === "fetch" ? [part.host] : []));
  return [...new Set([...hostsInValue(args, ""), ...fetched])].sort();
}

function refused(issues: Issue[], call?: CallState): HoldpointError {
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

function restoreSecrets(call: CallState, edit: JsonObject): { args: JsonObject; keptSecret: boolean } {
  let keptSecret = false;
  const restore = (value: Json, stored: Json | undefined): Json => {
    if (value !== MASK) return value;
    if (stored === undefined) throw refused([{ path: [], message: `${MASK} stands where there was no secret` }], call);
    keptSecret = true;
    return stored;
  };
  return { args: replaceSecrets(edit, call.tool.secrets, restore, argsOf(call)), keptSecret };
}

/** Fills in the schema's defaults. */
async function schemaIssues(call: CallState, args: JsonObject): Promise<Issue[]> {
  const changed = (key: unknown): boolean =>
    !sameJson(ownValue(args, String(key)), ownValue(argsOf(call), String(key)));
  const { schema } = call.tool;
  if (schema) {
    // A schema library's JSON form is not always faithful. What it cannot judge, the gate's real schema will.
    const validate = withTimeLimit(await validatorFor(schema).catch(() => (): Issue[] => []));
    const known = validate(structuredClone(argsOf(call))).map((issue) => JSON.stringify(issue));
    const isNew = (issue: Issue): boolean => changed(issue.path[0]) || !known.includes(JSON.stringify(issue));
    const unlisted = unlistedKeys(schema, args, argsOf(call));
    return unlisted.length > 0 ? unlisted : validate(args).filter(isNew);
  }
  const editable = call.assessment?.card?.editable ?? [];
  const typeOf = (value: Json | undefined): string => (Array.isArray(value) ? "array" : typeof value);
  return [...new Set([...Object.keys(args), ...Object.keys(argsOf(call))])].filter(changed).flatMap((key) => {
    if (!editable.includes(key)) return [{ path: [key], message: "cannot be edited, since no schema describes it" }];
    const expected = typeOf(ownValue(argsOf(call), key) ?? "");
    const fits = call.tool.opaqueSchema || typeOf(ownValue(args, key)) === expected;
    return fits ? [] : [{ path: [key], message: `must be of type ${expected}` }];
  });
}

/** Judges an edit by the schema and policy that the round keeps. Undefined if it changes nothing. */
export async function checkEdit(
  { store, limits }: LedgerContext,
  rules: Rules,
  round: RoundState,
  call: CallState,
  edit: JsonObject,
): Promise<CheckedEdit | undefined> {
  const restored = restoreSecrets(call, edit);
  const args = keepLineEnds(restored.args, argsOf(call)) as JsonObject;
  if (sameJson(args, argsOf(call))) return undefined;
  const command = call.assessment?.card?.commandArgument;
  if (command && String(ownValue(args, command) ?? "").trim() === "") {
    throw refused([{ path: [command], message: "cannot be empty. To run nothing, deny the call" }], call);
  }
  const issues = await schemaIssues(call, args);
  if (issues.length > 0) throw refused(issues, call);
  if (sameJson(args, argsOf(call))) return undefined;

  const { cwd, home } = round.run;
  const footprint = await readFootprint({ tool: call.tool.name, args, cwd, home, bindings: rules.bindings, limits });
  if (restored.keptSecret && !sameJson(hostsOf(args, footprint), hostsOf(argsOf(call), call.assessment?.footprint))) {
    throw refused(
      [{ path: [], message: "it would send a secret to another host; type the secret again, or keep the host" }],
      call,
    );
  }
  // Only the tool can give the facts of the new arguments. Their claim is judged by those, and may undo the edit.
  const subject = { tool: call.tool, args, footprint, facts: call.assessment?.facts };
  const judgement = await judgeInThread(passageLoader(store, round.run), (thread) =>
    assess(store, rules, round.run, subject, thread),
  );
  const [strictest] = judgement.assessment.verdict.findings;
  if (strictest?.level === "deny") {
    const message = `the policy denies it (${strictest.rule})${strictest.reason ? `: ${strictest.reason}` : ""}`;
    throw refused([{ path: [], message }], call);
  }
  return { args, assessment: withCard(judgement) };
}
