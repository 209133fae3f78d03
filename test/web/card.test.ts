import { describe, expect, test } from "vitest";
import { z } from "zod";
import { obstacleTo } from "../../src/card/answering.js";
import { afterSending, NO_DRAFT, storable, withUndoneEdits } from "../../src/card/draft.js";
import { editOf, failedTrial } from "../../src/card/edit-check.js";
import { fieldsOf, withItemAdded, withItemRemoved } from "../../src/card/fields.js";
import { describeIssue, plainIssues } from "../../src/card/issues.js";
import { describeOutcome } from "../../src/card/outcome.js";
import { readForm } from "../../src/card/read-form.js";
import { validatorFor } from "../../src/schema/json-schema.js";
import { describeDelay } from "../../web/history/describe-event.js";

const schema = {
  type: "object",
  required: ["size", "to"],
  properties: {
    size: { type: "integer" },
    mode: { enum: ["fast", "safe"] },
    dry: { type: "boolean" },
    note: { type: ["string", "null"] },
    tags: { type: "array", items: { type: "string" } },
    to: { $ref: "#/$defs/address" },
    extra: {},
  },
  $defs: { address: { type: "object", properties: { city: { type: "string" } } } },
};
const args = { size: 1, note: "hi", to: { city: "Oslo", floor: 2 } };
const call = { schema, args, editable: Object.keys(schema.properties) };
const keyOf = (...path) => JSON.stringify(path);
const type = (name, text, into = call) => readForm(into, { [keyOf(...name.split("."))]: text });
const callWith = (input, args) => ({ schema: z.toJSONSchema(input), args, editable: Object.keys(args) });
const outline = (fields) =>
  fields.flatMap(({ path, kind, children }) => [`${path.join(".")} ${kind}`, ...outline(children)]);

describe("the form made from a schema", () => {
  test("has a fitting field for each argument, nested ones too", () => {
    expect(outline(fieldsOf(call)).join(", ")).toBe(
      "size number, mode choice, dry choice, note text, tags list, to group, to.city text, to.floor number, extra json",
    );
  });

  test("follows the branch of a union that the value is in, and a schema that refers to itself no further than the value", () => {
    const pay = z.discriminatedUnion("by", [
      z.object({ by: z.literal("card"), last: z.string() }),
      z.object({ by: z.literal("bank"), days: z.number().optional() }),
    ]);
    const node = z.object({
      get next() {
        return node.nullable();
      },
    });
    expect(outline(fieldsOf(callWith(z.object({ pay, node }), { pay: { by: "bank" }, node: { next: null } })))).toEqual(
      ["pay group", "pay.by choice", "pay.days number", "node group", "node.next group"],
    );
  });

  test("leaves untouched arguments exactly as they are, and gives a huge list one box", () => {
    const odd = {
      a: [1, "x", null, [], {}, { b: [true] }],
      big: Array.from({ length: 5000 }, (_, n) => ({ n })),
      "": "",
    };
    const card = { args: odd, editable: Object.keys(odd) };
    expect(JSON.stringify(readForm(card, {}))).toBe(JSON.stringify({ args: odd, issues: [] }));
    expect(outline(fieldsOf(card))).toContain("big json");
  });

  test.each([
    ["size", " 2.5 ", { size: 2.5 }],
    ["mode", '"safe"', { mode: "safe" }],
    ["dry", "false", { dry: false }],
    ["note", "", { note: "" }],
    ["note", { set: "absent" }, { note: undefined }],
    ["note", { set: "null" }, { note: null }],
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
    ["extra", "[9007199254740993]"],
    ["extra", "[a]"],
  ])("refuses %s as %j, rather than guess", (name, text) => {
    expect(type(name, text)).toMatchObject({ args, issues: [{ path: [name] }] });
  });

  test("treats __proto__ as any other name", () => {
    const odd = { args: JSON.parse('{"__proto__":"a"}'), editable: ["__proto__"] };
    expect(JSON.stringify(type("__proto__", "b", odd).args)).toBe('{"__proto__":"b"}');
  });

  test("never lets a masked secret move to another item, nor an added item go blank", () => {
    const hosts = [
      { name: "a", key: "[secret]" },
      { name: "b", key: "[secret]" },
    ];
    const card = { args: { hosts }, editable: ["hosts"] };
    const [list] = fieldsOf(card);
    expect(readForm(card, withItemRemoved({}, list, list.children[1]))).toEqual({
      args: { hosts: [hosts[0]] },
      issues: [],
    });
    expect(readForm(card, withItemRemoved({}, list, list.children[0])).issues).toMatchObject([
      { path: ["hosts", 0, "key"] },
    ]);
    const tags = fieldsOf(call).find(({ kind }) => kind === "list");
    expect(readForm(call, withItemAdded({}, tags)).issues.map(describeIssue)).toEqual([
      "tags 1 is empty. Fill it in, or remove it",
    ]);
  });
});

test("a validator's complaints are put in plain words", async () => {
  const input = z.object({
    to: z.email().nullable(),
    code: z.string().regex(/^[A-Z]+$/),
    n: z.int().positive(),
    tags: z.array(z.string()).min(1),
  });
  const issues = (await validatorFor(z.toJSONSchema(input)))({ to: "kim", code: "a", n: -0.5, tags: [] });
  expect(plainIssues(issues).map(describeIssue)).toEqual([
    "to must be an email address, such as kim@example.com",
    "code is not in the form that the tool expects",
    "n must be a whole number",
    "n must be more than 0",
    "tags cannot be empty",
  ]);
});

test("only the server's verdict on an edit refuses it", () => {
  const typed = { [keyOf("size")]: "2" };
  const stateAfter = (code) => editOf(call, typed, failedTrial({ ...args, size: 2 }, { code, message: "No." })).state;
  expect(["invalid_edit", "unreachable", "internal_error", "unauthenticated"].map(stateAfter)).toEqual([
    "refused",
    "unchecked",
    "unchecked",
    "unchecked",
  ]);
});

test("a stored draft holds nothing that was typed in or around a secret, and a sent edit returns only if it is undone", () => {
  const typed = {
    [keyOf("url")]: "kept",
    [keyOf("auth")]: '{"key":"s1"}',
    [keyOf("auth", 0, "key")]: "s2",
    [keyOf("auth", 0, "user")]: "kept",
  };
  const draft = { ...NO_DRAFT, calls: { c: { typed } } };
  const sent = afterSending(draft, [{ call: "c", decision: "approve", args: {} }]);
  for (const each of [draft, sent]) {
    expect(JSON.stringify(storable(each, [{ id: "c", secrets: ["auth.key"] }])).match(/kept|s1|s2/g)).toEqual([
      "kept",
      "kept",
    ]);
  }
  expect(withUndoneEdits(sent, [{ id: "c", edit: { by: "ana" } }]).calls).toEqual({});
  expect(withUndoneEdits(sent, [{ id: "c" }]).calls).toEqual(draft.calls);
});

test("a reason that no denial would carry keeps the other calls from being approved", () => {
  const answering = (answer) => ({ call: {}, edit: { state: "unchanged" }, answer });
  const obstacleWith = (reason) =>
    obstacleTo([{ decision: "approve" }, { decision: "deny", reason }].map(answering), "Only half of it");
  expect(obstacleWith(undefined)).toBeUndefined();
  expect(obstacleWith("Not Rome")).toContain("would not be told");
});

test("a call that may have run once is never said not to have run", () => {
  const expired = { status: "expired", calls: [] };
  expect(describeOutcome(expired).text).toContain("Nothing ran");
  expect(describeOutcome({ ...expired, note: "Asked again" }).text).not.toContain("Nothing ran");
  const delayAfter = (...types) => describeDelay(types.map((type) => ({ type })));
  expect(delayAfter("round.paused", "round.unpaused")).toMatch(/has not yet.*its agent/);
  expect(delayAfter("call.running", "call.unknown", "round.paused")).toMatch(/run again.*a pause/);
});
