// Requirements beside accounts: on a server, and through a host or the CLI on the same store.
import { expect, test } from "vitest";
import { changeAccount, removeAccount } from "../../src/accounts/accounts.js";
import { callerWithSlackId } from "../../src/accounts/caller.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { callerInbox } from "../../src/ledger/inbox/inbox.js";
import { newSite, refund } from "../server/site.js";
import { openOn } from "../support/stores.js";
import { codeOf, failureOf, statuses } from "../support/world.js";

const FINANCE = { groups: ["finance"] };
const twoOfFinance = { tool: "refund", approvers: ["finance"], quorum: 2, notOwner: true };

/** Ana owns the request. She, bob, cyd and dee are in finance. */
async function newTeam(rule = twoOfFinance, call = refund) {
  const policy = { require: [rule] };
  const site = await newSite({ policy });
  const people = {};
  for (const name of ["ana", "bob", "cyd", "dee"]) people[name] = await site.person(name, FINANCE);
  const host = await openOn(site.location, { policy });
  const step = () => host.step([call]);
  const { id } = (await step()).request;
  const approve = (person, body) => person.post(`/v1/requests/${id}/approve`, body);
  const card = async (by) => (await host.inbox.get(id, { by })).calls[0];
  return { ...site, ...host, ...people, id, step, approve, card };
}

test("the card names who may still approve, and tells each reader what they may do", async () => {
  const { ana, bob, cyd, id, approve, card, store } = await newTeam();
  await approve(bob);
  const seenBy = async (person) => (await person.get("/v1/requests")).requests[0].calls[0];
  expect(await seenBy(cyd)).toMatchObject({
    approvedBy: ["bob"],
    outstanding: [{ more: 1, people: ["cyd", "dee"] }],
    you: { may: "decide", approved: false },
  });
  expect((await seenBy(bob)).you).toEqual({ may: "decide", approved: true });
  expect((await ana.get(`/v1/requests/${id}`)).calls[0].you).toEqual({ may: "deny", approved: false });
  await changeAccount(store, "dee", { disabled: true });
  const mays = await Promise.all(["cli:cyd", "dee", "eve", undefined].map(async (by) => (await card(by)).you?.may));
  expect(mays).toEqual(["decide", "nothing", "nothing", undefined]);
  expect((await card()).outstanding[0].people).toEqual(["cyd"]);
});

test("one person counts once, and the owner never, however the name is written", async () => {
  const { inbox, id, person, approve, card, step, ran } = await newTeam();
  const vouched = (name) => inbox.approve(id, { by: { name, ...FINANCE } });
  for (const owner of ["ANA", "cli:Ana", "slack:ana", "ａｎａ", "a\u200bna", " ana"])
    expect(await codeOf(vouched(owner)), owner).toBe("forbidden");
  await approve(await person("josé", FINANCE));
  for (const name of ["cli:josé", "JOSÉ", "jose\u0301", "Slack:José", "web:josé "]) await vouched(name);
  expect((await card()).approvedBy).toHaveLength(1);
  expect([(await step()).status, ran()]).toEqual(["pending", []]);
  await vouched("jose");
  expect(statuses(await step())).toEqual(["succeeded"]);
});

test("a name alone has its account's groups, and groups that a host gives replace them", async () => {
  const { inbox, id, step } = await newTeam();
  for (const by of ["cli:eve", "Bob", { name: "bob", groups: [] }])
    expect(await codeOf(inbox.approve(id, { by }))).toBe("forbidden");
  for (const by of ["cli:bob", { name: "stranger", ...FINANCE }]) await inbox.approve(id, { by });
  expect(statuses(await step())).toEqual(["succeeded"]);
});

const LOSSES = {
  "is disabled": ({ store }) => changeAccount(store, "bob", { disabled: true }),
  "is removed": ({ store }) => removeAccount(store, "bob"),
  "leaves the group": ({ store }) => changeAccount(store, "bob", { groups: [] }),
  "is removed, and the name given to another": async ({ store, person }) => {
    await removeAccount(store, "bob");
    await person("bob", FINANCE);
  },
};

test.for(Object.keys(LOSSES))("a vote lapses when its voter %s", async (loss) => {
  const team = await newTeam();
  const { bob, cyd, dee, approve, card, step, ran, inbox } = team;
  await approve(bob);
  await LOSSES[loss](team);
  expect(await card()).toMatchObject({ approvedBy: [], outstanding: [{ more: 2 }] });
  expect((await approve(cyd)).status).toBe("waiting");
  expect((await inbox.events({ last: 1 }))[0]).toMatchObject({ type: "request.voted", by: "cyd", lapsed: ["bob"] });
  expect([(await step()).status, ran()]).toEqual(["pending", []]);
  expect((await approve(dee)).calls[0].approvedBy).toEqual(["cyd", "dee"]);
  expect(statuses(await step())).toEqual(["succeeded"]);
});

test.for([
  ...Object.entries(LOSSES).map(([loss, lose]) => [loss, lose, twoOfFinance]),
  [
    "is no longer an admin",
    ({ store }) => changeAccount(store, "bob", { admin: false }),
    { tool: "refund", quorum: 2 },
  ],
])("a click that is under way is refused if its person %s", async ([, lose, rule]) => {
  const team = await newTeam(rule);
  const { store, id, card } = team;
  await changeAccount(store, "bob", { slack: "U0BOB", admin: true });
  const inbox = callerInbox({ store, limits: DEFAULT_LIMITS }, await callerWithSlackId(store, "U0BOB"));
  await lose(team);
  expect(await codeOf(inbox.approve(id, { by: "bob" }))).toBe("forbidden");
  expect((await card()).approvedBy).toEqual([]);
});

test("an approval that has not run yet is asked again when a voter is disabled", async () => {
  const team = await newTeam();
  for (const person of [team.bob, team.cyd]) await team.approve(person);
  await LOSSES["is disabled"](team);
  expect((await team.step()).request).toMatchObject({ status: "waiting", note: expect.stringContaining("disabled") });
  expect(team.ran()).toEqual([]);
});

test("a disabled person has no say through a host either, and votes anew once enabled", async () => {
  const { inbox, id, store, step } = await newTeam();
  await inbox.approve(id, { by: "bob" });
  await changeAccount(store, "bob", { disabled: true });
  for (const method of ["approve", "deny", "abort"])
    expect(await codeOf(inbox[method](id, { by: { name: "Bob", ...FINANCE } })), method).toBe("forbidden");
  await inbox.approve(id, { by: "cyd" });
  await changeAccount(store, "bob", { disabled: false });
  expect((await step()).status).toBe("pending");
  await inbox.approve(id, { by: "bob" });
  expect(statuses(await step())).toEqual(["succeeded"]);
});

test("somebody whom an edit brought in cannot edit the call out of their rule and so have it run", async () => {
  const rule = { ...twoOfFinance, when: "args.amount > 100" };
  const { ana, bob, id, approve, step, ran } = await newTeam(rule, { ...refund, args: { order: "A1", amount: 5 } });
  const { fingerprint } = await approve(ana, { args: refund.args });
  const back = await approve(bob, { fingerprint, args: { order: "B2", amount: 100 } });
  expect([back.status, back.calls[0].you.may, (await step()).status, ran()]).toEqual([
    "waiting",
    "nothing",
    "pending",
    [],
  ]);
  await approve(ana, { fingerprint: (await ana.get(`/v1/requests/${id}`)).fingerprint });
  expect(statuses(await step())).toEqual(["succeeded"]);
});

test("an approver that does not say who answered cannot be one of two people", async () => {
  const { inbox, id, location, step } = await newTeam({ tool: "refund", quorum: 2 });
  await inbox.approve(id, { by: "bob" });
  const told = {};
  const ask = (_, { refusal }) => {
    if (refusal) told.refusal = refusal;
    return refusal ? { decision: "approve", by: "cyd" } : "approve";
  };
  const policy = { require: [{ tool: "refund", quorum: 2 }] };
  const { run } = await openOn(location, { policy, approvers: [Object.assign(ask, { person: true })] });
  await run.execute([refund], { key: "step" });
  expect(told.refusal).toContain("names in `by`");
  expect([(await inbox.get(id)).calls[0].approvedBy, statuses(await step())]).toEqual([["bob", "cyd"], ["succeeded"]]);
});

test.for([
  [{ approvers: ["fiance"] }, "No user or group is named fiance."],
  [
    { ...twoOfFinance, quorum: 4 },
    "It takes 4 people, and only bob, cyd and dee can approve. ana is the owner, and is left out.",
  ],
  [{ approvers: ["gone"] }, "It takes 1 person, and no user can approve. gone is disabled."],
  [
    { quorum: 3 },
    "It takes 3 people, and only ana and boss can approve. The rule names no approvers, so it goes to the owner and the admins.",
  ],
])(
  "too few accounts for %j are reported on the card, to admins and in the log, and it still waits",
  async ([rule, cause]) => {
    const { person, store, card, logs, bob, step, inbox, id } = await newTeam({ ...rule, tool: "refund" });
    const boss = await person("boss", { admin: true });
    await person("gone");
    await changeAccount(store, "gone", { disabled: true });
    expect((await card()).outstanding[0].unmeetable).toBe(cause);
    const shortfall = { rule: "require: refund", cause, requests: 1 };
    expect(await boss.get("/v1/shortfalls")).toEqual({ shortfalls: [shortfall] });
    expect((await bob.call("GET", "/v1/shortfalls")).status).toBe(403);
    await expect
      .poll(() => logs)
      .toContainEqual({ level: "warn", message: "too few approvers for a rule", ...shortfall });

    // A host knows people that the store does not.
    for (let i = 0; i < (rule.quorum ?? 1); i++)
      await inbox.approve(id, { by: { name: `hosted-${i}`, groups: rule.approvers } });
    expect(statuses(await step())).toEqual(["succeeded"]);
  },
);

test("a rule is reported before any call meets it, unless some owner could do", async () => {
  const rules = [
    { tool: "a", quorum: 2 },
    { tool: "b", quorum: 2, notOwner: true },
    { tool: "c", approvers: "ops" },
  ];
  const { person } = await newSite({ policy: { require: rules } });
  const boss = await person("boss", { admin: true });
  const reported = async () =>
    (await boss.get("/v1/shortfalls")).shortfalls.map(({ rule, requests }) => [rule, requests]);
  expect(await reported()).toEqual([
    ["require: b", 0],
    ["require: c", 0],
  ]);
  await person("eve", { admin: true, groups: ["ops"] });
  expect(await reported()).toEqual([]);
});

test.for([
  ["ana, bob", "Write a list: [ana, bob]"],
  ["cli:ana", "Write ana"],
  ["fin\u200bance", "fin<U+200B>ance"],
])("a policy whose approvers are %j is refused", async ([approvers, mend]) => {
  const error = await failureOf(openOn(":memory:", { policy: { require: [{ tool: "refund", approvers }] } }));
  expect(error).toMatchObject({ code: "invalid_policy", message: expect.stringContaining(mend) });
});
