import { expect, onTestFinished, test } from "vitest";
import { appendEvents } from "../../src/store/events.js";
import { Feed } from "../../src/store/feed.js";
import { openSqlite } from "../../src/store/sqlite/open.js";
import { scratchFolder } from "../support/scratch.js";

const THREAD = { owner: "ana", thread: "t" };
const append = (tx, ...runs) =>
  appendEvents(
    tx,
    THREAD,
    runs.map((run) => ({ type: "run.cancelled", run })),
  );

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
