import type { ErrorObject, Options, ValidateFunction } from "ajv";
import type { JsonObject } from "../core/json.js";
import type { Issue } from "./issues.js";

/** Checks a value, filling in the schema's defaults as it goes. */
export type Validator = (value: JsonObject) => Issue[];

const MAX_CACHED = 500;
const validators = new Map<string, Promise<Validator>>();

const OPTIONS: Options = {
  // Tools' schemas carry all sorts of keywords of their own.
  strict: false,
  allErrors: true,
  useDefaults: true,
  ownProperties: true,
  logger: false,
};

interface Compiler {
  compile(schema: object): ValidateFunction;
  validateSchema(schema: object, throwIfInvalid: boolean): unknown;
}

async function newCompiler(draft: "07" | "2019" | "2020", options: Options): Promise<Compiler> {
  const formats = (await import("ajv-formats")).default.default;
  if (draft === "07") return formats(new (await import("ajv")).Ajv(options));
  if (draft === "2019") return formats(new (await import("ajv/dist/2019.js")).Ajv2019(options));
  return formats(new (await import("ajv/dist/2020.js")).Ajv2020(options));
}

const schemaCheckers = new Map<string, Promise<Compiler>>();

function draftOf(uri: unknown): "07" | "2019" | "2020" {
  const text = String(uri ?? "2020-12");
  if (/draft-0[467]\b/.test(text)) return "07";
  if (text.includes("2019-09")) return "2019";
  if (text.includes("2020-12")) return "2020";
  throw new Error(`its $schema, ${text}, is not draft-07, 2019-09 or 2020-12`);
}

function toIssue({ instancePath, params, message }: ErrorObject): Issue {
  const path = instancePath
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  const { missingProperty, additionalProperty, allowedValues } = params as Record<string, unknown>;
  if (typeof missingProperty === "string") return { path: [...path, missingProperty], message: "is required" };
  if (typeof additionalProperty === "string") return { path: [...path, additionalProperty], message: "is not allowed" };
  return {
    path,
    message: allowedValues ? `must be one of ${JSON.stringify(allowedValues)}` : (message ?? "is invalid"),
  };
}

async function compile({ $schema, $async, ...schema }: JsonObject): Promise<Validator> {
  // Such a validator answers with a promise, which would pass for "valid".
  if ($async) throw new Error("$async is not supported");
  const draft = draftOf($schema);
  const checker = schemaCheckers.get(draft) ?? newCompiler(draft, OPTIONS);
  schemaCheckers.set(draft, checker);
  (await checker).validateSchema(structuredClone(schema), true);
  // A compiler of its own, so that two tools may share an $id. It has no loader, so a $ref is never fetched.
  const validate = (await newCompiler(draft, { ...OPTIONS, validateSchema: false })).compile(schema);
  return (value) => (validate(value) ? [] : (validate.errors ?? []).map(toIssue));
}

/** Rejects if the schema itself is wrong. */
export function validatorFor(schema: JsonObject): Promise<Validator> {
  const key = JSON.stringify(schema);
  const validator = validators.get(key) ?? compile(schema);
  if (validators.size >= MAX_CACHED) validators.clear();
  validators.set(key, validator);
  return validator;
}
