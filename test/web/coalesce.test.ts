import { expect, test } from "vitest";
import { coalesce } from "../../web/state/coalesce.js";

test("asking for a reload never waits for it, and all that is asked meanwhile is one more run", async () => {
  const finishes = [];
  const reload = coalesce(() => new Promise((finish) => finishes.push(finish)), 0);
  expect(await Promise.resolve("answered").finally(reload)).toBe("answered");
  reload();
  reload();
  expect(finishes).toHaveLength(1);
  finishes[0]();
  await expect.poll(() => finishes).toHaveLength(2);
});
