// Each voter is a process with a connection of its own. All get ready, and then go at once.
import { expect, test } from "vitest";
import { sleep } from "../../src/runtime/signals.js";
import { bundled, start } from "../support/processes.js";
import { newWorld, refund, statuses } from "../support/world.js";

const RACES = 20;
const finance = (name) => ({ name, groups: ["finance"] });
const quorumOf = (quorum, more) => ({ require: [{ tool: "refund", approvers: ["finance"], quorum, ...more }] });
const approve = (name, more) => ["approve", { by: finance(name), ...more }];

async function newTrack(policy) {
  const world = await newWorld();
  const { step } = await world.open({ policy });
  const options = JSON.stringify(await world.backend.decider());
  const voters = [0, 1].map(() => start(process.execPath, [bundled("test/support/voter-process.mjs"), options]));
  await Promise.all(voters.map((voter) => voter.says("ready\n")));
  let races = 0;

  /** A new request. `race` gives each voter's status or error code, and `ran` the amounts that were then refunded. */
  async function hold() {
    const order = `order-${races++}`;
    const again = () => step([{ ...refund, args: { order, amount: 500 } }], { key: order });
    const { request } = await again();
    const answerOf = async (voter, [method, input]) => {
      const said = new Promise((resolve) => voter.child.stdout.once("data", resolve));
      voter.child.stdin.write(`${JSON.stringify([method, request.id, input])}\n`);
      return (await said).trim();
    };
    return {
      request,
      order,
      again,
      vote: (name) => world.inbox.approve(request.id, { by: finance(name) }),
      // Who is told first takes turns.
      race: (...moves) => {
        const turns = races % 2 ? [...moves.entries()] : [...moves.entries()].reverse();
        const answers = [];
        for (const [index, move] of turns) answers[index] = answerOf(voters[index], move);
        return Promise.all(answers);
      },
      async ran() {
        await again();
        return world.effects().flatMap(({ args }) => (args.order === order ? args.amount : []));
      },
    };
  }
  return { world, hold };
}

async function eachRace(policy, check) {
  const { hold } = await newTrack(policy);
  for (let i = 0; i < RACES; i++) await check(await hold());
}

test("of two last votes one decides, and the call runs once", () =>
  eachRace(quorumOf(2), async ({ vote, race, ran }) => {
    await vote("bob");
    expect((await race(approve("cyd"), approve("dee"))).sort()).toEqual(["already_decided", "decided"]);
    expect(await ran()).toEqual([500]);
  }));

test("two votes that make the quorum together are both counted", () =>
  eachRace(quorumOf(2), async ({ race, ran }) => {
    expect((await race(approve("bob"), approve("cyd"))).sort()).toEqual(["decided", "waiting"]);
    expect(await ran()).toEqual([500]);
  }));

test("one person, voting twice at once under two spellings, runs nothing", () =>
  eachRace(quorumOf(2), async ({ race, ran, again }) => {
    expect(await race(approve("bob"), approve("cli:Bob"))).toEqual(["waiting", "waiting"]);
    expect(await ran()).toEqual([]);
    expect((await again()).request.calls[0].approvedBy).toHaveLength(1);
  }));

test("a last vote against an edit: the call runs as it was voted on, or the edit waits for a second person", () =>
  eachRace(quorumOf(2), async ({ request, order, vote, race, ran, again }) => {
    const { fingerprint } = request;
    await vote("bob");
    const answers = await race(
      approve("cyd", { fingerprint }),
      approve("dee", { fingerprint, args: { order, amount: 9000 } }),
    );
    if (answers[0] === "decided") return expect([answers[1], await ran()]).toEqual(["already_decided", [500]]);
    expect([answers, await ran()]).toEqual([["stale_fingerprint", "waiting"], []]);
    expect((await again()).request.calls).toMatchObject([{ args: { amount: 9000 }, approvedBy: ["dee"] }]);
  }));

test("a last vote against a denial: only one is accepted, and it is the one that takes effect", () =>
  eachRace(quorumOf(2), async ({ vote, race, ran }) => {
    await vote("bob");
    const answers = await race(approve("cyd"), ["deny", { by: finance("dee") }]);
    expect(answers.toSorted()).toEqual(["already_decided", "decided"]);
    expect(await ran()).toEqual(answers[0] === "decided" ? [500] : []);
  }));

test("a first vote against a denial never undoes the denial", () =>
  eachRace(quorumOf(2), async ({ race, ran, again }) => {
    expect((await race(approve("cyd"), ["deny", { by: finance("dee") }]))[1]).toBe("decided");
    expect([await ran(), statuses(await again())]).toEqual([[], ["denied"]]);
  }));

test("votes against the deadline: the call runs only if both came in time", async () => {
  const { world, hold } = await newTrack(quorumOf(2, { expiresIn: "150ms" }));
  for (let i = 0; i < RACES; i++) {
    const { request, race, ran, again } = await hold();
    // On a very slow machine it may have expired before the agent heard of it.
    if (!request?.expiresAt) continue;
    const deadline = Date.parse(request.expiresAt);
    // From well before it to just after. However long this takes, what follows must hold.
    await sleep(deadline - Date.now() - 3 * (RACES - 3 - i));
    const [answers] = await Promise.all([race(approve("bob"), approve("cyd")), world.inbox.list()]);
    const amounts = await ran();
    const events = await world.inbox.events({ round: request.round });
    const times = (...types) => events.filter(({ type }) => types.includes(type)).map(({ at }) => Date.parse(at));
    expect(times("request.decided", "request.expired")).toHaveLength(1);
    expect(times("request.voted", "request.decided", "call.running").filter((at) => at >= deadline)).toEqual([]);
    expect([amounts, statuses(await again())]).toEqual(amounts.length > 0 ? [[500], ["succeeded"]] : [[], ["expired"]]);
    if (answers.includes("request_expired")) expect(amounts).toEqual([]);
  }
});
