// What one key's heavy use of a server costs everybody else.
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { DEFAULT_LIMITS } from "../../dist/core/limits.js";
import { readFootprint } from "../../dist/footprint/read-footprint.js";
import { createGate } from "../../dist/index.js";
import { findPostgres, startPostgres } from "../../scripts/throwaway-postgres.mjs";
import { CODING_POLICY } from "../coding-policy.mjs";
import { median, report, scratchFolder, shown } from "../measure.mjs";
import { nextSubmission } from "../refunds.mjs";
import { client, credentialsIn, monitorOf, startServer } from "../server.mjs";

/** Runs `measure` with a server, two keys' clients, and the server's own figures. */
async function withServer(store, { nodeFlags, policy }, measure) {
  const credentials = await credentialsIn(store);
  const server = await startServer(store, nodeFlags, policy);
  const [heavy, other] = [credentials.key, credentials.otherKey].map((key) => client(server.url, key));
  const figures = monitorOf({ ...server, ...credentials });
  await measure({ heavy, other, figures, url: server.url, key: credentials.key }).finally(server.stop);
}

/** How long each of a probe's repeats took, while the load lasted. */
async function timesDuring(load, probe) {
  const times = [];
  const over = load.then(() => true);
  do {
    const started = performance.now();
    await probe();
    times.push(performance.now() - started);
  } while (!(await Promise.race([over, setTimeout(20)])));
  return times;
}

function reportSlowest(what, times) {
  const figure = Math.max(...times);
  report(what, { baseline: `median ${shown(median(times), " ms")}`, figure, unit: " ms", atMost: 1000 });
}

async function shellLines(what, calls, { heavy, other, figures }) {
  const held = await other("/v1/rounds", { tool: { name: "lookup", effect: "read" }, args: {} });
  const { token } = await other(`/v1/calls/${held.calls[0].id}/claim`, { leaseMs: 600_000 });
  const renew = () => other(`/v1/rounds/${held.id}/renew`, { holder: token, leaseMs: 600_000 });
  const load = Promise.all(Array.from({ length: 8 }, () => heavy("/v1/rounds", { calls })));
  let megabytes = 0;
  const [health, renewals] = await Promise.all([
    timesDuring(load, () => other("/healthz")),
    timesDuring(load, renew),
    timesDuring(load, async () => {
      megabytes = Math.max(megabytes, (await figures()).megabytes);
    }),
  ]);
  report(what, { measured: shown(megabytes, " MB") });
  reportSlowest("  the slowest /healthz", health);
  reportSlowest("  the slowest renewal by another key", renewals);
}

async function pausedRounds({ heavy, figures, url, key }) {
  const state = "x".repeat(4_000_000);
  for (let round = 0; round < 100; round++) await heavy("/v1/rounds", { ...nextSubmission(round), state });
  let bytes = 0;
  const reply = await fetch(`${url}/v1/rounds`, { headers: { authorization: `Bearer ${key}` } });
  for await (const chunk of reply.body) bytes += chunk.length;
  const gate = await createGate({ name: "http", server: { url, key } });
  const listed = await gate.resumable().finally(() => gate.close());
  if (listed.length !== 100 || bytes < 100 * state.length) throw new Error("Some rounds were not listed.");
  report("listing 100 rounds of 4 MB, with a 512 MB heap", { measured: shown((await figures()).megabytes, " MB") });
}

async function callsInFlight({ heavy, other }) {
  const submit = () => other("/v1/rounds", nextSubmission("other"));
  const alone = await timesDuring(setTimeout(2000), submit);
  const until = performance.now() + 10_000;
  const keepSubmitting = async (_, worker) => {
    while (performance.now() < until) await heavy("/v1/rounds", nextSubmission(worker));
  };
  const beside = await timesDuring(Promise.all(Array.from({ length: 300 }, keepSubmitting)), submit);
  report("PostgreSQL: a submission beside another's 300", {
    baseline: `${shown(median(alone), " ms")} alone`,
    figure: median(beside),
    unit: " ms",
    atMost: 500,
  });
}

const LONG_LINE = Array.from({ length: 4000 }, (_, at) => `cat src/folder/file-${at}.ts`).join(" && ");
const LOOPS = "for a in {1..40}; do for b in {1..40}; do cat $a/$b; done; done";
const shell = (command) => ({ tool: "Bash", args: { command } });
const place = { cwd: "/app", home: "/home/ana", bindings: {}, limits: DEFAULT_LIMITS };
const footprint = await readFootprint({ ...shell(LONG_LINE), ...place });
const LOADS = {
  "8 rounds of 10 long shell lines, 10 MB": Array(10).fill(shell(LONG_LINE)),
  "the same, with footprints as the library sends": Array(10).fill({ ...shell(LONG_LINE), footprint }),
  "8 rounds of 32 short lines that loop": Array(32).fill(shell(LOOPS)),
};

export default async function tenants() {
  // Each server and folder adds one.
  process.setMaxListeners(30);
  const sqlite = () => join(scratchFolder(), "holdpoint.db");
  for (const [what, calls] of Object.entries(LOADS)) {
    await withServer(sqlite(), { policy: CODING_POLICY }, (site) => shellLines(what, calls, site));
  }
  if (findPostgres()) {
    const postgres = await startPostgres();
    await withServer(postgres.url, {}, callsInFlight).finally(postgres.remove);
  }
  await withServer(sqlite(), { nodeFlags: ["--max-old-space-size=512"] }, pausedRounds);
}
