import { expect, test } from "vitest";
import { ROOT, start } from "../support/processes.js";

const SCRIPT = `
  import { provide } from "./scripts/system-packages.mjs";
  provide({ find: () => undefined, packages: ["postgresql"], suites: "the PostgreSQL suites" });`;

test.each([
  ["", 0, "Skipping the PostgreSQL suites. Install postgresql."],
  ["true", 1, "In CI, the PostgreSQL suites must run."],
])("with CI=%j, a program that cannot be installed ends in %i, and is named", async (CI, code, message) => {
  // Without a PATH there is no apt-get.
  const { ended } = start(process.execPath, ["--input-type=module", "-e", SCRIPT], {
    cwd: ROOT,
    env: { CI, PATH: "" },
  });
  expect(await ended).toMatchObject({ code, stderr: expect.stringContaining(message) });
});
