// npm run bench -- [ROW...] [--rounds N]. docs/performance.md has each row's method.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

/** Each is a file in rows/, whose default export is given the options. */
const ROWS = readdirSync(new URL("rows", import.meta.url)).map((file) => file.replace(/\.mjs$/, ""));
/** These take many minutes, so they run only when named. */
const LONG = ["history", "migration", "soak", "verify"];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  // With --here, this process measures the one row itself.
  options: { rounds: { type: "string" }, corpus: { type: "string" }, here: { type: "boolean" } },
});
const stray = positionals.find((row) => !ROWS.includes(row) && row !== "all");
if (stray) {
  console.error(`There is no row "${stray}". The rows: ${ROWS.join(", ")}, or all.`);
  process.exit(2);
}

if (values.here) {
  const { default: measure } = await import(`./rows/${positionals[0]}.mjs`);
  await measure({ ...values, rounds: values.rounds && Number(values.rounds) });
} else {
  const named = positionals.includes("all") ? ROWS : positionals;
  const flags = Object.entries(values).map(([name, value]) => `--${name}=${value}`);
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}`);
  for (const row of named.length > 0 ? named : ROWS.filter((each) => !LONG.includes(each))) {
    console.log(`\n${row}`);
    // In a process of its own, so that no row inherits another's heap or compiled code.
    const args = ["--expose-gc", fileURLToPath(import.meta.url), row, "--here", ...flags];
    if (spawnSync(process.execPath, args, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
  }
}
