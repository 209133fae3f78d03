import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { isJsonObject, type JsonObject } from "../core/json.js";
import type { Issue } from "./issues.js";
import { validatorFor } from "./json-schema.js";

export type Parsed = { value: unknown; issues?: undefined } | { issues: Issue[] };

/** A tool's `input`, whichever kind it is. */
export interface ToolInput {
  /** Describes the parsed arguments. Absent where the schema's library cannot write one. */
  schema?: JsonObject;
  /** Applies defaults. Leaves `args` as it is. */
  parse(args: JsonObject): Promise<Parsed>;
}

/** The keywords that can describe an object with a schema of their own. */
const SCHEMA_KEYWORDS = /^(additionalProperties|unevaluatedProperties|propertyNames|not|if|then|else)$/;

function isStandard(input: unknown): input is StandardSchemaV1 {
  return typeof (input as StandardSchemaV1 | null)?.["~standard"]?.validate === "function";
}

function jsonFormOf(input: StandardSchemaV1): JsonObject | undefined {
  const { jsonSchema } = input["~standard"] as Partial<StandardJSONSchemaV1.Props>;
  try {
    // Without the option, zod gives up on a whole schema for one transform.
    const schema = jsonSchema?.output({ target: "draft-2020-12", libraryOptions: { unrepresentable: "any" } });
    return schema && (JSON.parse(JSON.stringify(schema)) as JsonObject);
  } catch {
    return undefined;
  }
}

function fromStandard(input: StandardSchemaV1): ToolInput {
  return {
    schema: jsonFormOf(input),
    async parse(args) {
      const result = await input["~standard"].validate(structuredClone(args));
      if (!result.issues) return { value: result.value };
      const issues = result.issues.map(({ path = [], message }) => ({
        path: path.map((step) => String(typeof step === "object" ? step.key : step)),
        message,
      }));
      return { issues };
    },
  };
}

async function fromJsonSchema(input: JsonObject): Promise<ToolInput> {
  // A shape such as `{ order: z.string() }` would otherwise pass for a schema that allows anything.
  const nested = Object.keys(input).find((key) => isStandard(input[key]));
  if (nested) throw new Error(`"${nested}" is a schema inside a plain object; wrap the object, as in z.object({ … })`);
  // So would `{ order: { type: "string" } }`, since JSON Schema ignores a keyword that it does not know.
  const keys = Object.keys(input);
  if (
    keys.length > 0 &&
    keys.every((key) => !SCHEMA_KEYWORDS.test(key) && typeof Object(input[key]).type === "string")
  ) {
    throw new Error(`"${keys[0]}" is not a keyword of JSON Schema; write { type: "object", properties: { … } }`);
  }
  if (Object.getPrototypeOf(input) !== null && Object.getPrototypeOf(Object.getPrototypeOf(input)) !== null) {
    throw new Error("it is an instance of a class that does not implement Standard Schema");
  }
  const schema = JSON.parse(JSON.stringify(input)) as JsonObject;
  const validate = await validatorFor(schema);
  return {
    schema,
    async parse(args) {
      const value = structuredClone(args);
      const issues = validate(value);
      return issues.length > 0 ? { issues } : { value };
    },
  };
}

/** Rejects with the cause if `input` is neither a Standard Schema nor a sound JSON Schema for an object. */
export async function readToolInput(input: unknown): Promise<ToolInput> {
  if (!isStandard(input) && !isJsonObject(input)) throw new Error("it must be a Standard Schema or a JSON Schema");
  const read = isStandard(input) ? fromStandard(input) : await fromJsonSchema(input as JsonObject);
  const type = read.schema?.type;
  if (typeof type === "string" && type !== "object") throw new Error(`it must describe an object, not a ${type}`);
  return read;
}
