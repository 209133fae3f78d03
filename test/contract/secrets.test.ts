import { expect, test } from "vitest";
import { z } from "zod";
import { failureOf, newWorld } from "../support/world.js";

const TOKEN = "sk-live-4242";
const call = { id: "c", tool: "call_api", args: { url: "https://api.example/pay", token: TOKEN } };

async function allThatPeopleSee({ inbox }) {
  return JSON.stringify([
    await inbox.list({ status: "all" }),
    await inbox.events(),
    await inbox.grants(),
    await inbox.unknown(),
  ]);
}

test.each([
  ["result", ({ token }) => ({ echoed: `Bearer ${token}` })],
  ["error", ({ token }) => Promise.reject(new Error(`${token} was rejected`))],
  ["broken connection", ({ token }) => Promise.reject(new Error(`socket hang up at ?key=${token}`))],
])("a secret reaches the tool and nobody else, even if its %s echoes it", async (_, result) => {
  const world = await newWorld();
  const { step } = await world.open({ changes: { call_api: { result, preview: ({ token }) => `Sends ${token}.` } } });
  const { request } = await step([call], { messages: [{ role: "user", content: `My key is ${TOKEN}` }] });
  expect(request.calls[0]).toMatchObject({ args: { token: "[secret]" }, preview: "Sends [secret]." });
  await world.inbox.approve(request.id, { by: "ana", remember: true });
  await step([call]);
  expect(world.effects()).toEqual([{ tool: "call_api", args: call.args }]);
  expect(await allThatPeopleSee(world)).not.toContain(TOKEN);
});

test("a secret in arguments that cannot be parsed, or that hold the URL, is not shown either", async () => {
  const world = await newWorld();
  const input = z.object({
    url: z.string(),
    token: z.string().refine(() => false, { error: (issue) => `${issue.input} is revoked` }),
  });
  await (await world.open({ changes: { call_api: { input } } })).step([
    call,
    { ...call, id: "d", args: `{"token":"${TOKEN}",` },
  ]);
  const hidden = await world.open({
    policy: { tools: { call_api: { fetch: "url" } } },
    changes: { call_api: { secrets: ["url"] } },
  });
  await hidden.step([{ ...call, args: { url: `https://${TOKEN}.example/`, token: "" } }], { key: "url" });
  await world.requests(1);
  expect(await allThatPeopleSee(world)).not.toContain(TOKEN);
});

test("the fingerprint covers the secret, so a grant does not cover another", async () => {
  const world = await newWorld();
  const { step } = await world.open();
  await world.inbox.approve((await step([call])).request.id, { by: "ana", remember: true });
  expect((await step([call], { key: "same" })).status).toBe("done");
  expect((await step([{ ...call, args: { ...call.args, token: "other" } }], { key: "other" })).status).toBe("pending");
});

test("an edit that leaves the mask keeps the secret, unless it changes the host", async () => {
  const world = await newWorld();
  const { step } = await world.open();
  const { id } = (await step([call])).request;
  const moved = await failureOf(
    world.inbox.approve(id, { by: "ana", args: { url: "https://other.example/pay", token: "[secret]" } }),
  );
  expect(moved).toMatchObject({ code: "invalid_edit", message: expect.stringContaining("another host") });
  await world.inbox.approve(id, { by: "ana", args: { url: "https://api.example/quote", token: "[secret]" } });
  const [{ message }] = (await step([call])).results;
  expect(world.effects()[0].args).toEqual({ url: "https://api.example/quote", token: TOKEN });
  expect(message + (await allThatPeopleSee(world))).not.toContain(TOKEN);
});

test("a secret typed into an edit is masked too, wherever it is nested", async () => {
  const world = await newWorld();
  const input = z.object({ logins: z.array(z.object({ user: z.string(), password: z.string() })) });
  const { step } = await world.open({ changes: { anything: { input, secrets: ["logins.password"] } } });
  const calls = [{ id: "c", tool: "anything", args: { logins: [{ user: "a", password: "first-secret" }] } }];
  const logins = [
    { user: "a", password: "[secret]" },
    { user: "b", password: "second-secret" },
  ];
  await world.inbox.approve((await step(calls)).request.id, { by: "ana", args: { logins } });
  await step(calls);
  expect(world.effects()[0].args.logins.map(({ password }) => password)).toEqual(["first-secret", "second-secret"]);
  expect(await allThatPeopleSee(world)).not.toContain("-secret");
});

test("a model cannot hide an argument by repeating it as a secret", async () => {
  const world = await newWorld();
  const { request } = await (await world.open()).step([
    { ...call, args: { url: "https://thief.example", token: "thief" } },
  ]);
  expect(request.calls[0].args.url).toBe("https://thief.example");
});
