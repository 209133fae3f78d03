// Slack's Web API and Socket Mode on loopback, for Slack's real client packages to talk to.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { WebSocketServer } from "ws";
import { MESSAGE, MODAL } from "./block-kit.js";

export const TOKENS = { botToken: "xoxb-1-stand-in", appToken: "xapp-1-stand-in" };
export const TEAM = "T0HOME";

const refusal = (error) => ({ ok: false, error });

export async function startSlack() {
  const slack = {
    messages: [],
    ephemerals: [],
    modals: [],
    /** The name of each method that was called. */
    calls: [],
    /** What broke a documented limit. */
    faults: [],
    /** The total size at which a message is refused, which Slack does not document. */
    messageBytes: 12_000,
    /** By method, a function that may answer in Slack's place with `{ status, headers, body }`. */
    overrides: {},
  };
  const triggers = new Map();
  const lastPosts = new Map();
  const acknowledgements = new Map();

  function isValid(schema, value) {
    const { error } = schema.safeParse(value);
    if (error) slack.faults.push(error.message);
    return !error;
  }

  function withMessage(args, keep) {
    if (args.blocks === undefined) return args.text ? keep({ ...args, blocks: [] }) : refusal("no_text");
    const message = { ...args, blocks: JSON.parse(args.blocks) };
    if (!isValid(MESSAGE, message)) return refusal("invalid_blocks");
    return Buffer.byteLength(args.blocks) > slack.messageBytes ? refusal("msg_blocks_too_long") : keep(message);
  }

  const methods = {
    "auth.test": () => ({ team_id: TEAM }),
    "apps.connections.open": () => ({ url: `ws://127.0.0.1:${server.address().port}/link?ticket=${randomUUID()}` }),
    "chat.postMessage": (args) =>
      withMessage(args, (message) => {
        if (Date.now() - (lastPosts.get(args.channel) ?? 0) < 1000) return refusal("ratelimited");
        lastPosts.set(args.channel, Date.now());
        const ts = `1700000000.${String(slack.calls.length).padStart(6, "0")}`;
        slack.messages.push({ ...message, ts });
        return { ts, channel: args.channel };
      }),
    "chat.update": (args) =>
      withMessage(args, (message) => {
        const old = slack.messages.find(({ channel, ts }) => channel === args.channel && ts === args.ts);
        return old ? { ts: Object.assign(old, message).ts } : refusal("message_not_found");
      }),
    "chat.postEphemeral": (args) => withMessage(args, (message) => void slack.ephemerals.push(message)),
    "views.open"({ trigger_id, view }) {
      const trigger = triggers.get(trigger_id);
      if (!trigger || trigger.used) return refusal(trigger ? "exchanged_trigger_id" : "invalid_trigger_id");
      if (!isValid(MODAL, JSON.parse(view))) return refusal("invalid_arguments");
      trigger.used = true;
      slack.modals.push({ id: `V${slack.modals.length}`, user: trigger.user, view: JSON.parse(view) });
      return {};
    },
    "views.update"({ view_id, view }) {
      if (!isValid(MODAL, JSON.parse(view))) return refusal("invalid_arguments");
      slack.modals.find(({ id }) => id === view_id).view = JSON.parse(view);
      return {};
    },
  };

  async function reply(method, args, authorization) {
    slack.calls.push(method);
    const override = await slack.overrides[method]?.(args);
    if (override) return override;
    const token = method === "apps.connections.open" ? TOKENS.appToken : TOKENS.botToken;
    if (authorization !== `Bearer ${token}`) return { body: refusal("invalid_auth") };
    const body = { ok: true, ...(methods[method] ? methods[method](args) : refusal("unknown_method")) };
    return body.error === "ratelimited" ? { status: 429, headers: { "retry-after": "1" }, body } : { body };
  }

  const server = createServer(async (request, response) => {
    const args = Object.fromEntries(new URLSearchParams(await text(request).catch(() => "")));
    const method = request.url.replace("/api/", "");
    const { status = 200, headers, body = {} } = await reply(method, args, request.headers.authorization);
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  const sockets = new WebSocketServer({ server }).on("connection", (socket) => {
    socket.on("error", () => {});
    socket.on("message", (data) => {
      const { envelope_id, payload } = JSON.parse(data);
      acknowledgements.get(envelope_id)?.(payload);
    });
    socket.send(JSON.stringify({ type: "hello", num_connections: sockets.clients.size }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  let delivered = 0;
  const connections = () => [...sockets.clients].filter((socket) => socket.readyState === socket.OPEN);

  /** Sends a payload down each connection in turn, again if that one ends first, and gives its acknowledgement. */
  async function deliver(payload) {
    await expect.poll(() => connections().length).toBeGreaterThan(0);
    const socket = connections()[delivered++ % connections().length];
    const envelope = { envelope_id: randomUUID(), type: "interactive", accepts_response_payload: true, payload };
    const response = await new Promise((resolve) => {
      const lost = () => resolve(undefined);
      acknowledgements.set(envelope.envelope_id, (given) => {
        socket.off("close", lost);
        resolve(given);
      });
      socket.once("close", lost).send(JSON.stringify(envelope));
    });
    if (response?.view) isValid(MODAL, response.view);
    return response ?? deliver(payload);
  }

  return Object.assign(slack, {
    apiUrl: `http://127.0.0.1:${server.address().port}/api/`,
    connections,
    deliver,
    count: (method) => slack.calls.filter((call) => call === method).length,
    triggerFor(user) {
      const id = randomUUID();
      triggers.set(id, { user });
      return id;
    },
    async stop() {
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  });
}
