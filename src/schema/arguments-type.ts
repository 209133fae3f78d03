// The type of the arguments that a tool's `input` lets through.
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Json, JsonObject } from "../core/json.js";

/** A tool gets plain JSON, so a Date that its schema makes arrives as text. */
type AsJson<Value> = Value extends { toJSON(): infer Plain }
  ? Plain
  : Value extends string | number | boolean
    ? Value
    : Value extends object
      ? { [Key in keyof Value]: AsJson<Value[Key]> }
      : Value;

interface Primitives {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

type Present<Schema, Properties> =
  | (Schema extends { required: readonly (infer Key)[] } ? Key : never)
  | { [Key in keyof Properties]: Properties[Key] extends { default: unknown } ? Key : never }[keyof Properties];

type FromProperties<Properties, Always> = {
  -readonly [Key in keyof Properties as Key extends Always ? Key : never]: FromJsonSchema<Properties[Key]>;
} & { -readonly [Key in keyof Properties as Key extends Always ? never : Key]?: FromJsonSchema<Properties[Key]> };

/** Covers `type`, `properties`, `required`, `default`, `items` and `enum`. The rest is any JSON. */
type FromJsonSchema<Schema, Otherwise = Json> = Schema extends { enum: readonly (infer Value)[] }
  ? Value
  : Schema extends { properties: infer Properties }
    ? FromProperties<Properties, Present<Schema, Properties>>
    : Schema extends { type: "array"; items: infer Item }
      ? FromJsonSchema<Item>[]
      : Schema extends { type: infer Type extends keyof Primitives }
        ? Primitives[Type]
        : Otherwise;

export type ArgumentsOf<Input> = Input extends StandardSchemaV1
  ? AsJson<StandardSchemaV1.InferOutput<Input>>
  : FromJsonSchema<Input, JsonObject>;
