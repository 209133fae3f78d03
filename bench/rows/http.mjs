// Hold, approve, run and settle through a server, against as many requests to one that does nothing.
import { fileURLToPath } from "node:url";
import { mediansOf, rateOf, report, shown, WARM_UP_MS } from "../measure.mjs";
import { cycleOverHttp, nextSubmission } from "../refunds.mjs";
import { client, fetchClient, rawClient, serverOnSqlite, startNode } from "../server.mjs";

const CLIENTS = { atOnce: 32, ms: 2000 };

async function fourEchoes(echo, worker) {
  await echo("/echo", nextSubmission(worker));
  await echo("/echo", { fingerprint: "0".repeat(64) });
  await echo("/echo", {});
  await echo("/echo", { token: "0".repeat(20), output: { refunded: "A1" } });
}

export default async function http({ rounds = 9 }) {
  const server = await serverOnSqlite();
  const bare = await startNode([fileURLToPath(new URL("../echo-server.mjs", import.meta.url))]);
  for (const [name, over] of Object.entries({ "node:http": rawClient, fetch: fetchClient })) {
    const [agent, person] = [server.key, server.person].map((token) => client(server.url, token, over));
    const echo = client(bare.url, server.key, over);
    await rateOf((worker) => cycleOverHttp(agent, person, worker), { ...CLIENTS, ms: WARM_UP_MS });
    const rates = await mediansOf(rounds, {
      echo: () => rateOf((worker) => fourEchoes(echo, worker), CLIENTS),
      ours: () => rateOf((worker) => cycleOverHttp(agent, person, worker), CLIENTS),
    });
    report(`a whole approval, 32 clients on ${name}`, {
      measured: shown(rates.ours, "/s"),
      baseline: `${shown(rates.echo)}/s, 4 Hono echoes`,
      figure: rates.ours / rates.echo,
      atLeast: over === rawClient ? 0.25 : 0.4,
    });
  }
  await Promise.all([server.stop(), bare.stop()]);
}
