// Hold, approve, run and settle on a PostgreSQL of its own, with its default settings, on the same machine.
import pg from "pg";
import { createGate } from "../../dist/index.js";
import { findPostgres, startPostgres } from "../../scripts/throwaway-postgres.mjs";
import { mediansOf, rateOf, report, shown } from "../measure.mjs";
import { cycleOverHttp, cycling, POLICY, refund } from "../refunds.mjs";
import { client, credentialsIn, startServer } from "../server.mjs";

/** Each request goes to the next server, as behind a load balancer. */
function across(servers, token) {
  const clients = servers.map(({ url }) => client(url, token));
  let sent = 0;
  return (path, body) => clients[sent++ % clients.length](path, body);
}

const TARGETS = { "in one process; one at a time": 0.2, "the same, 64 at once": 0.5 };

/** Each statement waits for its reply before the next is sent, so each is a round trip. */
async function statementsOf(step, times = 200) {
  const { query } = pg.Client.prototype;
  let sent = 0;
  pg.Client.prototype.query = function (...args) {
    sent++;
    return query.apply(this, args);
  };
  for (let done = 0; done < times; done++) await step(0);
  pg.Client.prototype.query = query;
  return sent / times;
}

async function measure(url, rounds) {
  const bare = new pg.Client(url);
  await bare.connect();
  await bare.query("CREATE TABLE bare (data text)");
  const fourCommits = async () => {
    for (let commit = 0; commit < 4; commit++) await bare.query("INSERT INTO bare VALUES ($1)", ["x".repeat(200)]);
  };
  // In a schema of its own, so that its listener does not approve the servers' requests, nor they hear of its.
  const gate = await createGate({ store: `${url}?schema=embedded`, policy: POLICY, tools: [refund] });
  const step = cycling(gate);
  const { key, person } = await credentialsIn(url);
  const servers = [await startServer(url), await startServer(url)];
  const through = (some) => {
    const [agent, approver] = [across(some, key), across(some, person)];
    return () => rateOf((worker) => cycleOverHttp(agent, approver, worker), { atOnce: 32, ms: 2000 });
  };
  const rates = await mediansOf(rounds, {
    bare: () => rateOf(fourCommits),
    "in one process; one at a time": () => rateOf(step),
    "the same, 64 at once": () => rateOf(step, { atOnce: 64, ms: 2000 }),
    "one server, 32 clients": through(servers.slice(0, 1)),
    "two servers, 32 clients": through(servers),
  });
  report("round trips for one approval", { figure: await statementsOf(step), unit: "", atMost: 12 });
  await Promise.all([bare.end(), gate.close(), ...servers.map((server) => server.stop())]);
  return rates;
}

export default async function postgres({ rounds = 5 }) {
  if (!findPostgres()) return console.log("  PostgreSQL is not installed.");
  const server = await startPostgres();
  const { bare, ...rates } = await measure(server.url, rounds).finally(server.remove);
  for (const [what, rate] of Object.entries(rates)) {
    const baseline = `${shown(bare)}/s, 4 bare commits`;
    report(what, { measured: shown(rate, "/s"), baseline, figure: rate / bare, atLeast: TARGETS[what] });
  }
}
