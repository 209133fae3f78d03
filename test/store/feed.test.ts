import { expect, onTestFinished, test, vi } from "vitest";
import { appendEvent } from "../../src/store/events.js";
import { Feed } from "../../src/store/feed.js";
import { openSqlite } from "../../src/store/sqlite/open.js";
import { scratchFolder } from "../support/scratch.js";

const THREAD = { owner: "ana", thread: "t" };
async function append(tx, ...runs) {
  for (const run of runs) await appendEvent(tx, THREAD, { type: "run.cancelled", run });
}

async function listening() {
  const file = `${scratchFolder()}/store.db`;
  const [ours, theirs] = [await openSqlite(file), await openSqlite(file)];
  const feed = new Feed(ours);
  onTestFinished(() => Promise.all([feed.stop(), ours.close(), theirs.close()]));
  const heard = [];
  const hear = ({ event }) => heard.push(`${event.cursor} ${event.run}`);
  await feed.subscribe(undefined, hear, () => heard.push("doubt")).ready;
  return { ours, theirs, feed, heard };
}

test("events are heard once each and in order, whichever connection wrote them, and never if they were undone", async () => {
  const { ours, theirs, feed, heard } = await listening();
  const undone = (tx) => append(tx, "undone").then(() => Promise.reject(new Error("refused")));
  const many = Array.from({ length: 11 }, (_, index) => `many-${index}`);
  await Promise.allSettled([(tx) => append(tx, "a"), undone, (tx) => append(tx, ...many)].map(ours.write));
  await ours.write(undone).catch(() => {});
  await theirs.write((tx) => append(tx, "theirs"));
  await ours.write((tx) => append(tx, "z"));
  await feed.catchUp();
  expect(heard).toEqual(["a", ...many, "theirs", "z"].map((run, index) => `${index + 1} ${run}`));
});

test("if the store goes back in time, listeners are told, and hear the events that use the numbers again", async () => {
  const { ours, theirs, feed, heard } = await listening();
  await ours.write((tx) => append(tx, "kept", "lost"));
  await theirs.write(async (tx) => {
    await tx.run("DELETE FROM events WHERE seq = 2");
    await tx.run("UPDATE sqlite_sequence SET seq = 1 WHERE name = 'events'");
  });
  await feed.catchUp();
  await theirs.write((tx) => append(tx, "new"));
  await feed.catchUp();
  expect(heard).toEqual(["1 kept", "2 lost", "doubt", "2 new"]);
});

test("after the machine has slept, listeners are told, since a deadline may have passed", async () => {
  const { heard } = await listening();
  const now = Date.now.bind(Date);
  vi.spyOn(Date, "now").mockImplementation(() => now() + 3_600_000);
  await expect.poll(() => heard).toEqual(["doubt"]);
});

test("once the store has failed for long, listeners are told, and so can meet the fault themselves", async () => {
  const { ours, heard } = await listening();
  const read = vi.spyOn(ours, "select").mockRejectedValue(new Error("away"));
  await expect.poll(() => read.mock.calls.length).toBeGreaterThan(2);
  expect(heard).toEqual([]);
  const now = performance.now.bind(performance);
  vi.spyOn(performance, "now").mockImplementation(() => now() + 60_000);
  await expect.poll(() => heard).toContain("doubt");
});
