// Programs that tests need and npm does not supply.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The first of these folders, and then of those on PATH, that has the program. */
export function findProgram(name, folders = []) {
  return [...folders, ...(process.env.PATH ?? "").split(delimiter)].map((each) => join(each, name)).find(existsSync);
}

export function asRoot(...command) {
  // -n: sudo never stops a test run to ask for a password.
  const [program, ...rest] = process.getuid?.() === 0 ? command : ["sudo", "-n", ...command];
  return spawnSync(program, rest, { stdio: ["ignore", "ignore", "inherit"] }).status === 0;
}

function aptGet(...args) {
  return asRoot("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120", ...args);
}

/**
 * What `find` gives, after installing Debian's `packages` if need be and if that can be done unasked. Otherwise
 * says that `suites` are skipped and gives undefined; in CI, throws.
 */
export function provide({ find, packages, suites, otherwise = "", prepare = () => true }) {
  if (!find() && findProgram("apt-get") && prepare()) {
    console.error(`Installing ${packages.join(" and ")} for ${suites}.`);
    const install = () => aptGet("install", "-y", "--no-install-recommends", ...packages);
    if (!install() && aptGet("update")) install();
  }
  const found = find();
  if (found) return found;
  const mend = `Install ${packages.join(" and ")}${otherwise}.`;
  if (process.env.CI) throw new Error(`In CI, ${suites} must run. ${mend}`);
  console.error(`Skipping ${suites}. ${mend}`);
  return undefined;
}
