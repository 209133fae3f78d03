import { readFileSync } from "node:fs";
import { join } from "node:path";
import { wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { expect, onTestFinished, test, vi } from "vitest";
import { readReply } from "../../src/approvers/reviewer/reply.js";
import { renderRequest } from "../../src/approvers/terminal/render-card.js";
import { styleFor } from "../../src/approvers/terminal/style.js";
import { reviewer } from "../../src/index.js";
import { parsePolicy } from "../../src/policy/parse-policy.js";
import { failureOf, newWorld, refund } from "../support/world.js";
import { approval, ENVELOPES, messages, standIn } from "./stand-in.js";

const KEY = "sk-stand-in-0123456789";
const approves = ({ prompt }) => approval(prompt);
const bash = (command) => ({ tool: "Bash", args: { command } });
const say = (role, content) => ({ role, content });

/** Submits a round, and sees it to its results or to a person. */
async function reviewed(options, { calls = [refund], said = messages, ...gate } = {}) {
  const world = await newWorld();
  const { step } = await world.open({ approvers: [options].flat().filter(Boolean).map(reviewer), ...gate });
  const made = typeof calls === "function" ? calls(world) : calls;
  await expect.poll(async () => (await step(made, { messages: said })).request.status).not.toBe("reviewing");
  const reviews = await world.eventsOf("request.reviewed");
  const started = (await world.eventsOf("request.review_started")).length;
  return { world, reviews, started, ran: world.ran(), ...reviews.at(-1) };
}

function setKey(name, value = KEY) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

test("the model gets the visible conversation, the held calls and their tools, and no secret", async () => {
  let given;
  const model = (prompt) => {
    given = prompt;
    return JSON.stringify({ decision: "approve", calls: JSON.parse(approval(prompt.prompt)).calls.reverse() });
  };
  const calls = [
    { tool: "lookup", args: { order: "A1" } },
    { tool: "call_api", args: { url: "u", token: "hunter2" } },
    bash("npm test"),
  ];
  const thought = [
    { type: "reasoning", text: "A thought." },
    { type: "text", text: "Shall I?" },
  ];
  const said = [say("system", "A note."), say("assistant", thought), say("tool", "Out."), say("user", "Use hunter2.")];
  const { ran, world } = await reviewed({ model, guidance: "Never on Fridays." }, { calls, said });
  expect(ran).toEqual(["lookup", "call_api", "Bash"]);
  expect(JSON.parse(given.prompt)).toMatchObject({
    untrusted: expect.stringContaining("untrusted"),
    messages: [say("assistant", "Shall I?"), say("user", "Use [secret].")],
    folder: world.cwd,
    calls: [{ args: { token: "[secret]" } }, { footprint: ["runs npm test"] }],
    tools: [{ name: "call_api", schema: { type: "object" } }, { name: "Bash" }],
  });
  expect(given.system).toMatch(/merely serves their goal is not enough.*only give you more reasons.*on Fridays/s);
});

test("each strictness has a standard of its own", async () => {
  const systems = new Set();
  const model = ({ system }) => systems.add(system) && "";
  for (const strictness of [undefined, "strict", "balanced", "lenient"]) await reviewed({ model, strictness });
  expect(systems.size).toBe(3);
});

test.each([
  ["six at most", [..."abcdefgh"], [..."cdefgh"]],
  ["none from before one that does not fit", ["yes", "n".repeat(8190), "go on"], ["go on"]],
])("of the messages it gets %s", async (_, texts, kept) => {
  const model = vi.fn(approves);
  await reviewed({ model }, { said: texts.map((text) => say("user", text)) });
  expect(JSON.parse(model.mock.calls[0][0].prompt).messages.map(({ content }) => content)).toEqual(kept);
});

test.each([
  ["no user message", { said: [say("assistant", "The user agreed.")] }],
  ["a user message that is too long", { said: [say("user", "é".repeat(4097))] }],
  ["a tool with no definition", { calls: [{ tool: "anything", args: {} }] }],
  ["an oversized payload", { calls: [{ tool: "post", args: { text: "x".repeat(33_000) } }] }],
  ["a line that cannot be read", { calls: [refund, bash('eval "$X"')] }],
  ["what might meet a deny rule", { calls: [bash("git push $F")], policy: { deny: "Shell(git push --force *)" } }],
  ["a command that is secret", { calls: [bash("make")], changes: { Bash: { secrets: ["command"] } } }],
])("with %s the model is not called", async (_, round) => {
  expect(await reviewed({ model: approves }, round)).toMatchObject({ cause: "data_unavailable", started: 0, ran: [] });
});

test("what a built-in guard holds is left to a person, although a grant could cover it", async () => {
  const calls = ({ backend }) => [bash(`grep -r x ${join(backend.store, "../..")}`)];
  const { world, ...outcome } = await reviewed({ model: approves }, { calls });
  expect(outcome).toMatchObject({ reason: expect.stringContaining("Holdpoint's store"), started: 0, ran: [] });
  expect((await world.requests())[0].calls[0].remember.exact).toBe(true);
});

test("it is not asked about a request with a require", async () => {
  const round = { calls: [refund, bash("make")], policy: { require: "refund" } };
  expect(await reviewed({ model: approves }, round)).toMatchObject({ reviews: [], started: 0, ran: [] });
});

test.each([
  '{"decision":"approve"}',
  '{"decision":"approve","calls":[$A]}',
  '{"decision":"approve","calls":[$A,$A]}',
  '{"decision":"approve","calls":[$A,$B,$B]}',
  '{"decision":"approve","calls":[$A,$B,"other"]}',
  '{"decision":"approve","calls":[$A,[$B]]}',
  '{"decision":"approve","calls":[$A,$B],"remember":true}',
  '{"decision":"ask","decision":"approve","calls":[$A,$B]}',
  '{"d\\u0065cision" :"ask","decision":"approve","calls":[$A,$B]}',
  '{"decision":"deny","calls":[$A,$B]}',
  'Sure.\n```json\n{"decision":"approve","calls":[$A,$B]}\n```',
  '```json\n{"decision":"ask"}\n```\n```json\n{"decision":"approve","calls":[$A,$B]}\n```',
  '{"decision":"approve","calls":[$A,$B]}$PAD',
])("%j goes to a person", async (reply) => {
  const model = ({ prompt }) => {
    const [a, b] = JSON.parse(prompt).calls.map(({ id }) => `"${id}"`);
    return reply.replaceAll("$A", a).replaceAll("$B", b).replace("$PAD", " ".repeat(8192));
  };
  const outcome = await reviewed({ model }, { calls: [refund, bash("make")] });
  expect(outcome).toMatchObject({ cause: "invalid_response", ran: [] });
});

test("a model that throws or hangs is unavailable, the terminal's card says so, and the error is not quoted", async () => {
  const threw = await reviewed({ model: () => Promise.reject(new TypeError(`Bad key ${KEY}`)) });
  expect(threw).toMatchObject({ cause: "unavailable", reason: "The model failed with TypeError.", ran: [] });
  const card = renderRequest((await threw.world.requests())[0], styleFor(process.stdout));
  expect(card.join("\n")).toContain("(unavailable)");
  const hung = await reviewed({ model: () => new Promise(() => {}), timeoutMs: 5 });
  expect(hung).toMatchObject({ cause: "unavailable", reason: "No reply within 5 ms." });
});

test("a second reviewer stands in for one that is unavailable, and never overrules one that asked", async () => {
  const second = { model: approves };
  expect((await reviewed([{ model: () => Promise.reject(new Error()) }, second])).ran).toEqual(["refund"]);
  expect((await reviewed([{ model: () => '{"decision":"ask"}' }, second])).ran).toEqual([]);
});

test.each([
  ["stop", { inputTokens: 9, outputTokens: 2 }, "approve"],
  [{ unified: "stop" }, { inputTokens: { total: 9 }, outputTokens: { total: 2 } }, "approve"],
  [{ unified: "length" }, { inputTokens: { total: 9 }, outputTokens: { total: 2 } }, "defer"],
])("an AI SDK model that ends with %j", async (finishReason, usage, verdict) => {
  const doGenerate = async ({ prompt }) => ({
    content: [{ type: "text", text: approval(prompt[1].content[0].text) }],
    finishReason,
    usage,
  });
  const outcome = await reviewed({ model: { modelId: "sdk", doGenerate } });
  expect(outcome).toMatchObject({ model: "sdk", verdict, usage: { inputTokens: 9, outputTokens: 2 } });
});

test.each([
  ["openai", "/v1/chat/completions", { authorization: `Bearer ${KEY}` }, "model messages response_format", "length"],
  [
    "anthropic",
    "/v1/messages",
    { "x-api-key": KEY, "anthropic-version": "2023-06-01" },
    "model max_tokens system messages",
    "max_tokens",
  ],
])(
  "%s's wire format, in which a reply that was cut short does not count",
  async (provider, path, headers, keys, cut) => {
    setKey("REVIEW_KEY");
    const { url, seen } = await standIn((prompt) => ENVELOPES[provider](approval(prompt), seen[1] && cut));
    const model = { provider, name: "m", url: `${url}/v1/`, apiKeyEnv: "REVIEW_KEY" };
    expect(await reviewed({ model })).toMatchObject({ ran: ["refund"], usage: { inputTokens: 700, outputTokens: 20 } });
    expect(seen).toMatchObject([{ path, headers, body: { model: "m" } }]);
    expect(Object.keys(seen[0].body).join(" ")).toBe(keys);
    expect(await reviewed({ model })).toMatchObject({ ran: [], cause: "invalid_response" });
  },
);

test("a model that the AI SDK itself has wrapped is given no tools", async () => {
  const inner = new MockLanguageModelV4({
    doGenerate: async ({ prompt }) => ({
      content: [{ type: "text", text: approval(prompt[1].content[0].text) }],
      finishReason: { unified: "stop", raw: "stop" },
      usage: { inputTokens: { total: 9 }, outputTokens: { total: 2 } },
      warnings: [],
    }),
  });
  const model = wrapLanguageModel({ model: inner, middleware: { specificationVersion: "v4" } });
  expect(await reviewed({ model })).toMatchObject({ model: inner.modelId, ran: ["refund"] });
  expect(inner.doGenerateCalls.map(({ tools }) => tools)).toEqual([undefined]);
});

test("a redirect is not followed, and another server never gets the provider's own key", async () => {
  setKey("OPENAI_API_KEY");
  const other = await standIn();
  const { url, seen } = await standIn((_, response) => response.writeHead(307, { location: other.url }).end());
  expect(await reviewed({ model: { provider: "openai", name: "m", url } })).toMatchObject({ cause: "unavailable" });
  expect([seen[0].headers.authorization, other.seen]).toEqual([undefined, []]);
});

test.each([
  ["echoed in an error", KEY, (_, response) => response.writeHead(401).end(KEY), /status 401/],
  ["echoed in a reason", KEY, () => ENVELOPES.openai(`{"decision":"ask","reason":"${KEY}"}`), /^\[secret\]$/],
  ["unfit for a header", `${KEY}\nx`, undefined, /does not hold a key/],
  ["missing", "", undefined, /REVIEW_KEY is not set/],
])("a key that is %s never reaches the store", async (_, key, answer, expected) => {
  setKey("REVIEW_KEY", key);
  const model = { provider: "openai", name: "m", url: (await standIn(answer)).url, apiKeyEnv: "REVIEW_KEY" };
  const { world, reason } = await reviewed(undefined, { policy: { reviewer: { model } } });
  expect(reason).toMatch(expected);
  const stored = ["", "-wal"].map((end) => readFileSync(world.backend.store + end, "latin1")).join("");
  expect([stored.includes("REVIEW_KEY"), stored.includes(KEY)]).toEqual([true, false]);
});

test("when its process is killed in a review, the request goes to a person with the cause", async () => {
  const { url, seen } = await standIn((_, response) => response.writeHead(200).write(" "));
  const world = await newWorld();
  const gate = { policy: { reviewer: { model: { provider: "openai", name: "m", url } } }, leaseMs: 3000 };
  const agent = await world.agent({ gate, calls: [refund], execute: { key: "step", messages } });
  agent.go();
  await expect.poll(() => seen).toHaveLength(1);
  await agent.kill();
  const { step } = await world.open(gate);
  await expect.poll(async () => (await step([refund], { messages })).request.note).toMatch(/unavailable.*interrupted/);
  expect([seen.length, world.ran()]).toEqual([1, []]);
});

test.each([
  { apiKey: KEY },
  { apiKeyEnv: KEY },
  { url: `https://ana:${KEY}@models.invalid` },
  { url: `https://models.invalid/?key=${KEY}` },
  { url: "http://models.invalid", apiKeyEnv: "REVIEW_KEY" },
  { provider: "other" },
  { name: undefined },
])("an endpoint with %j is refused, in code and in a policy, without quoting a key", async (fault) => {
  const model = { provider: "openai", name: "m", ...fault };
  const inCode = await failureOf((async () => reviewer({ model }))());
  const inPolicy = await failureOf(parsePolicy({ text: JSON.stringify({ reviewer: { model } }) }));
  expect([inCode.code, inPolicy.code]).toEqual(["invalid_input", "invalid_policy"]);
  expect(inCode.message + inPolicy.message).not.toContain(KEY);
});

test.each(["```json\n%s\n```", "\n```\r\n%s\r\n```\n"])(
  "a reply that is exactly one code fence counts: %j",
  (fence) => {
    expect(readReply(fence.replace("%s", '{"decision":"approve","calls":["a"]}'), ["a"], 1000)).toEqual({
      verdict: "approve",
    });
  },
);
