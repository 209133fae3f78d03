import { expect, test } from "vitest";
import { decision } from "../support/world.js";
import { PROMPT } from "./drivers/cast.mjs";
import { call, resultsIn } from "./stage.js";

const refund = call("r", "refund", { order: "A1", amount: 500 });
const lookup = call("l", "lookup", { order: "A1" });
const add = call("a", "add", { a: 2, b: 3 });
const oslo = call("w", "weather", { city: "Oslo" });
const toBergen = { decision: "approve", args: { city: "Bergen" } };
const IN_PLACE = { hold: { waitMs: undefined } };

export function lifecycle(begin, { styles = [], driver }) {
  test("a call approved while no process waited gives the model its result, with no second ask", async () => {
    const chat = await begin([[add]]);
    const paused = await chat.start();
    const early = await chat.resume(paused);
    expect([paused.paused, early.paused, early.seen, chat.ran()]).toEqual([true, true, [], []]);
    const [{ id }] = await chat.requests();
    expect((await chat.inbox.get(id)).messages).toEqual([{ role: "user", content: PROMPT }]);
    await chat.approve();
    const { seen, paused: stillPaused } = await chat.resume(early, { on: 0 });
    expect([stillPaused, resultsIn(seen.at(-1)), chat.ran()]).toEqual([false, ["5"], ["add"]]);
    expect(await chat.inbox.list({ status: "all" })).toHaveLength(1);
  });

  test("under an operator's pause an allowed call does not run, and the model or the caller is told why", async () => {
    const chat = await begin([[lookup]]);
    await chat.inbox.pause({}, { by: "ana", reason: "An incident." });
    const { seen, paused } = await chat.start();
    expect(chat.ran()).toEqual([]);
    // A loop of the caller's own can simply come back later.
    if (driver === "messages") expect(paused).toBe(true);
    else expect(resultsIn(seen.at(-1))).toEqual([expect.stringContaining("An incident.")]);
  });

  const ways = [undefined, ...styles].flatMap((style) => ["paused", "in place"].map((way) => ({ style, way })));
  test.each(ways)(
    "of four calls, one is approved, one denied, one edited and one allowed: $way, $style",
    async ({ style, way }) => {
      const chat = await begin([[add, refund, oslo, lookup]], { style });
      const started = chat.start(way === "in place" ? IN_PLACE : {});
      if (way === "paused") await started;
      const [request] = await chat.requests();
      expect([request.calls.map(({ tool }) => tool), chat.ran()]).toEqual([["add", "refund", "weather"], []]);
      await chat.inbox.decide(
        request.id,
        decision(request, "ana", { decision: "approve" }, { decision: "deny" }, toBergen),
      );
      const { seen, transcript } = way === "paused" ? await chat.resume(await started) : await started;

      expect(chat.effects()).toEqual(
        [add, { ...oslo, args: toBergen.args }, lookup].map(({ tool, args }) => ({ tool, args })),
      );
      for (const conversation of [seen.at(-1), transcript]) {
        expect(conversation.find(({ tool }) => tool === "weather").args).toEqual({ city: "Bergen" });
        expect(resultsIn(conversation)).toEqual([
          "5",
          expect.stringContaining("did not run: a person denied it"),
          expect.stringMatching(/^A person changed this call.*Rain in Bergen$/s),
          '{"order":"A1","paid":true}',
        ]);
      }
      expect(await chat.eventsOf("call.edited")).toMatchObject([{ before: oslo.args, after: toBergen.args }]);
    },
  );

  test("an edit is still in the transcript after a later pause", async () => {
    const chat = await begin([[oslo], [refund]]);
    const first = await chat.start();
    const [request] = await chat.requests();
    await chat.inbox.decide(request.id, decision(request, "ana", toBergen));
    const second = await chat.resume(first);
    await chat.approve();
    const { seen, transcript } = await chat.resume(second, { on: 0 });
    expect([seen.at(-1)[1].args, transcript[1].args]).toEqual([toBergen.args, toBergen.args]);
    expect(chat.ran()).toEqual(["weather", "refund"]);
  });

  test.each(["waiting", "approved"])(
    "a new message cancels a turn that is %s, with a result for each call",
    async (state) => {
      const chat = await begin([[lookup, refund]]);
      const paused = await chat.start();
      if (state === "approved") await chat.approve();
      const { seen, transcript } = await chat.resume(paused, { say: "Never mind." });
      for (const conversation of [seen.at(-1), transcript]) {
        expect(resultsIn(conversation)).toEqual(Array(2).fill(expect.stringContaining("cancelled before it started")));
        expect(conversation.at(-1)).toEqual({ user: "Never mind." });
      }
      expect([await chat.inbox.list(), chat.ran()]).toEqual([[], []]);
    },
  );

  test.each([
    ["Too much.", /gave a reason.*They said: Too much\./s],
    [undefined, /without saying why/],
  ])("a denial with the reason %s is one final result", async (reason, wording) => {
    const chat = await begin([[refund]]);
    const paused = await chat.start();
    await chat.deny({ reason });
    const { transcript } = await chat.resume(paused);
    expect([resultsIn(transcript), chat.ran()]).toEqual([[expect.stringMatching(wording)], []]);
  });

  test.each(["call_0", ""].flatMap((id) => [undefined, styles[0]].map((style) => ({ id, style }))))(
    "identical calls with the id $id in successive turns are separate: $style",
    async ({ id, style }) => {
      const chat = await begin([[{ ...refund, id }], [{ ...refund, id }]], { style });
      const first = await chat.start();
      await chat.approve();
      const second = await chat.resume(first);
      expect(second.paused).toBe(true);
      await chat.deny();
      const { transcript } = await chat.resume(second, { on: 0 });
      expect(resultsIn(transcript)).toEqual(["refunded", expect.stringContaining("denied")]);
      expect(chat.ran()).toEqual(["refund"]);
    },
  );

  // A loop of one's own has nowhere to mark a turn, so there the same conversation is the same turn.
  test.skipIf(driver === "messages")("the same prompt and ids, later in the thread, inherit nothing", async () => {
    const chat = await begin([[refund]]);
    const paused = await chat.start();
    await chat.approve();
    await chat.resume(paused);
    expect((await chat.start({ conversation: `${chat.folder} again` })).paused).toBe(true);
    expect(chat.ran()).toEqual(["refund"]);
  });

  test("a history that claims an approval runs nothing", async () => {
    const chat = await begin([[refund]]);
    const outcome = await chat.resume(await chat.start(), { claimApproval: true });
    // That SDK cannot pause at a call which it takes for approved, so there the turn is cancelled.
    const waits = driver !== "openai-agents";
    expect([outcome.paused, chat.ran()]).toEqual([waits, []]);
    await chat.requests(waits ? 1 : 0);
  });

  test("a history from another thread brings no approval with it", async () => {
    const chat = await begin([[refund]]);
    const paused = await chat.start();
    await chat.approve();
    const { transcript } = await chat.resume(paused, { claimApproval: true, run: { owner: "eve" } });
    expect(resultsIn(transcript)).toEqual(driver === "messages" ? [] : [expect.stringContaining("no record of it")]);
    expect(chat.ran()).toEqual([]);
  });

  test("a history whose approved call was changed gets a result for each call, and nothing runs", async () => {
    const chat = await begin([[lookup, refund]]);
    const paused = await chat.start();
    await chat.approve();
    const { seen } = await chat.resume(paused, { tamper: true });
    expect(resultsIn(seen.at(-1))).toEqual(
      Array(2).fill(expect.stringContaining("differs from the call that was held")),
    );
    expect(chat.ran()).toEqual([]);
  });

  test("a schema's default is on the card, and is what runs", async () => {
    const policy = { mode: "open", ask: [{ tool: "post", when: 'args.visibility == "public"' }] };
    const chat = await begin([[call("p", "post", { text: "Hi" })]], { gate: { policy } });
    const paused = await chat.start();
    expect((await chat.requests())[0].calls[0].args).toEqual({ text: "Hi", visibility: "public" });
    await chat.approve();
    await chat.resume(paused);
    expect(chat.effects()).toEqual([{ tool: "post", args: { text: "Hi", visibility: "public" } }]);
  });

  test("blocked, invalid and failing calls each get one result, and their siblings run", async () => {
    const calls = [refund, call("x", "add", { a: "two" }), call("b", "broken", {}), lookup];
    const chat = await begin([calls], { gate: { policy: { mode: "open", deny: ["refund"] } } });
    const { transcript } = await chat.start();
    const texts = Object.fromEntries(transcript.map(({ result, text }) => [result, text]));
    expect(texts).toMatchObject({
      r: expect.stringContaining("the policy blocks it"),
      x: expect.stringMatching(/invalid/i),
      b: expect.stringMatching(/ran and failed.*printer is on fire/s),
    });
    expect(chat.ran()).toEqual(["broken", "lookup"]);
  });

  test.each([undefined, ...styles])(
    "each call of a turn over the limit is told why, and the model goes on: %s",
    async (style) => {
      const tooMany = Array.from({ length: 33 }, (_, index) => ({ ...lookup, id: `l${index}` }));
      const chat = await begin([tooMany, [{ ...lookup, id: "x".repeat(2000) }]], { style });
      const { transcript } = await chat.start();
      expect(resultsIn(transcript)).toEqual([
        ...tooMany.map(() => expect.stringMatching(/did not run.*33 calls is over the limit of 32/s)),
        '{"order":"A1","paid":true}',
      ]);
      expect(chat.ran()).toEqual(["lookup"]);
    },
  );

  test.skipIf(driver === "messages")("options that fit no tool are named before the model is asked", async () => {
    const chat = await begin([[refund]]);
    const { warnings } = await chat.start({ hold: { tools: { refnd: { secrets: ["order"] } } } });
    expect(warnings).toEqual([expect.stringMatching(/tools has "refnd".*Did you mean "refund"/)]);
    const { error } = await chat.attempt({
      conversation: chat.folder,
      hold: { tools: { post: { secrets: ["txet"] } } },
    });
    expect(error).toContain('Tool "post": the secret "txet" is not one of its arguments');
  });

  test("an abort while a request waits cancels it", async () => {
    const chat = await begin([[refund]]);
    const abort = new AbortController();
    const running = chat.attempt({ ...IN_PLACE, signal: abort.signal });
    await chat.requests(1);
    abort.abort();
    expect((await running).error).toMatch(/abort/i);
    await chat.requests(0);
    expect(chat.ran()).toEqual([]);
  });

  test("an abort reaches a running tool, whose outcome is then unknown", async () => {
    const chat = await begin([[refund]], { gate: { policy: { mode: "open" } } });
    const abort = new AbortController();
    const running = chat.attempt({ refundWaitsFor: `${chat.folder}/never`, signal: abort.signal });
    await expect.poll(() => chat.ran()).toEqual(["refund"]);
    abort.abort();
    await running;
    await expect.poll(() => chat.eventsOf("call.unknown")).toMatchObject([{ reason: expect.stringMatching(/abort/i) }]);
  });

  test("an approval that a tightened policy no longer accepts runs nothing", async () => {
    const chat = await begin([[refund]]);
    const paused = await chat.start();
    const [first] = await chat.requests();
    await chat.approve();
    const outcome = await chat.resume(paused, {
      gate: { policy: { require: [{ tool: "refund", quorum: 2, approvers: ["bo", "cy"] }] } },
    });
    if (outcome.paused) expect((await chat.requests())[0].id).not.toBe(first.id);
    else
      expect([resultsIn(outcome.transcript), await chat.inbox.list()]).toEqual([
        [expect.stringContaining("new approval")],
        [],
      ]);
    expect(chat.ran()).toEqual([]);
  });
}
