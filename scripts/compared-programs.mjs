// The real programs that footprints are compared with.
import { findProgram, provide } from "./system-packages.mjs";

const PACKAGES = { rg: "ripgrep", find: "findutils", cp: "coreutils" };

/** The program's path, or undefined if it is missing and cannot be installed. */
export function provideComparedProgram(name) {
  const suites = `the comparisons with ${name}`;
  return provide({ find: () => findProgram(name), packages: [PACKAGES[name] ?? name], suites });
}
