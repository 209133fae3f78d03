// What a script's name says of it, for when its lines cannot be read.

const BUILDING =
  /^(tests?|spec|e2e|unit|integration|cov|coverage|bench|lint|vet|checks?|typecheck|types|tsc|verify|validate|fmt|format|build|compile|assemble|ci)$/;
/** A script with one of these in its name does more than build, whatever else the name says. */
const GRAVE = new Set(
  `deploy publish release ship push upload sync promote rollout send notify tag bump apply provision terraform infra
  migrate migration seed drop reset restore wipe purge nuke destroy teardown delete remove clean kill install
  prod production staging live remote db`.split(/\s+/),
);

/** `test:ci`, `type-check` and `testDebugUnitTest` have several words. */
function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

export function soundsGrave(name: string): boolean {
  const words = wordsOf(name);
  // `build:prod` only builds for production.
  return words.some((word) => GRAVE.has(word) && !(words[0] === "build" && word.startsWith("prod")));
}

/** It starts or ends with a word such as `test`, `lint` or `build`. */
export function isConventional(name: string): boolean {
  if (!/^[\w:*-]{1,80}$/.test(name) || soundsGrave(name)) return false;
  const words = wordsOf(name);
  return name === "all" || BUILDING.test(words[0] ?? "") || BUILDING.test(words.at(-1) ?? "");
}
