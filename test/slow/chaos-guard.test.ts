import { expect, test } from "vitest";
import { ROOT, start } from "../support/processes.js";

test("the chaos run fails, with effects that happened twice, when the claim's guard is taken out", async () => {
  const flags = ["--database", "sqlite", "--rounds", "30", "--without-guard", "--json"];
  const { code, stdout } = await start(process.execPath, [`${ROOT}test/proof/chaos/main.mjs`, ...flags]).ended;
  expect(code).toBe(1);
  expect(JSON.parse(stdout).faults["effects twice"]).toBeGreaterThan(0);
});
