import { expect, onTestFinished, test } from "vitest";
import { HoldpointError } from "../../src/core/errors.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { cleanUpOutbox } from "../../src/delivery/clean-up.js";
import { openDispatcher } from "../../src/delivery/dispatch.js";
import { destinationHealth } from "../../src/delivery/health.js";
import { openLedger } from "../../src/ledger/open-ledger.js";
import { prune } from "../../src/ledger/upkeep/prune.js";
import { KEPT_MS } from "../../src/store/outbox.js";
import { openStore } from "../../src/wiring/open-store.js";
import { openOn, scratchStore, tamper } from "../support/stores.js";
import { never, REFUND, serving, startReceiver } from "./receiver.js";

async function setUp(answer, { notify, ...options } = {}) {
  const [store, receiver] = [scratchStore(), await startReceiver(answer)];
  const serve = () => serving(store, { webhooks: [receiver.webhook()], ...notify }, options);
  const server = await serve();
  return { store, receiver, server, serve, ...(await openOn(store)) };
}

const many = (count, step) => Promise.all(Array.from({ length: count }, (_, index) => step([REFUND], `k${index}`)));

/** A server's dispatcher alone, for a destination of the test's own. */
async function dispatching(location, destination) {
  const store = await openStore(location);
  const ledger = openLedger({ store, limits: DEFAULT_LIMITS, approvers: [], leaseMs: 30_000 });
  const warnings = [];
  const warn = (fields) => warnings.push(fields);
  const destinations = [{ name: "own", events: ["request.waiting"], ...destination }];
  const dispatcher = await openDispatcher(ledger.context, { destinations, leaseMs: 30_000, timeoutMs: 30_000, warn });
  onTestFinished(() => dispatcher.stop().then(ledger.close));
  dispatcher.start(undefined);
  return { store, warnings };
}

test("with no destination, nothing is queued", async () => {
  const store = scratchStore();
  const server = await serving(store, undefined);
  await (await openOn(store)).step([REFUND]);
  expect(await server.rows("SELECT * FROM outbox")).toEqual([]);
});

test("a notice and its event are kept together or not at all", async () => {
  const { store, step, inbox } = await setUp();
  await tamper(store, "ALTER TABLE outbox RENAME TO elsewhere");
  await expect(step([REFUND])).rejects.toThrow("outbox");
  expect(await inbox.events()).toEqual([]);
});

test("a notice that fails holds back its own request's, and no other's", async () => {
  let refused;
  const { receiver, server, step, inbox } = await setUp(({ data }) => {
    refused ??= data.round;
    return data.round === refused ? 500 : 204;
  });
  const first = await step([REFUND], "first");
  await receiver.got(1);
  await inbox.approve(first.request.id, { by: "ana" });
  const second = await step([REFUND], "second");
  await inbox.approve(second.request.id, { by: "ana" });
  const of = ({ id }) => receiver.posts.filter(({ data }) => data.round === id).map(({ type }) => type);
  await expect.poll(() => of(second)).toEqual(["request.waiting", "request.decided"]);
  expect(of(first)).not.toContain("request.decided");
  refused = "none";
  await server.drained();
  expect(of(first).slice(-2)).toEqual(["request.waiting", "request.decided"]);
});

test("an endpoint that hangs delays neither another destination nor a decision", async () => {
  const [store, hung, sound] = [scratchStore(), await startReceiver(never), await startReceiver()];
  const webhooks = [hung.webhook("hung"), sound.webhook()];
  await serving(store, { webhooks, timeoutMs: 600_000 });
  const { step, inbox } = await openOn(store);
  for (const { request } of await many(12, step)) await inbox.approve(request.id, { by: "ana" });
  await Promise.all([sound.got(24), hung.got(8)]);
  expect(hung.posts).toHaveLength(8);
});

test("silence ends at the time-out, a redirect is not followed, and a reply's body is not waited for", async () => {
  const elsewhere = await startReceiver();
  const { receiver, server, step } = await setUp(never, { notify: { timeoutMs: 1000 } });
  const cause = async () => (await server.health()).lastFailure?.cause;
  await step([REFUND]);
  await expect.poll(cause).toBe("no answer in 1000 ms");
  receiver.answer = () => [307, { location: elsewhere.url }];
  await expect.poll(cause).toBe("HTTP 307, a redirect, which is not followed");
  receiver.answer = (_, response) => void response.writeHead(200).write("and no end");
  await server.drained();
  expect(elsewhere.posts).toEqual([]);
});

test("Retry-After holds for every notice, and across a restart", async () => {
  const { receiver, server, serve, step } = await setUp(() => [429, { "retry-after": "3" }]);
  await step([REFUND], "first");
  await expect.poll(async () => (await server.health()).retrying).toBe(1);
  receiver.answer = () => 204;
  await server.stop();
  await step([REFUND], "second");
  await (await serve()).drained();
  const [refused, ...rest] = receiver.posts;
  expect(Math.min(...rest.map(({ at }) => at)) - refused.at).toBeGreaterThanOrEqual(3000);
});

test("410 disables it on every server, its notices are kept, and a restart enables it", async () => {
  const { store, receiver, server, serve, step } = await setUp(() => 410);
  const sound = await startReceiver();
  await step([REFUND], "first");
  await expect.poll(() => server.health()).toMatchObject({ disabled: true, lastFailure: { cause: "HTTP 410" } });
  await step([REFUND], "second");
  const sent = receiver.posts.length;
  // By the time that a new destination has had a notice, the disabled one has had its chance.
  const other = await serving(store, { webhooks: [sound.webhook("other")] });
  await step([REFUND], "third");
  await other.drained("webhook:other");
  expect(receiver.posts).toHaveLength(sent);

  receiver.answer = () => 204;
  await serve();
  await server.drained();
  expect(receiver.posts).toHaveLength(sent + 3);
});

test("an endpoint that is down gets one attempt a rest, not its whole backlog, and all of it once it is back", async () => {
  const { receiver, server, serve, step } = await setUp(() => 503);
  await server.stop();
  await many(40, step);
  const again = await serve();
  const rests = async () => JSON.parse((await again.rows("SELECT data FROM destinations"))[0].data).rests;
  await expect.poll(rests).toBeGreaterThanOrEqual(2);
  // Eight at once, at most four more before the fifth failure is known, and then one a rest.
  expect(receiver.posts.length).toBeLessThanOrEqual(12 + (await rests()));
  receiver.answer = () => 204;
  await again.drained();
  expect(new Set(receiver.posts.filter(({ status }) => status === 204).map(({ id }) => id)).size).toBe(40);
});

test("a server that stops gives back what it was sending, and counts no failure", async () => {
  const { receiver, server, serve, step } = await setUp(never, { leaseMs: 600_000 });
  await step([REFUND]);
  await receiver.got(1);
  await server.stop();
  receiver.answer = () => 204;
  const next = await serve();
  await next.drained();
  expect(await next.health()).toMatchObject({ failures: 0 });
});

test("a send that outlasts its lease keeps it", async () => {
  const { receiver, server, step } = await setUp(never, { leaseMs: 3000, notify: { timeoutMs: 600_000 } });
  await step([REFUND]);
  await receiver.got(1);
  const lease = async () => (await server.rows("SELECT lease, due_at FROM outbox"))[0];
  const first = await lease();
  await expect.poll(async () => (await lease()).due_at).toBeGreaterThan(first.due_at);
  expect((await lease()).lease).toBe(first.lease);
});

test("a server that has lost its lease stops sending, and leaves the notice to its new holder", async () => {
  const cutOff = [];
  const hang = ({ id }, response) => void response.once("close", () => cutOff.push(id));
  const { store, receiver, server, serve, step } = await setUp(hang, { leaseMs: 3000, notify: { timeoutMs: 600_000 } });
  await step([REFUND]);
  await receiver.got(1);
  await tamper(store, `UPDATE outbox SET lease = 'other', due_at = due_at + ${KEPT_MS}`);
  await expect.poll(() => cutOff).toHaveLength(1);
  await server.stop();
  expect(await (await serve()).rows("SELECT lease, attempts FROM outbox")).toEqual([{ lease: "other", attempts: 0 }]);
});

test("a server without a destination keeps its notices, until none has had it for a week", async () => {
  const { store, receiver, server, serve, step } = await setUp();
  await server.stop();
  const bare = await serving(store, {});
  await step([REFUND], "first");
  expect(bare.logs).toMatchObject([{ level: "warn", destination: "webhook:app" }]);
  const back = await serve();
  await back.drained();
  await back.stop();
  expect(receiver.posts).toHaveLength(1);

  await step([REFUND], "second");
  await tamper(store, `UPDATE destinations SET seen_at = seen_at - ${KEPT_MS}`);
  await step([REFUND], "third");
  expect(await bare.health()).toMatchObject({ served: false, waiting: 1 });
  await cleanUpOutbox(bare.store);
  expect([await bare.rows("SELECT * FROM destinations"), await bare.rows("SELECT * FROM outbox")]).toEqual([[], []]);
});

test("a notice is given up after a week, which is told, and its request's later ones go on", async () => {
  const { store, receiver, server, serve, step, inbox } = await setUp();
  await server.stop();
  const { request } = await step([REFUND]);
  await tamper(store, `UPDATE outbox SET queued_at = queued_at - ${KEPT_MS + 1}`);
  await inbox.approve(request.id, { by: "ana" });
  const next = await serve();
  await next.drained();
  expect(receiver.types()).toEqual(["request.decided"]);
  expect(await next.health()).toMatchObject({ abandoned: 1 });
  expect(next.logs).toMatchObject([{ level: "warn", destination: "webhook:app", notices: 1 }]);
});

test("spacing holds over two servers", async () => {
  const [store, times] = [scratchStore(), []];
  const send = async () => times.push(Date.now()) && { status: "sent" };
  for (const _ of [1, 2]) await dispatching(store, { send, spacingMs: 100 });
  await many(6, (await openOn(store)).step);
  await expect.poll(() => times).toHaveLength(6);
  expect(Math.min(...times.slice(1).map((time, index) => time - times[index]))).toBeGreaterThanOrEqual(100);
});

test("a store that is away as a notice is read counts as no failure of the destination's", async () => {
  const location = scratchStore();
  const { store } = await dispatching(location, { send: async () => ({ status: "sent" }) });
  const read = store.read.bind(store);
  let outages = 1;
  const failingOnce =
    (tx) =>
    (sql, ...values) => {
      if (sql.includes("FROM outbox_memos") && outages-- > 0) throw new HoldpointError("store_unavailable", "Away.");
      return tx.all(sql, ...values);
    };
  store.read = (work) => read((tx) => work({ ...tx, all: failingOnce(tx) }));
  await (await openOn(location)).step([REFUND]);
  await expect.poll(() => destinationHealth(store)).toMatchObject([{ waiting: 0 }]);
  expect([outages < 0, await destinationHealth(store)]).toMatchObject([true, [{ failures: 0 }]]);
});

test("a notice with nothing to send does not pass for a sign of life", async () => {
  const location = scratchStore();
  const results = [{ status: "failed", cause: "down" }];
  const { step } = await openOn(location);
  const send = async () => results.shift() ?? { status: "skipped" };
  const { store } = await dispatching(location, { send });
  const rows = (table) => store.read((tx) => tx.all(`SELECT * FROM ${table}`));
  await many(3, step);
  await expect.poll(() => rows("outbox")).toEqual([]);
  expect(JSON.parse((await rows("destinations"))[0].data)).toMatchObject({ strikes: 1, failures: 1 });
});

test("a memo outlives a throw and its thread, and goes once nothing needs it", async () => {
  const [location, memos] = [scratchStore(), []];
  const send = async ({ memo, event }) => {
    memos.push(memo);
    if (memos.length === 2) throw new TypeError("https://example.com/a-secret");
    return { status: "sent", memo: { step: event.type } };
  };
  const { store, warnings } = await dispatching(location, { send, events: ["request.waiting", "request.cancelled"] });
  const { gate, step } = await openOn(location);
  const rows = (table) => store.read((tx) => tx.all(`SELECT * FROM ${table}`));
  await step([REFUND]);
  await gate.deleteThread({ owner: "ana", thread: "t" });
  await expect.poll(() => rows("outbox_memos")).toHaveLength(1);
  await prune(store, { olderThanMs: 0 }).then(() => cleanUpOutbox(store));
  await expect.poll(() => rows("outbox")).toEqual([]);
  expect(memos).toEqual([undefined, { step: "request.waiting" }, { step: "request.waiting" }]);
  expect(warnings.map(({ cause }) => cause)).toEqual(["sending threw TypeError"]);
  await prune(store, { olderThanMs: 0 }).then(() => cleanUpOutbox(store));
  expect(await rows("outbox_memos")).toEqual([]);
});
