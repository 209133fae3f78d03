import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { csvRow } from "../../src/audit/csv.js";
import { createGate } from "../../src/index.js";
import { parseTime } from "../../src/text/time.js";
import { serving, startReceiver } from "../notify/receiver.js";
import { newSite, refund as overHttp, toFinance } from "../server/site.js";
import { newCli } from "../support/cli.js";
import { tamper } from "../support/stores.js";
import { codeOf, lookup, refund } from "../support/world.js";

const failed = (text) => ({ code: 1, stdout: expect.stringContaining(text) });

test("verify checks a store and its export against checkpoints, however those were saved", async () => {
  const { run, step, gate, store, cwd } = await newCli();
  const save = (name, text) => writeFileSync(join(cwd, name), text);
  await gate.inbox.approve((await step([refund])).request.id, { by: "ana" });
  const receiver = await startReceiver();
  const server = await serving(store, { webhooks: [receiver.webhook("app", { events: [], checkpointEvery: "1h" })] });
  const [post] = await receiver.got(1);
  expect(receiver.verified(post)).toMatchObject({ type: "audit.checkpoint", data: { cursor: "5" } });
  await server.stop();
  await step([refund]);
  const [checkpoint, trail] = await Promise.all(
    ["checkpoint", "export"].map(async (name) => (await run("audit", name)).stdout),
  );
  const asPowerShellSaves = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
  save("kept", asPowerShellSaves(`${post.body}\n${checkpoint}`));
  save("trail", asPowerShellSaves(trail));
  save("edited", trail.replace('by\\":\\"ana', 'by\\":\\"eve'));
  save("cut", trail.split("\n").slice(0, -2).join("\n"));
  save("empty", "");

  const verify = (...args) => run("audit", "verify", ...args);
  const passed = { code: 0, stdout: "The audit trail of 7 events verifies, and matches 2 checkpoints.\n" };
  const refused = (text) => ({ code: 1, stdout: "", stderr: expect.stringContaining(text) });
  expect(
    await Promise.all([
      verify("--checkpoint", "kept", "--complete"),
      verify("trail", "--checkpoint", "kept", "--store", "none.db"),
      verify("edited"),
      verify("cut", "--checkpoint", "kept"),
      verify("empty"),
      verify("--checkpoint", "empty"),
      verify("--store", "none.db"),
      run("audit", "export", "--owner", "ana"),
    ]),
  ).toMatchObject([
    passed,
    passed,
    failed("Event 4 was changed"),
    failed("Event 7 is missing"),
    refused("was not written by"),
    refused("holds no checkpoint"),
    refused("There is no store"),
    { code: 2, stdout: "" },
  ]);
  await tamper(store, `UPDATE events SET data = replace(data, '"ana"', '"eve"')`);
  expect(await verify()).toMatchObject(failed("Event 4 was changed"));
});

test("audit filters by owner and time and prints CSV, and erase says what it cancelled", async () => {
  const { run, json, step, gate } = await newCli();
  const { request } = await step([{ tool: "=cmd()", args: {} }, refund]);
  await gate.run({ owner: "bo" }).execute([lookup]);
  const [csv, recent, old] = await Promise.all([
    run("audit", "--owner", "ana", "--csv"),
    json("audit", "--since", "1h", "--owner", "bo"),
    json("audit", "--until", "2020-01-01"),
  ]);
  expect(csv.stdout).toMatch(/^\ufeff"cursor","at","type",.*\r\n"1","[^"]+","call.submitted","ana","t","'=cmd\(\)",/);
  expect([csv.stdout.includes('"bo"'), recent.length, old]).toEqual([false, 4, []]);

  expect((await run("erase", "--owner", "ana")).stdout).toMatch(
    `Cancelled request ${request.id.slice(0, 8)}.\nErased 1 thread`,
  );
  expect((await run("audit", "--last", "1")).stdout).toMatch(/erased an owner's 1 round and \d+ events/);
});

test("a server gives admins the trail as CSV, with how each person signed in, and lets only them erase", async () => {
  const site = await newSite({ policy: toFinance });
  const [admin, anyOwner] = [
    await site.person("root", { admin: true }),
    await site.keyed("all", { scope: "any-owner" }),
  ];
  await site.agent.post("/v1/rounds", overHttp);
  const { request } = await site.agent.post("/v1/rounds", { tool: "deploy", args: {} });
  await site.ana.post(`/v1/requests/${request.id}/deny`, { reason: "@SUM(A1)" });
  const csv = await admin.get("/v1/audit.csv?since=2020-01-01");
  for (const part of ['"access.changed"', '"ana","password"', `"'@SUM(A1)"`]) expect(csv).toContain(part);
  // It is routed to others.
  expect(csv).not.toContain("refund");
  const fays = await (await site.person("fay", { groups: ["finance"] })).get("/v1/audit.csv");
  expect(["refund", "deploy", "access.changed"].map((part) => fays.includes(part))).toEqual([true, false, false]);
  expect((await admin.get("/v1/audit.csv?until=2020-01-01")).split("\n")).toHaveLength(2);
  expect((await admin.call("GET", "/v1/audit.csv?since=yesterday")).status).toBe(422);
  const seesAccess = async (caller) =>
    JSON.stringify(await caller.get("/v1/events?system=true")).includes("access.changed");
  expect(await Promise.all([admin, site.ana, anyOwner].map(seesAccess))).toEqual([true, false, false]);

  const eraseAs = async ({ token }) => {
    const gate = await createGate({ server: { url: site.url, key: token }, policy: {} });
    return gate.erase({ owner: "ana" }).finally(() => gate.close());
  };
  expect(await codeOf(eraseAs(site.agent))).toBe("forbidden");
  expect(await eraseAs(admin)).toMatchObject({ rounds: 2 });
});

test.each([
  ["=1+1", `"'=1+1"`],
  [" -2", `"' -2"`],
  ["＝A1", `"'＝A1"`],
  ['a;"=B1', `"a;'""=B1"`],
  ["\t=1\r\n+2", `"<U+0009>=1<U+000D><U+000A>+2"`],
  ["a-b, c", `"a-b, c"`],
])("in a spreadsheet, %j stays text", (text, cell) => {
  expect(csvRow([text, -1, undefined])).toBe(`${cell},-1,\r\n`);
});

test("a date ends with its day, and one that does not exist is refused", () => {
  expect(parseTime("2026-01-31", { end: true })).toBe(Date.UTC(2026, 1, 1));
  expect(parseTime("2026-01-31T09:00+01:00", { end: true })).toBe(Date.UTC(2026, 0, 31, 8));
  expect(["2026-02-30", "2026-13-01", "2026-01-31T25:00", "1/2/2026"].filter((text) => parseTime(text))).toEqual([]);
});
