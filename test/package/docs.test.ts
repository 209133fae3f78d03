import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, start } from "../support/processes.js";
import { scratchFolder } from "../support/scratch.js";

const pages = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(join(ROOT, page), "utf8");

// A sample that says what it prints is a whole program.
const samples = pages.flatMap((page) =>
  [...read(page).matchAll(/```js\n(.*?)```/gs)]
    .filter(([, code]) => code.includes("// prints: "))
    .map(([, code], index) => [page, index + 1, code]),
);

test.each(samples)("%s: sample %i prints what it says", async (_, __, code) => {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/holdpoint"));
  symlinkSync(join(ROOT, "node_modules/zod"), join(cwd, "node_modules/zod"));
  writeFileSync(join(cwd, "sample.mjs"), code);
  const stdout = [...code.matchAll(/\/\/ prints: (.*\n)/g)].map(([, line]) => line).join("");
  const ended = await start(process.execPath, ["sample.mjs"], { cwd, env: { HOLDPOINT_HOME: join(cwd, "home") } })
    .ended;
  expect(ended).toMatchObject({ code: 0, stdout, stderr: "" });
});

function anchorsOf(page) {
  const headings = [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading);
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link between pages leads somewhere, and the README lists every page", () => {
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
  expect(pages.slice(1).filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

test("every error code is documented", () => {
  const [, union] = /type ErrorCode =(.*?);/s.exec(read("src/core/errors.ts"));
  const codes = [...union.matchAll(/"(\w+)"/g)].map(([, code]) => code);
  expect(codes).toContain("round_conflict");
  expect(codes.filter((code) => !read("docs/errors-and-limits.md").includes(`\`${code}\``))).toEqual([]);
});
