// An agent that makes one call after another, and says when each is held and when its tool starts.
import { fileURLToPath } from "node:url";
import { createGate } from "../dist/index.js";
import { nextCall, POLICY, refund, requireRan } from "./refunds.mjs";

/** In milliseconds, on a clock that all processes share. */
export const now = () => Number(process.hrtime.bigint()) / 1e6;

export async function runAgent(place, calls, tell) {
  const run = (args) => {
    tell({ startedAt: now() });
    return refund.run(args);
  };
  const gate = await createGate({ ...place, policy: POLICY, tools: [{ ...refund, run }] });
  tell({ inbox: place.store && !process.send ? gate.inbox : undefined });
  const thread = gate.run({ owner: "ana", thread: "ticket" });
  for (let made = 0; made < calls; made++) {
    const { id, request } = await thread.execute([nextCall()], { waitMs: 0 });
    tell({ request: request.id });
    requireRan(await gate.resume(id));
  }
  await gate.close();
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await runAgent(...JSON.parse(process.argv[2]), (message) => process.send(message));
  process.disconnect();
}
