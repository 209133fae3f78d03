// What the manual names must exist: pages, headings, files, error codes, commands and flags.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { inlineCode, PAGES, REFERENCE, readPage, samplesIn } from "../support/manual.js";
import { built, ROOT } from "../support/processes.js";

function anchorsOf(page) {
  const headings = [...readPage(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading);
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link between pages leads somewhere, and the README lists every page", () => {
  const pages = [...PAGES, ...REFERENCE];
  const broken = pages.flatMap((page) =>
    [...readPage(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
  expect(pages.slice(1).filter((page) => !readPage("README.md").includes(`(${page})`))).toEqual([]);
});

test("every file of the repository that a page names is there", () => {
  const named = inlineCode().filter(({ code }) =>
    /^(bench|deploy|examples|scripts|test|web|src\/\w+)\/[\w/.-]+$/.test(code),
  );
  expect(named).not.toEqual([]);
  // A policy's samples speak of a user's own src/.
  const missing = named.filter(({ place, code }) => place !== "docs/policy.md" && !existsSync(join(ROOT, code)));
  expect(missing).toEqual([]);
});

const files = readdirSync(join(ROOT, "dist/cli/commands")).filter((name) => name.endsWith(".js"));
const CLI = {
  commands: files.map((name) => built(`cli/commands/${name}`).command),
  options: [{ long: "--version" }],
  registeredArguments: [],
};

/** The first word of what follows `holdpoint` that the real CLI would not take. Capitals stand for any word. */
function strangerIn(line) {
  const [own] = line.replace(/'[^']*'|"[^"]*"/g, "TEXT").split(/ (?:--|#|\||>>?|&&)(?: |$)/);
  let command = CLI;
  let flagged = false;
  for (const word of own.split(/[\s[\]\\|]+/).filter(Boolean)) {
    const inner = command.commands.find((each) => each.name() === word);
    if (word.startsWith("--")) {
      flagged = true;
      if (word !== "--help" && !command.options.some(({ long }) => long === word)) return word;
    } else if (inner) command = inner;
    else if (!flagged && /^[a-z]/.test(word) && command.registeredArguments.length === 0) return word;
  }
  return undefined;
}

test("every holdpoint command line has a real command and real flags", () => {
  const fromJson = samplesIn("json").map(({ place, code }) => ({
    place,
    code: code
      .replace(/",\s+"/g, " ")
      .replaceAll('"', "")
      .replace(" args: [", " "),
  }));
  const lines = [...samplesIn("sh", "text"), ...fromJson, ...inlineCode()].flatMap(({ place, code }) =>
    [...code.matchAll(/(?<!-g |install )(?<=^|\s)holdpoint ([^\n]+)/g)].map(([, line]) => ({ place, line })),
  );
  expect(lines.length).toBeGreaterThan(50);
  expect(lines.filter(({ line }) => strangerIn(line))).toEqual([]);
});

test.each([
  ["aprove ID", "aprove"],
  ["policy verify", "verify"],
  ["deny ID [--why TEXT]", "--why"],
  ["exec --wait 5m -- git push --force", undefined],
])("in holdpoint %s, the word that is not taken is %s", (line, word) => {
  expect(strangerIn(line)).toBe(word);
});
