// Hold, approve, run and settle through a server, against as many requests to one that does nothing.
import { fileURLToPath } from "node:url";
import { mediansOf, rateOf, report, shown } from "../measure.mjs";
import { cycleOverHttp, nextSubmission } from "../refunds.mjs";
import { client, serverOnSqlite, startNode } from "../server.mjs";

const CLIENTS = { atOnce: 32, ms: 2000 };

export default async function http({ rounds = 7 }) {
  const server = await serverOnSqlite();
  const bare = await startNode([fileURLToPath(new URL("../echo-server.mjs", import.meta.url))]);
  const [agent, person] = [client(server.url, server.key), client(server.url, server.person)];
  const echo = client(bare.url, server.key);
  const fourEchoes = async (worker) => {
    await echo("/echo", nextSubmission(worker));
    await echo("/echo", { fingerprint: "0".repeat(64) });
    await echo("/echo", {});
    await echo("/echo", { token: "0".repeat(20), output: { refunded: "A1" } });
  };
  const rates = await mediansOf(rounds, {
    echo: () => rateOf(fourEchoes, CLIENTS),
    ours: () => rateOf((worker) => cycleOverHttp(agent, person, worker), CLIENTS),
  });
  await Promise.all([server.stop(), bare.stop()]);

  report("hold, approve, run, settle; 32 clients", {
    measured: shown(rates.ours, "/s"),
    baseline: `${shown(rates.echo)}/s, 4 Hono echoes`,
    figure: rates.ours / rates.echo,
    atLeast: 0.4,
  });
}
