// How a round's cost grows with its calls, and what one allowed call leaves in the store.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createGate } from "../../dist/index.js";
import { mediansOf, report, scratchFolder, shown } from "../measure.mjs";
import { nextCall, refund, requireRan } from "../refunds.mjs";

const [ARGUMENT_BYTES, RESULT_BYTES, ALLOWED_CALLS] = [500_000, 900_000, 4000];

let made = 0;
/** Each is different, so that none is stored or parsed once for all. */
const text = (bytes) => `${++made} `.padEnd(bytes, "x");
const copy = { name: "copy", run: ({ resultBytes }) => text(resultBytes) };

const open = (store) => createGate({ store, policy: { mode: "open" }, tools: [copy, refund] });

/** Processor time, in milliseconds. */
async function timeRound(gate, count, { argumentBytes = 0, resultBytes = 0 }) {
  const calls = Array.from({ length: count }, () => ({
    tool: "copy",
    args: { text: text(argumentBytes), resultBytes },
  }));
  const started = process.cpuUsage();
  const { results } = await gate.run().execute(calls);
  const { user, system } = process.cpuUsage(started);
  if (results.some(({ status }) => status !== "succeeded")) throw new Error("A call did not run.");
  return (user + system) / 1000;
}

/** Also run alone, in a process that has done nothing else. */
export async function peakMegabytes() {
  const gate = await open(join(scratchFolder(), "holdpoint.db"));
  await timeRound(gate, 32, { resultBytes: RESULT_BYTES });
  await gate.close();
  return process.resourceUsage().maxRSS / 1024;
}

async function bytesOfAllowedCall(messages) {
  const store = join(scratchFolder(), "holdpoint.db");
  await (await open(store)).close();
  const [empty, gate] = [statSync(store).size, await open(store)];
  const converse = async (_, thread) => {
    const run = gate.run({ owner: "ana", thread: `ticket-${thread}` });
    for (let turn = 0; turn < ALLOWED_CALLS / 40; turn++) {
      const call = nextCall();
      requireRan(await run.execute([call], { key: call.id, messages }));
    }
  };
  await Promise.all(Array.from({ length: 40 }, converse));
  await gate.close();
  return (statSync(store).size - empty) / ALLOWED_CALLS;
}

export default async function rounds({ rounds = 5 }) {
  const gate = await open(join(scratchFolder(), "holdpoint.db"));
  for (const [what, sizes] of [
    ["30 calls of 500 kB", { argumentBytes: ARGUMENT_BYTES }],
    ["30 results of 900 kB", { resultBytes: RESULT_BYTES }],
  ]) {
    const ms = await mediansOf(rounds, {
      few: () => timeRound(gate, 3, sizes),
      many: () => timeRound(gate, 30, sizes),
    });
    const times = { measured: shown(ms.many, " ms"), baseline: `${shown(ms.few, " ms")}, 3 of them` };
    report(`processor time, ${what}`, { ...times, figure: ms.many / ms.few, atMost: 12 });
  }
  await gate.close();

  const alone = `console.log(await (await import(${JSON.stringify(fileURLToPath(import.meta.url))})).peakMegabytes())`;
  const peak = Number(execFileSync(process.execPath, ["--input-type=module", "-e", alone], { env: { NO_COLOR: "1" } }));
  report("peak memory, 32 results of 900 kB", { figure: peak, unit: " MB", atMost: 250 });

  report("stored for an allowed call", { figure: (await bytesOfAllowedCall()) / 1000, unit: " kB", atMost: 2 });
  const chat = Array.from({ length: 32 }, () => ({ role: "user", content: text(2000) }));
  report("the same, each with the same 64 kB of chat", {
    figure: (await bytesOfAllowedCall(chat)) / 1000,
    unit: " kB",
  });
}
