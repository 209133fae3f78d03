// What a script's name says of it, for when its lines cannot be read.

const anyOf = (words: string): string => `(${words.trim().split(/\s+/).join("|")})`;

const BUILDING = new RegExp(
  `^${anyOf(`tests? spec e2e unit integration cov coverage bench benchmarks? lint vet checks? typecheck types verify validate
    fmt format build compile assemble ci precommit tsc tsgo eslint oxlint prettier biome knip vitest jest pytest unittest mypy ruff clippy
    gofmt shellcheck codegen typegen`)}$`,
);
/** Conventional only as the whole name: `generate` makes code, but `generate-invoices` does not. */
const BUILDING_ALONE = /^(all|generate|fix|help|((go|mod)[:-])?tidy)$/;
/** A script with one of these in its name does more than build, whatever else the name says. */
const BEYOND_BUILDING = new RegExp(
  [
    // Anywhere in a word, as in `undeploy` and `publishing`.
    anyOf(
      "deploy publish releas upload promot rollout provision terraform migrat destroy teardown delete purge install",
    ),
    `^(db)?${anyOf(`ship push sync send notify tag bump apply infra seed drop reset restore rollback wipe nuke remove rm
      prune clean cleanup clobber kill prod production staging live remote db`)}(db|all)?$`,
  ].join("|"),
);

/** `test:ci`, `type-check` and `testDebugUnitTest` have several words. */
function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

export function suggestsMoreThanBuild(name: string): boolean {
  const words = wordsOf(name);
  // `build:prod` only builds for production.
  return words.some((word) => BEYOND_BUILDING.test(word) && !(words[0] === "build" && word.startsWith("prod")));
}

/** It starts or ends with a word such as `test`, `lint` or `build`. */
export function isConventional(name: string): boolean {
  // In a monorepo, mise names a task `//folder:name`.
  if (!/^(\/\/[\w/-]{0,80}:)?[\w:*-]{1,80}$/.test(name) || suggestsMoreThanBuild(name)) return false;
  const words = wordsOf(name.replace(/^\/\/.*?:/, ""));
  return BUILDING_ALONE.test(name) || BUILDING.test(words[0] ?? "") || BUILDING.test(words.at(-1) ?? "");
}
