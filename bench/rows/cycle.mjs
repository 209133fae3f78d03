// Hold, approve, run and settle on SQLite, against the four commits that it cannot do without.
import { join } from "node:path";
import { createGate } from "../../dist/index.js";
import { loadDriver } from "../../dist/store/sqlite/driver.js";
import { mediansOf, rateOf, report, scratchFolder, shown, WARM_UP_MS } from "../measure.mjs";
import { cycling, POLICY, refund } from "../refunds.mjs";

async function bareCommits(file) {
  const database = new (await loadDriver()).DatabaseSync(file);
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows (data TEXT)");
  const insert = database.prepare("INSERT INTO rows VALUES (?)");
  // The Node 20 driver crashes if a database is collected before its statements.
  process.on("exit", () => database.close());
  return () => {
    for (let commit = 0; commit < 4; commit++) insert.run("x".repeat(200));
  };
}

export default async function cycle({ rounds = 11 }) {
  const folder = scratchFolder();
  const bare = await bareCommits(join(folder, "bare.db"));
  const gate = await createGate({ store: join(folder, "holdpoint.db"), policy: POLICY, tools: [refund] });
  const step = cycling(gate);
  await rateOf(step, { atOnce: 64, ms: WARM_UP_MS });
  const rates = await mediansOf(rounds, {
    bare: () => rateOf(bare),
    serial: () => rateOf(step),
    together: () => rateOf(step, { atOnce: 64 }),
  });
  await gate.close();

  const baseline = `${shown(rates.bare)}/s, 4 bare commits`;
  const against = (rate) => ({ measured: shown(rate, "/s"), baseline, figure: rate / rates.bare });
  report("hold, approve, run, settle; one at a time", { ...against(rates.serial), atLeast: 0.4 });
  report("the same, 64 at once", { ...against(rates.together), atLeast: 1.3 });
}
