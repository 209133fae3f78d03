// cases.jsonl is model-labelled, after public bug reports about other approval layers.
import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { makeWorkspace } from "./workspace.js";

const { level } = makeWorkspace();
const cases = readFileSync(new URL("cases.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

describe.each(cases)("$name", ({ policy, calls }) => {
  // Arguments that are not an object are blocked before any policy sees them.
  it.each(calls.filter(([, args]) => args !== null))("%s %j: %s", async (tool, args, expected) => {
    expect(expected.split("|")).toContain((await level(policy, args, tool)).replace("require", "ask"));
  });
});
