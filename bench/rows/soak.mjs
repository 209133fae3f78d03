// Ten minutes of work through the library and a server, while a reader of the event stream has stopped reading.
import { once } from "node:events";
import { get } from "node:http";
import { createGate } from "../../dist/index.js";
import { median, rateOf, report, shown } from "../measure.mjs";
import { nextCall, refund, requireRan } from "../refunds.mjs";
import { monitorOf, serverOnSqlite } from "../server.mjs";

const SAMPLES_A_MINUTE = 6;

export default async function soak({ rounds: minutes = 10 }) {
  const server = await serverOnSqlite();
  const { url, key, person } = server;
  const figures = monitorOf(server);
  const stalled = get(`${url}/v1/events/stream`, { headers: { authorization: `Bearer ${person}` } });
  const [stream] = await once(stalled, "response");
  if (stream.statusCode !== 200) throw new Error(`The stream answered ${stream.statusCode}.`);

  const agent = await createGate({ server: { url, key }, tools: [refund] });
  const approver = await createGate({ server: { url, key: person } });
  agent.on("request.waiting", ({ request }) => approver.inbox.approve(request, { by: "ana" }));
  let calls = 0;
  const step = async () => requireRan(await agent.run({ thread: `ticket-${calls++}` }).execute([nextCall()]));

  const samples = [];
  while (samples.length < minutes * SAMPLES_A_MINUTE) {
    await rateOf(step, { atOnce: 16, ms: 60_000 / SAMPLES_A_MINUTE });
    globalThis.gc();
    samples.push({ server: (await figures()).megabytes, agent: process.memoryUsage().heapUsed / 1e6 });
  }
  if (stream.destroyed) throw new Error("The stalled stream was closed, so it showed nothing.");
  stalled.destroy();
  await Promise.all([agent.close(), approver.close()]);
  await server.stop();

  const inMinute = (minute, whose) =>
    median(samples.slice((minute - 1) * SAMPLES_A_MINUTE, minute * SAMPLES_A_MINUTE).map((sample) => sample[whose]));
  for (const [whose, what] of Object.entries({ server: "the server's memory", agent: "the agent's heap" })) {
    const [early, late] = [inMinute(Math.min(2, minutes), whose), inMinute(minutes, whose)];
    const baseline = `${shown(early, " MB")} in minute 2`;
    report(`${what}, in minute ${minutes}`, {
      measured: shown(late, " MB"),
      baseline,
      figure: late / early,
      atMost: 1.1,
    });
  }
  report("calls held, approved and run", { measured: shown(calls) });
}
