// A module loader that takes the claim's guard out of the built code as it loads, to show that the run can fail.
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

const CUTS = {
  "/ledger/machine/claim.js": [
    "claimableCalls(round).includes(call)",
    '["ready", "running"].includes(call.phase.status)',
  ],
  // The table of states is a second guard, which would turn the double claim into an error.
  "/core/states.js": ['running: ["succeeded"', 'running: ["running", "succeeded"'],
};

export async function load(url, context, nextLoad) {
  const loaded = await nextLoad(url, context);
  const [guard, replacement] = Object.entries(CUTS).find(([file]) => url.endsWith(file))?.[1] ?? [];
  if (!guard) return loaded;
  if (!String(loaded.source).includes(guard)) throw new Error(`${url} no longer has: ${guard}`);
  return { ...loaded, source: String(loaded.source).replace(guard, replacement) };
}

if (isMainThread) register(import.meta.url);
