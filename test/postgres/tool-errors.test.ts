import pg from "pg";
import { expect, inject, onTestFinished, test } from "vitest";
import { openOn } from "../support/stores.js";
import { refund, statuses } from "../support/world.js";

test.each([
  ["the client's time-out, which the statement outlives", { query_timeout: 20 }, "SELECT pg_sleep(5)", "unknown"],
  ["a connection that the server ends", {}, "SELECT pg_terminate_backend(pg_backend_pid())", "unknown"],
  ["the server's time-out, which rolls it back", { statement_timeout: 20 }, "SELECT pg_sleep(5)", "failed"],
])("a tool whose query meets %s", async (_, options, statement, status) => {
  const client = new pg.Client({ connectionString: inject("postgres"), ...options }).on("error", () => {});
  await client.connect();
  onTestFinished(() => client.end());
  const changes = { refund: { result: () => client.query(statement) } };
  const { step } = await openOn(":memory:", { policy: { mode: "open" }, changes });
  expect(statuses(await step([refund]))).toEqual([status]);
});
