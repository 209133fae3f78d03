import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { MIGRATIONS } from "../../src/store/migrations/migrations.js";
import { scratchFolder } from "../support/scratch.js";
import { openOn } from "../support/stores.js";
import { failureOf, refund } from "../support/world.js";

test("a later migration is applied whole or not at all, and once", async () => {
  const store = join(scratchFolder(), "store.db");
  await (await openOn(store)).step([refund]);
  const later = MIGRATIONS.length;
  onTestFinished(() => void MIGRATIONS.splice(later));

  MIGRATIONS[later] = "DELETE FROM threads; CREATE TABLE later (one); SELECT no_such_function()";
  await failureOf(openOn(store));
  MIGRATIONS[later] = "CREATE TABLE later (one)";
  for (const { inbox } of await Promise.all([openOn(store), openOn(store)])) expect(await inbox.list()).toHaveLength(1);
});
