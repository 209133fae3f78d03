// The providers' formats. The shared contract is in frameworks.test.ts.
import { expect, test } from "vitest";
import { answerAnthropic, answerOpenAI } from "../../src/adapters/messages/index.js";
import { codeOf, newWorld } from "../support/world.js";

const user = { role: "user", content: "Go." };
const called = (...calls) => ({
  role: "assistant",
  tool_calls: calls.map(([id, name, args]) => ({ id, type: "function", function: { name, arguments: args } })),
});
const use = { type: "tool_use", id: "t1", name: "anything", input: {} };
const OPEN = { policy: { mode: "open" } };

test("broken arguments and unknown tools each get a result, and two calls with one id get two ids", async () => {
  const world = await newWorld();
  const { run } = await world.open(OPEN);
  const turn = called(
    ["a", "add", "{a"],
    ["b", "add", "null"],
    ["c", "nothing", "{}"],
    ["d", "anything", ""],
    ["d", "anything", "{}"],
  );
  const given = Object.freeze([user, structuredClone(turn)]);
  const { messages } = await answerOpenAI(run, given);
  expect(messages.slice(2).map(({ tool_call_id, content }) => [tool_call_id, content])).toEqual([
    ["a", expect.stringContaining("arguments are invalid")],
    ["b", expect.stringContaining("not null")],
    ["c", expect.stringContaining("tool is unknown")],
    ["d", "done"],
    ["d_2", "done"],
  ]);
  expect([given[1], messages[1].tool_calls[0]]).toEqual([turn, turn.tool_calls[0]]);
  expect((await answerOpenAI(run, messages.slice(0, 2))).messages).toEqual(messages);
  expect(world.ran()).toEqual(["anything", "anything"]);
});

test("thinking blocks are left alone, and a tool's content blocks stay blocks", async () => {
  const image = [{ type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } }];
  const { run } = await (await newWorld()).open({ ...OPEN, changes: { anything: { result: () => image } } });
  const turn = { role: "assistant", content: [{ type: "thinking", thinking: "Hm.", signature: "s" }, use] };
  const answer = { role: "user", content: [{ type: "tool_result", tool_use_id: "t1", content: image }] };
  expect((await answerAnthropic(run, [user, turn])).messages).toEqual([user, turn, answer]);
});

test("a call that ran, but whose result was not saved, is found though the history has been trimmed", async () => {
  const world = await newWorld();
  const { run } = await world.open(OPEN);
  const turn = { role: "assistant", content: [use] };
  await answerAnthropic(run, [{ role: "user", content: "Hello." }, user, turn]);
  const { messages } = await answerAnthropic(run, [user, turn, user]);
  expect(messages[2].content).toEqual([expect.not.objectContaining({ is_error: true })]);
  expect(world.ran()).toHaveLength(1);
});

test("an open call that was never submitted, and has been talked past, is closed without running", async () => {
  const world = await newWorld();
  const { messages } = await answerAnthropic((await world.open(OPEN)).run, [
    user,
    { role: "assistant", content: [use] },
    user,
  ]);
  expect(messages[2].content).toMatchObject([{ is_error: true, content: expect.stringContaining("no record of it") }]);
  expect(world.ran()).toEqual([]);
});

test("a single message in place of the conversation is refused", async () => {
  const { run } = await (await newWorld()).open();
  expect(await codeOf(answerOpenAI(run, called()))).toBe("invalid_input");
});

test("an abort ends the wait for a call that is running elsewhere", async () => {
  const world = await newWorld();
  let finish;
  const finished = new Promise((resolve) => {
    finish = resolve;
  });
  const slow = { ...OPEN, changes: { anything: { result: () => finished } } };
  const conversation = [user, called(["a", "anything", "{}"])];
  const first = answerOpenAI((await world.open(slow)).run, conversation);
  await expect.poll(() => world.ran()).toEqual(["anything"]);
  const second = await answerOpenAI((await world.open(slow)).run, conversation, { signal: AbortSignal.abort() });
  finish("done");
  expect([second.status, (await first).messages.at(-1).content]).toEqual(["pending", "done"]);
});
