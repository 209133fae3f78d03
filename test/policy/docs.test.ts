import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { parsePolicy } from "../../src/policy/parse-policy.js";
import { runTests } from "../../src/policy/run-tests.js";
import { makeWorkspace } from "./workspace.js";

const { machine, cwd } = makeWorkspace();

it.each(["policy.md", "footprint.md"])("the policies in %s load, and pass their tests", async (page) => {
  const samples = [
    ...readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8").matchAll(/```yaml\n(.*?)```/gs),
  ];
  expect(samples).not.toEqual([]);
  for (const [, text] of samples) {
    const results = await runTests(await parsePolicy({ text, file: `${cwd}/holdpoint.yaml` }), machine);
    expect(results.filter(({ passed }) => !passed)).toEqual([]);
  }
});
