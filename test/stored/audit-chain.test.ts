import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { addAccount } from "../../src/accounts/accounts.js";
import { verifyTrail } from "../../src/audit/verify.js";
import { CHAIN_START, eventDigest, sealAfter } from "../../src/store/chain.js";
import { appendSystemEvent } from "../../src/store/events.js";
import { readTrail } from "../../src/store/trail.js";
import { openStore } from "../../src/wiring/open-store.js";
import { draw, pick } from "../proof/seeded.mjs";
import { scratchFolder } from "../support/scratch.js";
import { checkpointOf, database, openOn, rowsIn, scratchStore, tamper, verified } from "../support/stores.js";
import { lookup, refund } from "../support/world.js";

/** Allowed, edited and denied calls, with events from longer transactions among them, which leave gaps on PostgreSQL. */
async function filledStore() {
  const store = scratchStore();
  const { gate, inbox, run, step } = await openOn(store);
  for (const turn of [1, 2]) {
    await step([lookup], `allowed ${turn}`);
    const { id, request } = await step([refund], `edited ${turn}`);
    await inbox.approve(request.id, { by: "ana", args: { order: "A1", amount: turn } });
    await gate.resume(id);
    await run.child().cancel();
    await inbox.deny((await step([refund], `denied ${turn}`)).request.id, { by: "bo", comment: "Asked twice" });
  }
  await gate.close();
  return store;
}

/** Gives a function that verifies the trail after some statements, and then undoes them. */
async function rehearsing(store) {
  const opened = await openStore(store);
  onTestFinished(() => opened.close());
  return (change, expected) =>
    opened
      .write(async (tx) => {
        if (typeof change === "function") await change(tx);
        else for (const statement of change) await tx.run(statement);
        throw await verifyTrail(readTrail(tx), expected);
      })
      .catch((found) => (found instanceof Error ? Promise.reject(found) : found));
}

/** What somebody who has read the source would do after changing the trail. */
async function rebuildChain(tx) {
  let head = CHAIN_START;
  for (const row of await tx.all("SELECT * FROM events ORDER BY seq")) {
    head = sealAfter(head, row.seq, eventDigest(row.salt, row));
    await tx.run("UPDATE events SET link = ?, follows = ? WHERE seq = ?", head.link, head.follows, row.seq);
  }
}

const COPY = "at, owner, thread, gate, round_id, data";
const EDITS = [
  "data = data || ' '",
  "at = at + 1",
  "owner = 'eve'",
  "thread = 'other'",
  "gate = 'other'",
  "round_id = 'other'",
  "salt = 'x' || salt",
  "link = 'x' || link",
  "link = NULL",
];

test("verify names the place of each change, removal, swap, addition and cut", async () => {
  const store = await filledStore();
  const checkpoints = [await checkpointOf(store)];
  const seqs = (await rowsIn(store, "SELECT seq FROM events ORDER BY seq")).map(({ seq }) => Number(seq));
  const [last, after] = [seqs.at(-1), await rehearsing(store)];
  const faultAfter = async (...args) => (await after(...args)).fault;
  const at = (seq, kind) => ({ cursor: String(seq), ...(kind && { kind }) });
  expect(await after([], { checkpoints, complete: true })).toMatchObject({ fault: undefined, events: seqs.length });
  const reworded = await faultAfter(["UPDATE events SET data = replace(data, 'Asked twice', 'Asked once')"]);
  expect(reworded, "an approver's comment").toMatchObject({ kind: "changed" });

  for (const [seed, edit] of [...EDITS, ...EDITS].entries()) {
    const index = Math.floor(draw(seed, "place") * (seqs.length - 1));
    const [seq, other] = [seqs[index], pick(seqs.slice(index + 1), seed, "other")];
    const gap = (seqs[index - 1] ?? 0) + 1;
    expect(await faultAfter([`UPDATE events SET ${edit} WHERE seq = ${seq}`]), edit).toMatchObject(at(seq, "changed"));
    expect(await faultAfter([`DELETE FROM events WHERE seq = ${seq}`])).toMatchObject({
      ...at(gap, "missing"),
      message: expect.stringContaining(`${seq} is missing`),
    });
    const move = (from, to) => `UPDATE events SET seq = ${to} WHERE seq = ${from}`;
    expect((await faultAfter([move(seq, 9999), move(other, seq), move(9999, other)])).message).toMatch(
      new RegExp(`vent ${seq} (was changed, or )?is out of place`),
    );

    const append = (columns) =>
      `INSERT INTO events (seq, ${columns}) SELECT ${last + 1}, ${columns} FROM events WHERE seq = ${seq}`;
    expect(await faultAfter([append(COPY)])).toMatchObject(at(last + 1, "added"));
    expect(await faultAfter([append(`${COPY}, salt, link`)])).toMatchObject(at(last + 1, "changed"));

    // The rest leave a chain that holds, so only the checkpoint shows them.
    const cut = [`DELETE FROM events WHERE seq >= ${seq}`];
    expect(await faultAfter(cut)).toBeUndefined();
    expect(await faultAfter(cut, { checkpoints })).toMatchObject(at(gap, "missing"));
    const forge = (tx) => tx.run(append(`${COPY}, salt`)).then(() => rebuildChain(tx));
    expect((await after(forge, { checkpoints })).afterCheckpoint).toEqual({ events: 1, from: String(last + 1) });
    expect(await faultAfter(forge, { checkpoints, complete: true })).toMatchObject(at(last + 1, "added"));
  }
});

test("a chain that was rebuilt verifies alone, and checkpoints say between which two it was changed", async () => {
  const store = scratchStore();
  const { inbox, step } = await openOn(store);
  const checkpoints = [];
  for (const by of ["ana", "bo", "cy"]) {
    await inbox.approve((await step([refund], by)).request.id, { by });
    checkpoints.push(await checkpointOf(store));
  }
  const after = await rehearsing(store);
  const blameEve = (tx) =>
    tx.run(`UPDATE events SET data = replace(data, '"bo"', '"eve"')`).then(() => rebuildChain(tx));
  expect((await after(blameEve)).fault).toBeUndefined();
  const [from, to] = [Number(checkpoints[0].cursor) + 1, checkpoints[1].cursor];
  expect((await after(blameEve, { checkpoints })).fault).toMatchObject({
    kind: "rewritten",
    message: expect.stringContaining(`from ${from} to ${to} `),
  });
});

test("an event cannot be passed off as erased", async () => {
  const store = await filledStore();
  const { gate } = await openOn(store);
  await gate.run({ owner: "bo" }).execute([lookup]);
  const { erasure } = await gate.erase({ owner: "bo" });
  await gate.close();
  const checkpoints = [await checkpointOf(store)];
  const after = await rehearsing(store);
  const hide = async (tx, claimed) => {
    const [row] = await tx.all("DELETE FROM events WHERE seq = 3 RETURNING *");
    const values = [eventDigest(row.salt, row), row.link, claimed];
    await tx.run("INSERT INTO erased_events (seq, digest, link, erasure) VALUES (3, ?, ?, ?)", ...values);
  };
  for (const claimed of ["made-up", erasure]) {
    expect((await after((tx) => hide(tx, claimed))).fault).toMatchObject({ cursor: "3", kind: "erased" });
  }

  // With a forged record it looks like a real erasure, which a checkpoint can only date.
  const opened = await openStore(store);
  onTestFinished(() => opened.close());
  await opened.write(async (tx) => {
    await hide(tx, "forged");
    await appendSystemEvent(tx, { type: "events.erased", erasure: "forged", events: 1 });
  });
  expect(await verified(store, { checkpoints })).toMatchObject({ fault: undefined, afterCheckpoint: { erased: 1 } });
});

test("gates that write at once make one chain, which is sealed without anybody asking", async () => {
  const store = scratchStore();
  const gates = [await openOn(store), await openOn(store), await openOn(store)];
  await Promise.all(gates.flatMap(({ gate }) => [1, 2, 3, 4].map(() => gate.run().execute([lookup]))));
  await expect.poll(() => verified(store)).toMatchObject({ fault: undefined, events: 48, unsealed: 0 });
});

test.runIf(database === "postgres")(
  "writers do not wait for the chain, and an unsealed event's change shows",
  async () => {
    const store = scratchStore();
    const { step } = await openOn(store);
    const sealer = await openStore(store);
    onTestFinished(() => sealer.close());
    await sealer.write(async (tx) => {
      await tx.lock("SELECT name FROM settings WHERE name = 'chain'");
      expect((await step([lookup])).status).toBe("done");
      expect(await verifyTrail(readTrail(tx))).toMatchObject({ fault: undefined, events: 4, unsealed: 4 });
      await tamper(store, "UPDATE events SET owner = 'eve' WHERE seq = 2");
      expect((await verifyTrail(readTrail(tx))).fault).toMatchObject({ cursor: "2" });
    });
    // Sealing does not make it good.
    expect((await verified(store, { checkpoints: [await checkpointOf(store)] })).fault).toMatchObject({ cursor: "2" });
  },
);

test("changes of policy and of access are on the trail, and are listed and heard only on request", async () => {
  const [store, policy] = [scratchStore(), join(scratchFolder(), "holdpoint.yaml")];
  const texts = ["ask: [refund]\n", "ask: [refund]\ndeny: [add]\n"];
  const heard = [];
  let inbox;
  for (const [key, text] of [texts[0], ...texts].entries()) {
    writeFileSync(policy, text);
    const opened = await openOn(store, { policy });
    opened.gate.on("*", ({ type }) => heard.push(type));
    await opened.step([lookup], String(key));
    inbox = opened.inbox;
  }
  const opened = await openStore(store);
  await addAccount(opened, "bo", { admin: true }, { name: "cy" }).finally(() => opened.close());

  const [before, now] = texts.map((text) => createHash("sha256").update(text).digest("hex").slice(0, 16));
  const events = await inbox.events({ system: true });
  expect(events.filter((event) => event.policy || !event.owner)).toMatchObject([
    { type: "call.submitted", policy: before },
    { type: "call.submitted", policy: before },
    { type: "policy.changed", source: policy, previous: before, policy: now },
    { type: "call.submitted", policy: now },
    { type: "access.changed", by: "cy", action: "user.added", name: "bo" },
  ]);
  expect(await inbox.events()).toEqual(events.filter(({ owner }) => owner));
  expect(heard.filter((type) => !type.startsWith("call."))).toEqual([]);
});
