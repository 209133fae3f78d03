import { describe, expect, test } from "vitest";
import { applyTyped, fieldsOf } from "../../web/edit/fields.js";

const schema = {
  type: "object",
  required: ["size", "to"],
  properties: {
    size: { type: "integer" },
    mode: { enum: ["fast", "safe"] },
    dry: { type: "boolean" },
    note: { type: "string" },
    tags: { type: "array" },
    to: { $ref: "#/$defs/address" },
  },
  $defs: { address: { type: "object", properties: { city: { type: "string" } } } },
};
const args = { size: 1, note: "hi", to: { city: "Oslo", floor: 2 } };
const call = { schema, args, editable: Object.keys(schema.properties) };
const type = (name, text, into = call) => applyTyped(into, { [JSON.stringify(name.split("."))]: text });

describe("the form made from a schema", () => {
  test("has a fitting field for each argument, nested ones too", () => {
    expect(fieldsOf(call).map(({ path, kind }) => `${path.join(".")} ${kind}`)).toEqual([
      "size number",
      "mode choice",
      "dry choice",
      "note text",
      "tags json",
      "to.city text",
      "to.floor number",
    ]);
  });

  test.each([
    ["size", " 2.5 ", { size: 2.5 }],
    ["mode", '"safe"', { mode: "safe" }],
    ["dry", "false", { dry: false }],
    ["note", "", { note: "" }],
    ["note", null, { note: undefined }],
    ["tags", '["a"]', { tags: ["a"] }],
    ["to.city", " 50 ", { to: { city: " 50 ", floor: 2 } }],
  ])("changes only %s when given %j", (name, text, change) => {
    expect(type(name, text)).toEqual({ args: { ...args, ...change }, issues: [] });
  });

  test.each([
    ["size", "1,500"],
    ["size", "0x10"],
    ["size", "9007199254740993"],
    ["size", "1e999"],
    ["tags", "[9007199254740993]"],
    ["tags", "[a]"],
  ])("refuses %s as %j, rather than guess", (name, text) => {
    expect(type(name, text)).toMatchObject({ args, issues: [{ path: [name] }] });
  });

  test("treats __proto__ as any other name", () => {
    const odd = { args: JSON.parse('{"__proto__":"a"}'), editable: ["__proto__"] };
    expect(JSON.stringify(type("__proto__", "b", odd).args)).toBe('{"__proto__":"b"}');
  });
});
