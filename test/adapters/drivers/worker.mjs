// A process that runs agents of one framework. It keeps nothing from one job to the next: each opens its own gate.
import { register } from "node:module";
import { createGate } from "holdpoint";
import { toolsFor } from "./cast.mjs";

const [driverName, variant] = process.argv.slice(2);
if (variant === "ai-6") register("./ai-6-hooks.mjs", import.meta.url);
const driver = await import(`./${driverName}.mjs`);
const aborts = new Map();
const warnings = [];
process.on("warning", ({ name, message }) => name === "HoldpointWarning" && warnings.push(message));

async function perform(id, given) {
  aborts.set(id, new AbortController());
  const job = { ...given, variant, seen: [], tools: toolsFor(given), signal: aborts.get(id).signal };
  if (job.native) return { ...(await driver.alone(job)), seen: job.seen };
  const gate = await createGate({ ...job.gate, tools: driver.gateTools?.(job) });
  try {
    const hold = { tools: { lookup: { effect: "read" } }, ...job.hold };
    return { ...(await driver.held(job, gate.run(job.run), hold)), seen: job.seen, warnings: warnings.splice(0) };
  } finally {
    await gate.close();
  }
}

process.on("message", async ({ id, job, abort }) => {
  if (abort) return aborts.get(id).abort();
  const answer = await perform(id, job).catch((error) => ({ error: `${error?.stack ?? error}` }));
  process.send({ id, answer });
});
process.on("disconnect", () => process.exit());
process.send({ ready: true });
