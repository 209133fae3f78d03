// npm run chaos -- [--database sqlite|postgres] [--rounds 10000] [--every 60] [--seed 1] [--without-guard] [--json]
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { providePostgres } from "../../../scripts/throwaway-postgres.mjs";
import { runChaos } from "./run.mjs";

const { values: flags } = parseArgs({
  options: {
    database: { type: "string", multiple: true, default: ["sqlite", "postgres"] },
    rounds: { type: "string", default: "10000" },
    every: { type: "string", default: "60" },
    seed: { type: "string", default: "1" },
    "without-guard": { type: "boolean" },
    json: { type: "boolean" },
  },
});
const [rounds, every] = [flags.rounds, flags.every].map(Number);
if (
  ![rounds, every].every((count) => Number.isInteger(count) && count > 0) ||
  flags.database.some((name) => !["sqlite", "postgres"].includes(name))
) {
  console.error("--rounds and --every take a whole number above 0, and --database takes sqlite or postgres.");
  process.exit(2);
}

for (const database of flags.database) {
  if (database === "postgres" && !providePostgres("the run on PostgreSQL")) continue;
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "holdpoint-chaos-")));
  const started = performance.now();
  const seconds = () => Math.round((performance.now() - started) / 1000);
  const onProgress = (finished) =>
    finished % 500 === 0 && console.error(`${database}: ${finished} rounds, ${seconds()} s`);
  const withoutGuard = flags["without-guard"];
  const { faults, counts } = await runChaos({
    database,
    seed: flags.seed,
    rounds,
    every,
    folder,
    withoutGuard,
    onProgress,
  });

  const found = Object.fromEntries(Object.entries(faults).map(([name, list]) => [name, list.length]));
  if (flags.json) console.log(JSON.stringify({ database, counts, faults: found }));
  else {
    const lines = (figures) => Object.entries(figures).map(([name, count]) => `${String(count).padStart(8)} ${name}`);
    console.log(
      [`${database}, seed ${flags.seed}, ${seconds()} s`, ...lines(counts), "", ...lines(found), ""].join("\n"),
    );
  }
  const failed = Object.entries(faults).filter(([, list]) => list.length > 0);
  for (const [name, list] of failed) console.error(`FAILED: ${name}, such as ${JSON.stringify(list.slice(0, 5))}`);
  if (failed.length > 0) process.exitCode = 1;
  if (failed.length > 0 && !withoutGuard) console.error(`The journals are in ${folder}`);
  else rmSync(folder, { recursive: true, force: true });
}
