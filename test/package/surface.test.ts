import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { referencePages } from "../../scripts/reference/pages.mjs";
import { describeSurface, readSurface, SNAPSHOT } from "../../scripts/surface/surface.mjs";
import { readPage } from "../support/manual.js";

const surface = await readSurface();

test("the public surface is as recorded. To change it on purpose: npm run surface", () => {
  expect(describeSurface(surface)).toBe(readFileSync(SNAPSHOT, "utf8").replaceAll("\r\n", "\n"));
});

test("the reference says what the source does. To write it again: npm run reference", async () => {
  for (const [path, text] of Object.entries(await referencePages()))
    expect(readPage(path).replaceAll("\r\n", "\n"), path).toBe(text);
});

test("the reference gives borrowed fields their own types, and says what only some forms take", () => {
  const [policy, http] = ["policy", "http"].map((name) => readPage(`docs/reference/${name}.md`));
  expect(policy.split("### budget")[1]).toContain("| `quorum` | integer |");
  expect(policy).toMatch(/### plainRule\s+.* without `expiresIn`/);
  expect(http).toContain("| `password` | string | in some forms |");
  expect(http).toMatch(/`parts\[\]\.kind` \| `command` or .*`fetch`/);
});

test.each(surface.entries.filter(({ exports }) => exports.length > 0))(
  "$name exports at run time just the values that it declares",
  async ({ file, exports }) => {
    const declared = exports.filter(({ isValue }) => isValue).map(({ name }) => name);
    expect(Object.keys(await import(file.replace(/\.d\.ts$/, ".js"))).sort()).toEqual(declared.sort());
  },
);
