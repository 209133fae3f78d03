import { expect, test } from "vitest";
import { codeOf, decision, failureOf, lookup, newWorld, refund, statuses } from "../support/world.js";

const weather = { id: "c-weather", tool: "weather", args: { city: "Oslo" } };
const add = { id: "c-add", tool: "add", args: { a: 2, b: 3 } };
const [approve, deny] = [{ decision: "approve" }, { decision: "deny" }];

test("mixed answers give one result for each call, in call order", async () => {
  const world = await newWorld();
  const { step } = await world.open();
  const calls = [add, refund, weather, lookup];
  const { request } = await step(calls);
  const mixed = decision(request, "ana", approve, deny, { ...approve, args: { city: "Bergen" } });
  await world.inbox.decide(request.id, { ...mixed, answers: mixed.answers.toReversed() });
  const round = await step(calls);
  expect(round.results.map(({ callId, status, edited }) => [callId, status, edited])).toEqual([
    ["c-add", "succeeded", false],
    ["c-refund", "denied", false],
    ["c-weather", "succeeded", true],
    ["c-lookup", "succeeded", false],
  ]);
  expect(world.ran()).toEqual(["add", "weather", "lookup"]);
});

test.each([
  ["only some calls", (whole) => ({ answers: whole.answers.slice(0, 1) }), "invalid_decision"],
  ["no calls", () => ({ answers: [] }), "invalid_decision"],
  ["one call twice", (whole) => ({ answers: [...whole.answers, whole.answers[0]] }), "invalid_decision"],
  [
    "a call by the provider's id",
    (whole) => ({ answers: [whole.answers[0], { ...approve, call: "c-add" }] }),
    "invalid_decision",
  ],
  [
    "a misspelt field",
    (whole) => ({ answers: whole.answers.map((each) => ({ ...each, arg: {} })) }),
    "invalid_decision",
  ],
  [
    "a word that is no decision",
    (whole) => ({ answers: whole.answers.map((each) => ({ ...each, decision: "yes" })) }),
    "invalid_decision",
  ],
  ["no fingerprint", () => ({ fingerprint: undefined }), "invalid_decision"],
  ["another fingerprint", () => ({ fingerprint: "0".repeat(64) }), "stale_fingerprint"],
  ["33 answers", (whole) => ({ answers: Array(33).fill(whole.answers[0]) }), "limit_exceeded"],
  [
    "a reason past its limit",
    (whole) => ({ answers: whole.answers.map((each) => ({ ...each, ...deny })), reason: "x".repeat(2001) }),
    "limit_exceeded",
  ],
  [
    "one good answer and one bad edit",
    (whole) => ({ answers: [whole.answers[0], { ...whole.answers[1], args: { a: "x" } }] }),
    "invalid_edit",
  ],
])("a decision with %s is refused, and changes nothing", async (_, spoil, code) => {
  const world = await newWorld();
  const { step } = await world.open();
  const { request } = await step([refund, add]);
  const before = await world.inbox.events();
  const whole = decision(request, "ana", approve, approve);
  expect(await codeOf(world.inbox.decide(request.id, { ...whole, ...spoil(whole) }))).toBe(code);
  expect(await step([refund, add])).toMatchObject({ status: "pending", request });
  expect(await world.inbox.events()).toEqual(before);
  expect(world.ran()).toEqual([]);
});

test("the same decision again succeeds; any other learns the outcome", async () => {
  const world = await newWorld();
  const { request } = await (await world.open()).step([refund]);
  const first = await world.inbox.decide(request.id, decision(request, "ana", approve));
  expect(await world.inbox.decide(request.id, decision(request, "ana", approve))).toEqual(first);
  expect(await world.inbox.approve(request.id, { by: "ana" })).toEqual(first);
  const others = [
    () => world.inbox.approve(request.id, { by: "bob" }),
    () => world.inbox.approve(request.id, { by: "ana", args: { order: "A1", amount: 1 } }),
    () => world.inbox.deny(request.id, { by: "ana" }),
    () => world.inbox.abort(request.id, { by: "ana" }),
  ];
  for (const other of others) {
    expect(await failureOf(other())).toMatchObject({
      code: "already_decided",
      message: expect.stringContaining("already approved by ana"),
      details: { by: "ana", answers: [approve] },
    });
  }
  expect(await world.eventsOf("request.decided")).toHaveLength(1);
});

test("approving a denied request from an old tab does nothing to the next one", async () => {
  const world = await newWorld();
  const { step } = await world.open();
  const old = (await step([refund])).request;
  await world.inbox.deny(old.id, { by: "ana" });
  const next = (await step([refund], { key: "next" })).request;
  expect(await codeOf(world.inbox.decide(old.id, decision(old, "ana", approve)))).toBe("already_decided");
  expect(await codeOf(world.inbox.decide(next.id, decision(old, "ana", approve)))).toBe("stale_fingerprint");
  expect(await world.inbox.list()).toMatchObject([{ id: next.id }]);
  expect(world.ran()).toEqual([]);
});

test("a denial reads differently with and without a reason, and is final after a reload", async () => {
  const world = await newWorld();
  const { request } = await (await world.open()).step([refund, add, weather]);
  const answers = [
    { ...deny, reason: 'Offer a "voucher".' },
    { ...deny, args: null },
    { ...approve, reason: "ignored" },
  ];
  await world.inbox.decide(request.id, decision(request, "ana", ...answers));
  const { results } = await (await world.open()).step([refund, add, weather]);
  expect(results[0].message).toMatch(/did not run.*do not ask for this call again.*\nThey said: Offer a "voucher".$/s);
  expect(results[1].message).toMatch(/did not run.*ask what they would prefer/);
  expect(results[1].edited).toBe(false);
  expect(results[2].message).not.toContain("ignored");
  expect(await world.eventsOf("call.denied")).toMatchObject([
    { by: "ana", reason: 'Offer a "voucher".' },
    { by: "ana" },
  ]);
  expect(world.ran()).toEqual(["weather"]);
});

test("the decision's reason goes to every denial without its own", async () => {
  const world = await newWorld();
  const { step } = await world.open();
  const { request } = await step([refund, add]);
  await world.inbox.decide(request.id, {
    ...decision(request, "ana", { ...deny, reason: "own" }, deny),
    reason: "shared",
  });
  expect((await step([refund, add])).results.map(({ message }) => message.split(": ").at(-1))).toEqual([
    "own",
    "shared",
  ]);
});

test("abort ends the whole round, held siblings too", async () => {
  const world = await newWorld();
  const round = (await world.open()).run.execute([lookup, refund]);
  const [{ id }] = await world.requests();
  await world.inbox.abort(id, { by: "ana", reason: "Wrong customer." });
  expect(await world.inbox.abort(id, { by: "ana", reason: "Wrong customer." })).toMatchObject({ status: "aborted" });
  expect(await round).toMatchObject({ status: "aborted", results: [{ status: "cancelled" }, { status: "cancelled" }] });
  expect((await round).results[0].message).toMatch(/a person aborted.*Wrong customer/s);
  expect(await codeOf(world.inbox.approve(id, { by: "ana" }))).toBe("already_decided");
  expect(world.ran()).toEqual([]);
});

test("a request can be approved from inside the event that announces it", async () => {
  const world = await newWorld();
  const { gate, run } = await world.open();
  const heard = [];
  gate.on("request.waiting", ({ request, fingerprint }) => world.inbox.approve(request, { by: "ana", fingerprint }));
  gate.on("*", ({ type }) => heard.push(type));
  expect(statuses(await run.execute([refund]))).toEqual(["succeeded"]);
  expect(heard).toEqual([
    "call.submitted",
    "call.waiting",
    "request.waiting",
    "request.decided",
    "call.ready",
    "call.running",
    "call.succeeded",
  ]);
});

test("a gate hears nothing of another program's rounds, nor after its listener is removed", async () => {
  const world = await newWorld();
  const { gate, step } = await world.open({ name: "billing" });
  const heard = [];
  const stop = gate.on("call.submitted", ({ tool }) => heard.push(tool));
  await (await world.open({ name: "other" })).step([refund], { key: "theirs" });
  await step([lookup]);
  stop();
  await step([add], { key: "later" });
  expect(heard).toEqual(["lookup"]);
});

test("the audit trail says who, what, when and under which rule, and pages by cursor", async () => {
  const world = await newWorld();
  const { step } = await world.open({ policy: { mode: "open", ask: ["refund"] }, run: { agent: "support" } });
  await world.inbox.approve((await step([refund])).request.id, { by: "ana" });
  await step([refund]);
  const events = await world.inbox.events();
  expect(events[0]).toMatchObject({
    type: "call.submitted",
    owner: "ana",
    thread: "ticket-17",
    agents: ["support"],
    args: refund.args,
  });
  expect(events[0].verdict).toMatchObject({ level: "ask", rule: expect.stringContaining("refund") });
  expect(events.find(({ type }) => type === "call.running")).toMatchObject({ by: "ana", attempt: 1 });
  expect(events.every(({ at }) => new Date(at).toISOString() === at)).toBe(true);
  expect(await world.inbox.events({ after: events[1].cursor, limit: 2 })).toEqual(events.slice(2, 4));
  expect(await world.inbox.events({ last: 2 })).toEqual(events.slice(-2));
  const next = world.inbox.events({ after: events.at(-1).cursor, waitMs: 60_000 });
  await step([add], { key: "more" });
  expect((await next)[0]).toMatchObject({ type: "call.submitted", tool: "add" });
});

test("the inbox lists by status and thread, in pages", async () => {
  const world = await newWorld();
  const ids = [];
  for (const thread of ["a", "b", "c"])
    ids.push((await (await world.open({ run: { thread } })).step([refund])).request.id);
  await world.inbox.deny(ids[1], { by: "ana" });
  const listed = async (query) => (await world.inbox.list(query)).map(({ id }) => id);
  expect(await listed()).toEqual([ids[0], ids[2]]);
  expect(await listed({ after: ids[0] })).toEqual([ids[2]]);
  expect(await listed({ status: "all", limit: 2 })).toEqual([ids[2], ids[1]]);
  expect(await listed({ status: "all", after: ids[1] })).toEqual([ids[0]]);
  expect(await listed({ status: "decided" })).toEqual([ids[1]]);
  expect(await listed({ thread: "c" })).toEqual([ids[2]]);
  expect(await codeOf(world.inbox.get("nothing"))).toBe("not_found");
});

test("the card has the preview, the chain of agents and what was said aloud", async () => {
  const world = await newWorld();
  const preview = ({ amount }) => `Pays $${amount} back.`;
  const { run } = await world.open({ changes: { refund: { preview } }, run: { agent: "lead" } });
  const messages = [
    { role: "system", content: "private" },
    { role: "user", content: "Refund A1." },
    {
      role: "assistant",
      content: [
        { type: "reasoning", text: "private" },
        { type: "text", text: "On it." },
      ],
    },
    { role: "tool", content: "private" },
  ];
  await run.child({ agent: "billing" }).child({ agent: "payer" }).execute([refund], { waitMs: 0, messages });
  expect((await world.requests())[0]).toMatchObject({
    agents: ["lead", "billing", "payer"],
    messages: [
      { role: "user", content: "Refund A1." },
      { role: "assistant", content: "On it." },
    ],
    calls: [{ effect: "irreversible", risk: "high", preview: "Pays $500 back.", editable: ["order", "amount"] }],
  });
});
