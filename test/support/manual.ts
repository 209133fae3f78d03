import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./processes.js";

const pagesIn = (folder) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `${folder}/${name}`);

/** The pages that are written by hand. */
export const PAGES = ["README.md", "CONTRIBUTING.md", ...pagesIn("docs")];
export const REFERENCE = pagesIn("docs/reference");

const FENCED = /^```(\w*)\n(.*?)^```/gms;

export const readPage = (page) => readFileSync(join(ROOT, page), "utf8");

/** The fenced samples in these languages, or in all. `place` is the page and line. */
export function samplesIn(...languages) {
  return PAGES.flatMap((page) =>
    [...readPage(page).matchAll(FENCED)].map(({ 1: language, 2: code, index, input }) => ({
      place: `${page}:${input.slice(0, index).split("\n").length}`,
      language,
      code,
    })),
  ).filter(({ language }) => languages.length === 0 || languages.includes(language));
}

/** What stands between backticks in the running text and the tables. */
export function inlineCode() {
  return PAGES.flatMap((place) =>
    [
      ...readPage(place)
        .replace(FENCED, "")
        .matchAll(/`([^`\n]+)`/g),
    ].map(([, code]) => ({ place, code })),
  );
}
