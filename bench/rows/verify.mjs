// `holdpoint audit verify` on a trail of a million events, against one of a tenth the length.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createGate } from "../../dist/index.js";
import { eventDigest, newSalt, sealAfter } from "../../dist/store/chain.js";
import { sealTrail } from "../../dist/store/trail.js";
import { openStore } from "../../dist/wiring/open-store.js";
import { findPostgres, startPostgres } from "../../scripts/throwaway-postgres.mjs";
import { report, scratchFolder, shown } from "../measure.mjs";
import { cycling, POLICY, refund } from "../refunds.mjs";

const CLI = fileURLToPath(new URL("../../dist/cli/main.cjs", import.meta.url));
const COLUMNS = ["seq", "at", "owner", "thread", "gate", "round_id", "data", "salt", "link"];
const ROWS_A_STATEMENT = 500;

/** Repeats the events of the store's first approval, each with a salt and a link of its own. */
async function lengthen(location, events) {
  const store = await openStore(location);
  const { rows: real } = await store.select("SELECT * FROM events ORDER BY seq LIMIT 100");
  let head = await sealTrail(store);
  while (head.seq < events) {
    const rows = Array.from({ length: Math.min(ROWS_A_STATEMENT, events - head.seq) }, () => {
      const row = { ...real[head.seq % real.length], salt: newSalt() };
      head = sealAfter(head, head.seq + 1, eventDigest(row.salt, row));
      return COLUMNS.map((column) => head[column] ?? row[column]);
    });
    const values = rows.map(() => `(${COLUMNS.map(() => "?")})`);
    await store.write((tx) => tx.run(`INSERT INTO events (${COLUMNS}) VALUES ${values}`, ...rows.flat()));
  }
  await store.close();
}

function timeVerify(location, events, folder) {
  const probe = join(folder, "probe.cjs");
  writeFileSync(probe, "process.on('exit', () => console.log('\\0' + JSON.stringify(process.resourceUsage())))");
  const started = performance.now();
  const printed = execFileSync(process.execPath, ["-r", probe, CLI, "audit", "verify", "--json", "--store", location]);
  const [found, used] = String(printed).split("\0").map(JSON.parse);
  if (found.events !== events) throw new Error(`It verified ${found.events} events of ${events}.`);
  const processor = (used.userCPUTime + used.systemCPUTime) / 1e6;
  return { seconds: (performance.now() - started) / 1000, processor, megabytes: used.maxRSS / 1024 };
}

async function measure(database, location, folder) {
  const gate = await createGate({ store: location, policy: POLICY, tools: [refund] });
  await cycling(gate)(0);
  await gate.close();
  const runs = [];
  for (const events of [100_000, 1_000_000]) {
    await lengthen(location, events);
    runs.push(timeVerify(location, events, folder));
  }
  const compared = (name, unit) => {
    const [short, long] = runs.map((run) => run[name]);
    return { measured: shown(long, unit), baseline: `${shown(short, unit)} for 100,000`, figure: long / short };
  };
  report(`${database}, a million events`, compared("seconds", " s"));
  report("its processor time", { ...compared("processor", " s"), atMost: 12 });
  report("its peak memory", { ...compared("megabytes", " MB"), atMost: 1.5 });
}

export default async function verify() {
  const folder = scratchFolder();
  await measure("SQLite", join(folder, "holdpoint.db"), folder);
  if (!findPostgres()) return console.log("  PostgreSQL is not installed.");
  const server = await startPostgres();
  await measure("PostgreSQL", server.url, folder).finally(server.remove);
}
