import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** The server's ReadyForQuery message, with the status "idle". */
const OUT_OF_TRANSACTION = "Z\0\0\0\x05I";

/** A TCP relay on loopback in front of the tests' database, which can break as a network does. */
export async function relayTo(store) {
  const target = new URL(store);
  const links = new Set();
  const relay = {
    /** Given what a client sends. It may answer "cut before" or "cut after" the server has acted on it. */
    inspect: () => undefined,
    refusing: false,
    cutOthers(spared) {
      for (const link of links) if (link !== spared) link.cut();
    },
    /** The connections that are open stay open, and carry nothing more. */
    silence() {
      for (const link of links) link.silent = true;
    },
  };
  const server = createServer({ noDelay: true }, (client) => {
    if (relay.refusing) return client.destroy();
    const database = connect({ port: Number(target.port || 5432), host: target.hostname, noDelay: true });
    const link = { cut: () => links.delete(link) && [client.destroy(), database.destroy()] };
    links.add(link);
    client.on("data", (data) => {
      link.fate ??= relay.inspect(data.toString("latin1"), link);
      if (link.fate === "cut before") link.cut();
      else if (!link.silent) database.write(data);
    });
    database.on("data", (data) => {
      // Statements that were sent with the commit are answered first.
      if (link.fate === "cut after") data.includes(OUT_OF_TRANSACTION) && link.cut();
      else if (!link.silent) client.write(data);
    });
    client.on("error", link.cut).on("close", link.cut);
    database.on("error", () => {}).on("close", () => link.silent || link.cut());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    relay.cutOthers();
    server.close();
  });
  const url = new URL(store);
  url.host = `127.0.0.1:${server.address().port}`;
  return Object.assign(relay, { url: url.href });
}
