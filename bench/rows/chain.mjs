// What the audit trail's chain costs an approval, against a copy of the build that has the chain cut out.
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { findPostgres, startPostgres } from "../../scripts/throwaway-postgres.mjs";
import { median, rateOf, report, scratchFolder, shown, WARM_UP_MS } from "../measure.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const TURN_MS = 500;

/** No salt, hash or link is made or stored, and nothing seals. SQLite still reads the number of its last event. */
const CUTS = [
  ["chain.js", "function newSalt() {", "return null;"],
  ["chain.js", /function eventDigest\(.*\) \{/, "return null;"],
  ["chain.js", /function sealAfter\(.*\) \{/, "return { seq, link: null, follows: null };"],
  ["postgres/sealer.js", "schedule() {", "return;"],
];

/** On PostgreSQL a seal comes a second after a write, in the other side's turn. So it is made to come far sooner. */
const SEAL_SOON = [["postgres/sealer.js", "const SEAL_AFTER_MS =", `${TURN_MS / 5} ||`]];

/** Both sides are copies, so that neither shares compiled code with the other. */
async function copyOfBuild(edits) {
  const folder = scratchFolder();
  for (const name of ["dist", "bench", "package.json"])
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  for (const [name, start, inserted] of edits) {
    const file = join(folder, "dist/store", name);
    const text = readFileSync(file, "utf8");
    const cut = text.replace(start, `$& ${inserted}`);
    if (cut === text) throw new Error(`${name} no longer has ${start}`);
    writeFileSync(file, cut);
  }
  const load = (file) => import(pathToFileURL(join(folder, file)));
  return { ...(await load("dist/index.js")), ...(await load("bench/refunds.mjs")) };
}

async function measure(database, builds, storeNamed, rounds) {
  const sides = [];
  for (const [index, { createGate, cycling, POLICY, refund }] of builds.entries()) {
    const gate = await createGate({ store: storeNamed(`side${index}`), policy: POLICY, tools: [refund] });
    sides.push({ gate, step: cycling(gate) });
    await rateOf(sides[index].step, { atOnce: 64, ms: WARM_UP_MS / 2 });
  }
  for (const atOnce of [1, 64]) {
    const [chained, plain] = [[], []];
    for (let turn = 0; turn < rounds; turn++) {
      chained.push(await rateOf(sides[0].step, { atOnce, ms: TURN_MS }));
      plain.push(await rateOf(sides[1].step, { atOnce, ms: TURN_MS }));
    }
    report(`${database}, ${atOnce} at once: time for an approval`, {
      measured: shown(median(chained), "/s"),
      baseline: `${shown(median(plain))}/s with no chain`,
      figure: median(plain.map((rate, turn) => rate / chained[turn])),
      atMost: 1.1,
    });
  }
  for (const { gate } of sides) await gate.close();
}

export default async function chain({ rounds = 15 }) {
  const [builds, folder] = [[await copyOfBuild(SEAL_SOON), await copyOfBuild(CUTS)], scratchFolder()];
  await measure("SQLite", builds, (name) => join(folder, `${name}.db`), rounds);
  if (!findPostgres()) return console.log("  PostgreSQL is not installed.");
  const server = await startPostgres();
  await measure("PostgreSQL", builds, (name) => `${server.url}?schema=${name}`, rounds).finally(server.remove);
}
