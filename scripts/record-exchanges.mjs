// Takes a built release's library through each route that it uses, and notes what it sends and what its server answers.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const POLICY = { allow: ["lookup", "flaky", "slow", "hosted"], deny: ["wipe"] };
const PLACE = { thread: "ticket-17", cwd: "/" };
const input = { type: "object", properties: { order: { type: "string" }, amount: { type: "number" } } };
const call = (tool, args = { order: "A1", amount: 500 }) => ({ id: `c-${tool}`, tool, args });

/** One step at a time, so that the order of the exchanges is the order in which to replay them. */
async function play(load, agentServer, personServer) {
  const { createGate, OutcomeUnknown } = await load("index");
  const { execute } = await load("gate/execute");
  const { hostedTool, reportOutcome } = await load("gate/hosted");
  const { internalsOf } = await load("gate/run");
  const fail = (error) => () => Promise.reject(error);
  const tools = [
    ...["lookup", "refund", "wipe", "Bash"].map((name) => ({ name, input, run: (args) => ({ done: args }) })),
    { name: "flaky", run: fail(new Error("The bank said no.")) },
    { name: "slow", run: fail(new OutcomeUnknown("No answer.")), verify: () => "unsure" },
  ];
  const gate = await createGate({ server: agentServer, tools });
  const person = await createGate({ server: personServer });
  const [{ inbox }, run] = [person, gate.run(PLACE)];
  const step = (key, calls, more) => run.execute(calls, { key, waitMs: 0, ...more });
  const refused = (promise) => promise.catch(() => {});

  await step("unasked", [call("lookup"), call("flaky"), call("wipe"), call("missing")]);
  await refused(step("unasked", [call("refund")]));

  const messages = [{ role: "user", content: "Refund A1." }];
  const edited = await step("edited", [call("refund")], { messages, state: { turn: 1 }, waitMs: 20 });
  const { id, fingerprint, calls } = edited.request;
  const args = { order: "A1", amount: 50 };
  await inbox.list();
  await inbox.get(id);
  await inbox.tryEdit(id, { call: calls[0].id, args });
  await refused(gate.inbox.approve(id, {}));
  await inbox.approve(id, { fingerprint, args, remember: { match: "exact" } });
  await refused(inbox.deny(id, {}));
  await gate.resumable();
  await gate.resume(edited.id);
  await step("edited", [call("refund")]);
  await inbox.revoke((await inbox.grants())[0].id);

  const mixed = (await step("mixed", [call("refund"), call("Bash", { command: "make deploy" })])).request;
  const answers = [{ decision: "deny", reason: "Use the voucher." }, { decision: "approve" }];
  await inbox.decide(mixed.id, {
    fingerprint: mixed.fingerprint,
    answers: answers.map((answer, at) => ({ call: mixed.calls[at].id, ...answer })),
  });
  await gate.resume(mixed.round);
  await inbox.abort((await step("aborted", [call("refund")])).request.id, { reason: "Stop." });
  await step("withdrawn", [call("refund")], { signal: AbortSignal.abort() });

  await step("unknown", [call("slow")]);
  await inbox.resolve((await inbox.unknown())[0].id, { outcome: "happened" });

  const { parts, context } = internalsOf(run);
  const hosted = new Map([["hosted", await hostedTool({ name: "hosted" })]]);
  await execute(parts, context, [call("hosted")], {}, { tools: hosted, rejoin: true });
  await reportOutcome(parts, context, "c-hosted", { status: "succeeded", output: "ok" });
  const leased = await step("leased", [call("refund")], { attached: true });
  await gate.resume(leased.id, { waitMs: 0 });

  await inbox.events({ round: edited.id });
  await run.cancel({ reason: "The user left." });
  await gate.deleteThread({ owner: "ana", thread: PLACE.thread });
  await Promise.all([gate.close(), person.close()]);
}

/** The first item is the server's policy, and the rest are exchanges. */
export async function recordExchanges(release) {
  const load = (file) => import(pathToFileURL(join(release, "dist", `${file}.js`)));
  // A round records it, and it should not be that of whoever runs this.
  process.env.HOME = "/home/ana";
  const { handler, store } = await (await load("wiring/wire-handler")).wireHandler({
    store: ":memory:",
    policy: POLICY,
  });
  const [{ addAccount }, { createKey }, { issue }] = await Promise.all(
    ["accounts", "keys", "sign-ins"].map((file) => load(`ledger/access/${file}`)),
  );
  await addAccount(store, "ana", {});
  const { key } = await createKey(store, "bot", { scope: "owner", owner: "ana" });
  const token = await store.write((tx) => issue(tx, "ana", "by-password"));

  const exchanges = [];
  const recorder = createServer(async (request, response) => {
    const { method, url: path, headers } = request;
    const body = (await text(request)) || undefined;
    const answer = await handler.fetch(new Request(`http://localhost${path}`, { method, headers, body }));
    const [{ status }, reply] = [answer, (await answer.text()) || undefined];
    const as = headers.authorization.endsWith(key) ? "agent" : "ana";
    exchanges.push({ as, method, path, body: body && JSON.parse(body), status, reply: reply && JSON.parse(reply) });
    response.writeHead(status).end(reply);
  });
  await once(recorder.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${recorder.address().port}`;
  await play(load, { url, key }, { url, key: token });
  recorder.close();
  await handler.close();
  return [POLICY, ...exchanges];
}
