// A history that has lost calls, and a message that is sent twice. The model calls again unless it sees its call.
import { expect, test } from "vitest";
import { newId } from "../../src/core/ids.js";
import { PROMPT } from "./drivers/cast.mjs";
import { call, resultsIn } from "./stage.js";

const refund = call("r", "refund", { order: "A1", amount: 500 });
const lookup = call("l", "lookup", { order: "A1" });
const OPEN = { gate: { policy: { mode: "open" } } };

/** Starts anew from the user's messages alone, in the same thread. */
const post = (chat, prompts, more) => chat.start({ prompts, conversation: newId(), ...more });
const keyed = (key, ...script) => ({ hold: { key }, scripts: { main: script } });

export function lostHistory(begin) {
  test.each([
    ["before the user's next words", [PROMPT, "Any news?"]],
    ["though none of its messages is left", ["Any news?"]],
  ])("a paid refund that the history has lost is told once, %s", async (_, prompts) => {
    const chat = await begin([[refund]]);
    const paused = await chat.start();
    await chat.approve();
    await chat.resume(paused);
    const conversation = newId();
    const stale = await post(chat, prompts, { conversation });
    for (const { seen } of [stale, await chat.resume(stale, { conversation, say: "Thanks." })]) {
      expect(resultsIn(seen.at(-1))).toEqual([expect.stringMatching(/ran and succeeded.*refunded/s)]);
      expect(
        seen
          .at(-1)
          .map((item) => Object.keys(item)[0])
          .slice(0, 4),
      ).toEqual(["user", "call", "result", "user"]);
    }
    expect([chat.ran(), await chat.inbox.list()]).toEqual([["refund"], []]);
  });

  test("a lost request that the user has written past is withdrawn, and the model is told", async () => {
    const chat = await begin([[refund]]);
    await chat.start();
    const { seen } = await post(chat, [PROMPT, "Never mind."]);
    expect(resultsIn(seen.at(-1))).toEqual([expect.stringContaining("cancelled before it started")]);
    expect([chat.ran(), await chat.inbox.list()]).toEqual([[], []]);
  });

  test("another branch's request stays open, and the model is told that it waits", async () => {
    const chat = await begin([[refund]]);
    const paused = await chat.start();
    const { seen } = await post(chat, ["Something else."]);
    expect(resultsIn(seen.at(-1))).toEqual([expect.stringContaining("it was sent for approval")]);
    await chat.approve();
    await chat.resume(paused);
    expect(chat.ran()).toEqual(["refund"]);
  });

  test("conversations that share the default thread learn nothing of each other", async () => {
    const chat = await begin([[refund]], { run: { thread: undefined } });
    await chat.start();
    expect((await post(chat, [PROMPT, "Any news?"])).seen).toEqual([[{ user: PROMPT }, { user: "Any news?" }]]);
    await chat.requests(2);
  });

  test("a message that is sent twice at once under one key runs each call once, whatever its ids", async () => {
    const chat = await begin([], OPEN);
    const script = (id) => [[{ ...refund, id: `${id}1` }], [{ ...refund, id: `${id}2` }]];
    const both = await Promise.all(
      ["a", "b"].map((id, on) => post(chat, [PROMPT], { on, ...keyed("m1", ...script(id)) })),
    );
    for (const { transcript } of both) expect(resultsIn(transcript)).toEqual(["refunded", "refunded"]);
    expect(chat.ran()).toEqual(["refund", "refund"]);
  });

  test("a repeat that rewords or regroups its call, even under the same id, is told what the first did", async () => {
    const chat = await begin([], OPEN);
    await post(chat, [PROMPT], keyed("m1", [lookup, refund]));
    const reworded = { ...refund, args: { order: "a1", amount: 500 } };
    const { transcript } = await post(chat, [PROMPT], keyed("m1", [reworded], [{ ...reworded, id: "y" }]));
    expect(resultsIn(transcript)).toEqual(Array(2).fill(expect.stringMatching(/acted on already.*"A1".*refunded/s)));
    expect(chat.ran()).toEqual(["lookup", "refund"]);
  });

  test("a repeat that gives the paid call's id to another tool's call pays nothing more", async () => {
    const chat = await begin([], OPEN);
    await post(chat, [PROMPT], keyed("m1", [refund]));
    await post(chat, [PROMPT], keyed("m1", [{ ...lookup, id: refund.id }], [{ ...refund, id: "next" }]));
    expect(chat.ran()).toEqual(["refund", "lookup"]);
  });

  test("a repeat may differ from a call that was refused, as when the user corrects their message", async () => {
    const policy = { mode: "open", deny: [{ tool: "refund", when: "args.amount > 100" }] };
    const chat = await begin([], { gate: { policy } });
    await post(chat, [PROMPT], keyed("m1", [refund]));
    await post(chat, ["Only 5."], keyed("m1", [call("x", "refund", { order: "A1", amount: 5 })]));
    expect(chat.effects()).toMatchObject([{ args: { amount: 5 } }]);
  });

  test("a repeat of a paused turn shares its card, and can be resumed", async () => {
    const chat = await begin([]);
    await post(chat, [PROMPT], keyed("m1", [refund]));
    const again = { conversation: newId(), ...keyed("m1", [{ ...refund, id: "again" }]) };
    const paused = await post(chat, [PROMPT], again);
    await chat.approve({ args: { order: "A1", amount: 5 } });
    const { transcript } = await chat.resume(paused, { ...again, hold: {} });
    expect([transcript[1].args.amount, chat.effects().map(({ args }) => args.amount)]).toEqual([5, [5]]);
  });
}
