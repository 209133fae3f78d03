import { PassThrough, Writable } from "node:stream";
import { expect, test } from "vitest";
import { renderValue } from "../../src/approvers/terminal/render-value.js";
import { styleFor } from "../../src/approvers/terminal/style.js";
import { terminalApprover } from "../../src/index.js";
import { CLI_ACTOR } from "../support/cli.js";
import { newWorld, refund, statuses } from "../support/world.js";

const add = { id: "c-add", tool: "add", args: { a: 2, b: 3 } };

/** A terminal approver on streams, and behind it one that shows whether it deferred. */
async function onStreams(output = new PassThrough({ encoding: "utf8" })) {
  const world = await newWorld();
  const input = new PassThrough();
  const seen = { text: "", deferred: 0 };
  output.on("data", (text) => {
    seen.text += text;
  });
  const next = Object.assign(() => ++seen.deferred && "defer", { person: true });
  return { world, input, seen, ...(await world.open({ approvers: [terminalApprover({ input, output }), next] })) };
}

test("concurrent requests queue, and each line answers the card before it", async () => {
  const { world, input, seen, run } = await onStreams();
  const first = run.execute([refund]);
  await expect.poll(() => seen.text).toContain("Run refund?");
  const second = run.execute([add]);
  await world.requests(2);
  expect(seen.text).not.toContain("add");
  input.write("sure\ny");
  expect(statuses(await first)).toEqual(["denied"]);
  await expect.poll(() => seen.text).toContain("Run add?");
  input.write("es\n");
  expect(statuses(await second)).toEqual(["succeeded"]);
  expect(await world.eventsOf("request.decided")).toMatchObject([{ by: CLI_ACTOR }, { by: CLI_ACTOR }]);
});

test.each([
  ["the end of input", (input) => input.end()],
  ["the end of input half way through a card", (input) => input.end("y\n")],
  ["an error in the middle of a line", (input) => input.write("y\ny", () => input.destroy(new Error("EIO")))],
])("%s defers", async (_, interrupt) => {
  const { world, input, seen, run } = await onStreams();
  void run.execute([refund, add]);
  await expect.poll(() => seen.text).toContain("Run refund?");
  interrupt(input);
  await expect.poll(() => seen.deferred).toBe(1);
  expect((await world.requests())[0].calls).toHaveLength(2);
  expect(world.ran()).toEqual([]);
});

test("a card that cannot be shown is not approved", async () => {
  const { world, input, seen, run } = await onStreams(
    new Writable({ write: (_, __, done) => done(new Error("EPIPE")) }),
  );
  input.write("y\n");
  void run.execute([refund]);
  await expect.poll(() => seen.deferred).toBe(1);
  await world.requests(1);
});

test.each([1, "text", { inner: 1 }])("a padded name before %j cannot wrap into a line of the card", (value) => {
  const style = { ...styleFor({}), columns: 60 };
  const lines = renderValue(`a${" ".repeat(54)}  approved by bo`, value, "     ", style);
  expect(lines.filter((line) => line.length > 60)).toEqual([]);
  expect(lines.find((line) => line.includes("approved by bo"))).toMatch(/^ +↳/);
});
