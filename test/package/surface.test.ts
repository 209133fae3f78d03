import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeSurface, readSurface, SNAPSHOT } from "../../scripts/surface/surface.mjs";
import { ROOT } from "../support/processes.js";

const surface = await readSurface();

const manual = readdirSync(join(ROOT, "docs"))
  .filter((name) => name.endsWith(".md") && name !== "architecture.md")
  .map((name) => readFileSync(join(ROOT, "docs", name), "utf8"))
  .join("\n");
/** Only what it sets as code, so that a field called `line` is not found in just any sentence. */
const code = manual
  .match(/```.*?```|`[^`\n]+`/gs)
  .join("\n")
  .replace(/\{\w+\}/g, "{id}");

function unmentioned(names) {
  const escaped = (name) => name.replace(/[^\w\s]/g, "\\$&");
  return [...new Set(names)].filter((name) => !new RegExp(`(?<![\\w-])${escaped(name)}(?![\\w-]|/\\w)`).test(code));
}

test("the public surface is as recorded. To change it on purpose: npm run surface", () => {
  expect(describeSurface(surface)).toBe(readFileSync(SNAPSHOT, "utf8").replaceAll("\r\n", "\n"));
});

test.each(surface.entries.filter(({ exports }) => exports.length > 0))(
  "$name exports at run time just the values that it declares",
  async ({ file, exports }) => {
    const declared = exports.filter(({ isValue }) => isValue).map(({ name }) => name);
    expect(Object.keys(await import(file.replace(/\.d\.ts$/, ".js"))).sort()).toEqual(declared.sort());
  },
);

test.each(
  Object.entries({
    subpath: surface.entries.map(({ name }) => name),
    export: surface.entries.flatMap(({ exports }) => exports.map(({ name }) => name)),
    "option, field and literal value": surface.words,
    command: surface.commands.flatMap(({ name }) => name || []),
    flag: surface.commands.flatMap(({ options }) => options.map(({ long }) => long)),
    variable: surface.variables,
    metric: surface.metrics,
    route: surface.routes.map(({ path }) => path),
    "field of a route": surface.routes.flatMap(({ query, body, reply }) => [...query, ...body, ...reply]),
  }),
)("the manual mentions every %s", (_, names) => {
  expect(names).not.toEqual([]);
  expect(unmentioned([...names, "no-such-name"])).toEqual(["no-such-name"]);
});

test("the manual explains every exit code", () => {
  const isListed = ([, code]) => new RegExp(`^\\| ${code} |exit code is (\\d, or )?${code}\\b`, "m").test(manual);
  expect(surface.exitCodes.filter((each) => !isListed(each))).toEqual([]);
});
