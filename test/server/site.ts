import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, inject, onTestFinished } from "vitest";
import { scratchSchema } from "../support/postgres.js";
import { storeFolder } from "../support/scratch.js";
import { startServer } from "../support/server.js";

export const refund = { tool: "refund", args: { order: "A1", amount: 500 } };
export const toFinance = { require: [{ tool: "refund", approvers: ["finance"] }] };

/** Not `fetch`, which will not send a Host or an Origin of our choosing. A body that is not text is sent as JSON. */
export function open(url, method, path, { token, body, headers } = {}) {
  const all = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }), ...headers };
  return new Promise((resolve, reject) =>
    request(url, { method, path, headers: all, agent: false }, resolve)
      .on("error", reject)
      .end(typeof body === "object" && !Buffer.isBuffer(body) ? JSON.stringify(body) : body),
  );
}

export async function send(...args) {
  const response = await open(...args);
  const raw = await text(response);
  const body = raw && /json/.test(response.headers["content-type"]) ? JSON.parse(raw) : raw;
  return { status: response.statusCode, headers: response.headers, body };
}

export function scratchStore() {
  return inject("backend") === "postgres" ? scratchSchema() : join(storeFolder(), "holdpoint.db");
}

/** A server with ana, her agent's key, and ways to call it as anybody. */
export async function newSite({ store = scratchStore(), keyName = "bot", ...options } = {}) {
  const server = await startServer({ store, ...options });
  onTestFinished(server.stop);
  const as = (token) => {
    const call = (method, path, body, headers) => send(server.url, method, path, { token, body, headers });
    const ok = async (...args) => {
      const { status, body } = await call(...args);
      expect(status, JSON.stringify(body)).toBeLessThan(300);
      return body;
    };
    return { token, call, get: (path) => ok("GET", path), post: (path, body = {}) => ok("POST", path, body) };
  };
  const person = async (name, rights) => as(await server.person(name, rights));
  const keyed = async (name, scope) => as(await server.key(name, scope));
  const agent = await keyed(keyName, { scope: "owner", owner: "ana" });

  /** An SSE stream's events so far, and whether it has ended. */
  async function follow({ token }, headers) {
    const response = await open(server.url, "GET", "/v1/events/stream", { token, headers });
    const stream = { events: [], ids: [], ended: false };
    let rest = "";
    response.setEncoding("utf8").on("data", (chunk) => {
      const messages = (rest + chunk).split("\n\n");
      rest = messages.pop();
      for (const [, id, data] of messages.flatMap((message) => [...message.matchAll(/^id: (.*)\ndata: (.*)$/g)])) {
        stream.ids.push(id);
        stream.events.push(JSON.parse(data));
      }
    });
    response.on("error", () => {}).on("close", () => Object.assign(stream, { ended: true }));
    return stream;
  }

  /** A call of ana's that was claimed and then interrupted, after `approver` approved it. */
  async function unknownCall(approver, call = refund) {
    const round = await agent.post("/v1/rounds", call);
    await approver.post(`/v1/requests/${round.request.id}/approve`);
    const [{ id }] = round.calls;
    const { token } = await agent.post(`/v1/calls/${id}/claim`);
    await agent.post(`/v1/calls/${id}/settle`, { token, cause: "interrupted" });
    return id;
  }

  return { ...server, location: store, as, person, keyed, agent, follow, unknownCall, ana: await person("ana") };
}
