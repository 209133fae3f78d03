// Programs that single tests run, with the Debian package of each. A test whose program is missing skips itself.
import { findProgram, provide } from "./system-packages.mjs";

const PACKAGES = {
  curl: "curl",
  jq: "jq",
  pgbouncer: "pgbouncer",
  python3: "python3",
  rg: "ripgrep",
  tree: "tree",
  ugrep: "ugrep",
  zsh: "zsh",
};

/** Called before any test starts, so that no test's time limit has to cover a download. */
export function provideTestPrograms() {
  for (const [name, debian] of Object.entries(PACKAGES))
    provide({ find: () => findProgram(name, ["/usr/sbin"]), packages: [debian], suites: `the tests that run ${name}` });
}
