import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { destinationHealth } from "../../src/delivery/health.js";
import { scratchFolder } from "../support/scratch.js";
import { startServer } from "../support/server.js";

export const newSecret = () => `whsec_${randomBytes(32).toString("base64")}`;
export const REFUND = { id: "c1", tool: "refund", args: { order: "A1", amount: 500 } };

/** A real endpoint on loopback. `answer` gives a status or `[status, headers]`, and may take its time. */
export async function startReceiver(answer = (_post, _response) => 204) {
  const secret = newSecret();
  const posts = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const { headers, url: path } = request;
    const post = { ...JSON.parse(body), body, headers, path, id: headers["webhook-id"], at: Date.now() };
    posts.push(post);
    const [status, more] = [await receiver.answer(post, response)].flat();
    post.status = status;
    if (status) response.writeHead(status, more).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const url = `http://127.0.0.1:${server.address().port}`;
  const receiver = {
    url,
    secret,
    posts,
    answer,
    webhook: (name = "app", more = {}) => ({ name, url: `${url}/hook?key=in-the-url`, secret, ...more }),
    verified: (post, key = secret) => new Webhook(key).verify(post.body, post.headers),
    types: () => posts.map(({ type }) => type),
    async got(count) {
      await expect.poll(() => posts.length).toBeGreaterThanOrEqual(count);
      return posts;
    },
  };
  return receiver;
}

export const never = () => new Promise(() => {});

/** A server in this process, which stops when the test ends. */
export async function serving(store, notify, options = {}) {
  const server = await startServer({ store, notify, ...options });
  onTestFinished(server.stop);
  const health = async (name = "webhook:app") =>
    (await destinationHealth(server.store)).find((each) => each.name === name);
  return {
    ...server,
    health,
    drained: (name) => expect.poll(async () => (await health(name)).waiting).toBe(0),
    rows: (sql) => server.store.read((tx) => tx.all(sql)),
  };
}

/** The built `holdpoint serve`, with a settings file that names the receiver. */
export async function serveWith(cli, receiver, settings = {}) {
  const file = join(scratchFolder(), "server.yaml");
  const webhooks = [receiver.webhook("app", { secret: { env: "APP_SECRET" } })];
  writeFileSync(file, stringify({ ...settings, notify: { webhooks } }));
  const server = cli.spawn(["serve", "--port", "0", "--config", file], { env: { APP_SECRET: `${receiver.secret}\n` } });
  await server.says(" link");
  return { ...server, url: /listening on (\S+)/.exec(server.output.stdout)[1] };
}
