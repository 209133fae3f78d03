import { onTestFinished } from "vitest";
import { suggest } from "../../src/learning/suggest.js";
import { parsePolicy } from "../../src/policy/parse-policy.js";
import { openStore } from "../../src/wiring/open-store.js";
import { messages } from "../reviewer/stand-in.js";
import { newWorld } from "../support/world.js";

export const EVERYBODY = { kind: "program" };
export const bash = (command) => ({ tool: "Bash", args: { command } });
export const write = (file_path) => ({ tool: "Write", args: { file_path, content: "" } });
export const refundOf = (amount) => ({ tool: "refund", args: { order: "A1", amount } });
export const thrice = (call) => [call, call, call];
export const policyOf = (document) => parsePolicy({ text: JSON.stringify(document) });

/** Has each call asked about in a round of its own, and answered by a person. */
export function answering(run, inbox) {
  return async (method, calls, more) => {
    for (const call of calls) {
      const { request } = await run.execute([call].flat(), { waitMs: 0, messages });
      await inbox[method](request.id, { by: "ana", ...more });
    }
  };
}

export async function newHistory(options) {
  const world = await newWorld();
  const { run } = await world.open(options);
  const store = await openStore(world.backend.store);
  onTestFinished(() => store.close());
  const suggested = async (policy = {}, query = {}) =>
    suggest(store, await policyOf(policy), { viewer: EVERYBODY, ...query });
  return {
    world,
    run,
    store,
    suggested,
    answer: answering(run, world.inbox),
    rules: async (...args) => (await suggested(...args)).suggestions.map(({ rule }) => rule),
  };
}
