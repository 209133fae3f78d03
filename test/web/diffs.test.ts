import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compare } from "../../web/diff/compare.js";
import { readFileChanges } from "../../web/diff/file-changes.js";

const SIGNS = { same: " ", added: "+", removed: "-", note: "!" };
const drawn = (lines) => lines.map(({ kind, pieces }) => SIGNS[kind] + pieces.join(""));
const read = (tool, args) => readFileChanges(tool, args)?.files.map((file) => [file.path, ...drawn(file.lines)]);
const patch = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");

describe("a diff", () => {
  test("holds every line of both texts, in order", () => {
    const text = fc.array(fc.constantFrom("a", "b c", " ", "\t", "\r", "\n", "\n")).map((parts) => parts.join(""));
    const linesOf = (whole) => (whole === "" ? [] : whole.replace(/\n$/, "").split("\n"));
    fc.assert(
      fc.property(text, text, (before, after) => {
        const lines = drawn(compare(before, after));
        const side = (sign) => lines.filter((line) => [" ", sign].includes(line[0])).map((line) => line.slice(1));
        expect([side("-"), side("+")]).toEqual([linesOf(before), linesOf(after)]);
        expect(lines.some((line) => line[0] !== " ")).toBe(before !== after);
      }),
      { seed: 4, numRuns: 500 },
    );
  });

  test("gives up on aligning a huge change, and still shows all of it", () => {
    const many = (word) => Array.from({ length: 20_000 }, (_, line) => (line % 2 ? "same" : word + line)).join("\n");
    const kinds = compare(many("old"), many("new")).map(({ kind }) => kind);
    expect(kinds).toEqual([...Array(20_000).fill("removed"), ...Array(20_000).fill("added")]);
  });
});

describe("a tool's arguments", () => {
  test.each([
    ["Edit", { file_path: "f", old_string: "a", new_string: "b" }],
    ["replace", { file_path: "f", old_string: "a", new_string: "b", instruction: "x" }],
    ["MultiEdit", { file_path: "f", edits: [{ old_string: "a", new_string: "b", replace_all: true }] }],
    ["mcp__fs__edit_file", { path: "f", edits: [{ oldText: "a", newText: "b" }] }],
    ["str_replace_based_edit_tool", { command: "str_replace", path: "f", old_str: "a", new_str: "b" }],
    ["apply_patch", { input: patch("*** Update File: f", "-a", "+b") }],
  ])("of %s are read as a change", (tool, args) => {
    expect(read(tool, args)).toEqual([["f", "-a", "+b"]]);
  });

  test("of a write or a patch name every file", () => {
    expect(read("Write", { file_path: "f", content: "a\nb\n" })).toEqual([["f", "+a", "+b"]]);
    const command = patch("*** Add File: a", "+1", "*** Delete File: b", "*** Update File: c", "*** Move to: d", "@@");
    expect(read("apply_patch", { command })).toEqual([["a", "+1"], ["b"], ["c", "!*** Move to: d", "!@@"]]);
  });

  test.each([
    ["two paths", "write_file", { path: "a", file_path: "b", content: "" }],
    ["two replacements", "Edit", { file_path: "f", old_string: "a", new_string: "b", newText: "c" }],
    ["an edit with more in it", "MultiEdit", { file_path: "f", edits: [{ old_string: "a", new_string: "b", x: 1 }] }],
    ["a header that looks like context", "apply_patch", { input: patch("*** Add File: a", " *** Delete File: b") }],
    ["text after the patch", "apply_patch", { input: `${patch("*** Delete File: a")}\nrm -r b` }],
    ["more lines than a page can take", "Write", { file_path: "f", content: "\n".repeat(5000) }],
    ["a tool that is not known", "post", { path: "f", content: "a" }],
  ])("with %s are left as they are", (_, tool, args) => {
    expect(read(tool, args)).toBeUndefined();
  });
});
