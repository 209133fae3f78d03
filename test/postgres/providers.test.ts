// What hosted databases do: TLS under an authority of their own, and sleeping while idle.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { TLSSocket } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { createGate } from "../../src/index.js";
import { impatient, scratchSchema } from "../support/postgres.js";
import { CLI, start } from "../support/processes.js";
import { scratchFolder } from "../support/scratch.js";
import { openOn } from "../support/stores.js";
import { failureOf, lookup, statuses } from "../support/world.js";
import { relayTo } from "./relay.js";

/** Ends TLS in front of the tests' database, as a provider's proxy does. */
async function behindTls(store) {
  const folder = scratchFolder();
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const flags = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost".split(" ");
  execFileSync("openssl", [...flags, "-keyout", key, "-out", cert], { stdio: "ignore" });
  const { hostname, port } = new URL(store);
  const server = createServer(async (plain) => {
    await once(plain, "data");
    plain.write("S");
    const client = new TLSSocket(plain, { isServer: true, key: readFileSync(key), cert: readFileSync(cert) });
    const database = connect(Number(port), hostname);
    for (const [from, to] of [
      [client, database],
      [database, client],
    ])
      from
        .on("error", () => {})
        .on("close", () => to.destroy())
        .pipe(to);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { url: store.replace(`${hostname}:${port}`, `localhost:${server.address().port}`), cert };
}

test("sslmode=require checks the certificate without a warning, and each remedy that an error names works", async () => {
  const plain = scratchSchema();
  const { url, cert } = await behindTls(plain);
  const refusal = async (store) => (await failureOf(createGate({ store }))).message;
  expect(await refusal(`${url}&sslmode=require`)).toMatch(/sslrootcert=FILE.*sslmode=no-verify/);
  expect(await refusal(`${plain}&sslmode=require`)).toContain("sslmode=disable");
  expect(await refusal(`${url}&sslrootcert=system`)).toContain("self-signed certificate");
  expect(await refusal(`${url}&sslrootcert=${cert}.gone`)).toContain("Correct the path in sslrootcert");
  await (await createGate({ store: `${url}&sslmode=no-verify` })).close();
  const env = { HOLDPOINT_STORE: `${url}&sslmode=require&sslrootcert=${cert}` };
  expect(await start(process.execPath, [CLI, "list"], { env }).ended).toMatchObject({ code: 0, stderr: "" });
});

test("a database that is slow to wake is tried again, but not for ever", async () => {
  const relay = await relayTo(scratchSchema());
  let unanswered = 2;
  relay.inspect = (_, link) => {
    link.silent ??= unanswered-- > 0;
  };
  impatient({ connectMs: 1000, retryMs: 0 });
  expect(statuses(await (await openOn(relay.url)).step([lookup]))).toEqual(["succeeded"]);

  unanswered = Infinity;
  impatient({ connectMs: 50, wakeMs: 100 });
  expect(await failureOf(createGate({ store: relay.url }))).toMatchObject({ code: "store_unavailable" });
});
