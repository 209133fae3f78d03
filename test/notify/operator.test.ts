import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { signInWithProvider } from "../../src/accounts/provided.js";
import { restMs, retryInMs } from "../../src/delivery/record-result.js";
import { retryAfterMs } from "../../src/notify/post.js";
import { newHost } from "../hooks/stand-in.js";
import { newCli } from "../support/cli.js";
import { REFUND, serveWith, serving, startReceiver } from "./receiver.js";

test("somebody with only the hook gets notices by running serve on the same store", async () => {
  const [agent, receiver] = [await newHost("claude-code"), await startReceiver()];
  await serveWith(agent, receiver);
  const asked = agent.ask("Bash", { command: "git push" });
  const [{ data }] = await receiver.got(1);
  expect(data.calls).toMatchObject([{ tool: "Bash", args: { command: "git push" } }]);
  await agent.gate.inbox.approve(data.request, { by: "ana" });
  await asked;
  await receiver.got(3);
  expect(receiver.types()).toEqual(["request.waiting", "request.decided", "call.released"]);
});

test("doctor and the metrics show what is sound, failing and disabled", async () => {
  const cli = await newCli();
  const statuses = { failing: 500, gone: 410, sound: 204 };
  const receiver = await startReceiver(({ path }) => statuses[path.slice(1)]);
  const webhooks = Object.keys(statuses).map((name) => receiver.webhook(name, { url: `${receiver.url}/${name}` }));
  const server = await serving(cli.store, { webhooks });
  await cli.step([REFUND]);
  await server.drained("webhook:sound");
  for (const name of ["failing", "gone"]) {
    await expect.poll(async () => (await server.health(`webhook:${name}`)).retrying).toBe(1);
  }

  const doctor = async (env) => {
    const { code, stdout } = await cli.runWith(["doctor", "--json"], { env: { HOME: cli.folder, ...env } });
    const findings = JSON.parse(stdout).filter(({ subject }) => subject === "notices");
    return [code, ...findings.map(({ status, text }) => `${status} ${text}`)];
  };
  const expected = [
    1,
    expect.stringMatching(/^warning webhook:failing is failing \(HTTP 500, \w+ ago\)\. 1 waiting, the oldest for \d/),
    expect.stringMatching(/^failed webhook:gone is disabled \(HTTP 410, .*restart a server/),
    "ok webhook:sound has no failing notice. None waits.",
  ];
  const signIn = { name: "root", token: await server.person("root", { admin: true }) };
  writeFileSync(join(cli.env.HOLDPOINT_HOME, "credentials.json"), JSON.stringify({ [server.url]: signIn }));
  const agent = { HOLDPOINT_URL: server.url, HOLDPOINT_KEY: await server.key("bot", { scope: "any-owner" }) };
  expect(await doctor({})).toEqual(expected);
  expect(await doctor({ HOLDPOINT_URL: server.url })).toEqual(expected);
  expect(await doctor(agent)).toEqual([0, expect.stringMatching(/^skipped .*as an admin/)]);

  const metrics = async (key) =>
    (await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${key}` } })).text();
  expect((await metrics(await server.key("monitor", { scope: "metrics" }))).split("\n")).toEqual(
    expect.arrayContaining([
      'holdpoint_notices_waiting{destination="webhook:failing"} 1',
      'holdpoint_notices_waiting{destination="webhook:sound"} 0',
      'holdpoint_notice_failures_total{destination="webhook:gone"} 1',
      'holdpoint_destination_disabled{destination="webhook:gone"} 1',
      'holdpoint_destination_disabled{destination="webhook:failing"} 0',
      expect.stringMatching(/^holdpoint_oldest_notice_seconds\{destination="webhook:gone"\} (?!0$)/),
    ]),
  );
  expect(await metrics(agent.HOLDPOINT_KEY)).not.toContain("webhook:");
});

test.each([
  ["120", 120_000],
  ["Sun, 06 Nov 1994 08:50:37 GMT", 60_000],
  ["Sunday, 06-Nov-94 08:50:37 GMT", 60_000],
  ["Sun Nov  6 08:50:37 1994", 60_000],
  ["Sun, 06 Nov 1994 08:00:00 GMT", undefined],
  ["-5", undefined],
  ["soon", undefined],
])("Retry-After: %s", (value, ms) => {
  expect(retryAfterMs(new Headers({ "retry-after": value, date: "Sun, 06 Nov 1994 08:49:37 GMT" }))).toBe(ms);
});

test.each([
  [retryInMs, 1, 1000],
  [retryInMs, 3, 9000],
  [retryInMs, 5000, 3_600_000],
  [restMs, 2, 2000],
  [restMs, 5000, 60_000],
])("%o, time %i, waits about %i ms", (wait, times, ms) => {
  const waits = Array.from({ length: 50 }, () => wait(times));
  expect(new Set(waits).size).toBeGreaterThan(1);
  for (const each of waits) expect(Math.abs(each - ms)).toBeLessThanOrEqual(ms / 4);
});

test("serve names the accounts that make newcomers wait, and doctor says when one does", async () => {
  const [cli, receiver] = [await newCli(), await startReceiver()];
  const oidc = { issuer: receiver.url, clientId: "holdpoint", allowEveryone: true };
  await cli.json("users", "add", "bo", "--admin");
  const server = await serveWith(cli, receiver, { oidc });
  await server.says("Until bo can sign in through it, each new person waits");
  const who = { issuer: oidc.issuer, subject: "1", label: "cy@corp.example", groups: [], admin: false };
  await signInWithProvider((await serving(cli.store, {})).store, { ...who, verified: true, allowed: true });
  const { stdout } = await cli.runWith(["doctor"], { env: { HOME: cli.folder } });
  expect(stdout).toMatch(/warning +approvers +1 person waits to be admitted/);
});
