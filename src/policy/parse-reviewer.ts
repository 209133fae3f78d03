import { isJsonObject } from "../core/json.js";
import { PROVIDERS, REVIEW_LIMITS, type ReviewerEndpoint, type ReviewerSettings, STRICTNESS } from "../core/review.js";
import { endpointFault } from "../schema/urls.js";
import { parseDuration } from "../text/duration.js";
import { choiceOf, entriesOf, type Field, fieldsOf, refuse, textOf } from "./field.js";

const REVIEWER_KEYS = ["model", "strictness", "guidance", "timeout", "limits"] as const;
const ENDPOINT_KEYS = ["provider", "name", "url", "apiKeyEnv"] as const;

const NEEDS_MODEL = "reviewer needs a model, as in model: { provider: openai, name: NAME }";

export function parseReviewer(field: Field): ReviewerSettings {
  if (!isJsonObject(field.value)) refuse(field, NEEDS_MODEL);
  refuseKey(field);
  const { model, strictness, guidance, timeout, limits } = fieldsOf(field, REVIEWER_KEYS);
  return {
    model: parseEndpoint(model ?? refuse(field, NEEDS_MODEL)),
    strictness: strictness && choiceOf(strictness, STRICTNESS),
    guidance: guidance && textOf(guidance),
    timeoutMs: timeout && parseTimeout(timeout),
    limits: limits && parseLimits(limits),
  };
}

function refuseKey(field: Field): void {
  const [, key] = entriesOf(field).find(([name]) => /^(api[-_]?)?(key|token)$/i.test(name)) ?? [];
  if (key) refuse(key, "a policy is stored with each request, so it holds no key. Name a variable in model.apiKeyEnv");
}

function parseEndpoint(field: Field): ReviewerEndpoint {
  if (!isJsonObject(field.value)) refuse(field, NEEDS_MODEL);
  refuseKey(field);
  const fields = fieldsOf(field, ENDPOINT_KEYS);
  const { provider, name, url, apiKeyEnv } = fields;
  if (!provider || !name) return refuse(field, NEEDS_MODEL);
  const endpoint = {
    provider: choiceOf(provider, PROVIDERS),
    name: textOf(name),
    url: url && textOf(url),
    apiKeyEnv: apiKeyEnv && textOf(apiKeyEnv),
  };
  const fault = endpointFault(endpoint);
  return fault ? refuse(fields[fault[0]] ?? field, fault[1]) : endpoint;
}

function parseTimeout(field: Field): number {
  const ms = typeof field.value === "string" && parseDuration(field.value);
  return ms || refuse(field, "timeout needs a duration with its unit, such as 30s");
}

function parseLimits(field: Field): ReviewerSettings["limits"] {
  const count = (each: Field | undefined): number =>
    Number.isSafeInteger(each?.value) && Number(each?.value) > 0
      ? Number(each?.value)
      : refuse(each ?? field, "a limit must be a whole number, 1 or more");
  const given = Object.entries(fieldsOf(field, Object.keys(REVIEW_LIMITS)));
  return Object.fromEntries(given.map(([name, each]) => [name, count(each)]));
}
