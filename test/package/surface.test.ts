import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { describeSurface, readSurface, SNAPSHOT } from "../../scripts/surface/surface.mjs";

const surface = await readSurface();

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
