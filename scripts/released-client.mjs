// npm run test:released: runs the first release's own contract suite, with its own client, against today's server.
// With --record, it writes down that client's exchanges with that release's server, for `npm test` to replay.
// Both need the release's commit, so not a shallow clone.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { recordExchanges } from "./record-exchanges.mjs";

const RELEASE = "30839e7";
const release = mkdtempSync(join(tmpdir(), "holdpoint-release-"));
process.on("exit", () => rmSync(release, { recursive: true, force: true }));
const run = (tool, ...args) =>
  execFileSync(resolve("node_modules/.bin", tool), args, { cwd: release, stdio: "inherit" });

execFileSync("git", ["archive", "--output", join(release, "source.tar"), RELEASE]);
execFileSync("tar", ["-xf", "source.tar"], { cwd: release });
symlinkSync(resolve("node_modules"), join(release, "node_modules"));
run("tsc");

if (process.argv.includes("--record")) {
  const lines = (await recordExchanges(release)).map((exchange) => `${JSON.stringify(exchange)}\n`);
  writeFileSync("test/fixtures/released-client.jsonl", lines.join(""));
} else {
  // The suite starts every server through this one file.
  const today = JSON.stringify(resolve("test/support/server.ts"));
  writeFileSync(join(release, "test/support/server.ts"), `export * from ${today};\n`);
  try {
    run("vitest", "run", "--project", "http", ...process.argv.slice(2));
  } catch {
    process.exitCode = 1;
  }
}
