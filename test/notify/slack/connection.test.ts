import { expect, test } from "vitest";
import { loadDestination } from "../../../src/store/outbox-destinations.js";
import { countOutbox } from "../../../src/store/outbox-notices.js";
import { createHandler } from "../../../src/wiring/create-handler.js";
import { newSite } from "../../server/site.js";
import { newCli } from "../../support/cli.js";
import { CHANNEL, newOffice, newSlack, reads, refund } from "./office.js";
import { TOKENS } from "./stand-in.js";

test("the server starts while Slack is away, and catches up", async () => {
  const slack = await newSlack();
  const away = () => ({ status: 503, body: TOKENS });
  slack.overrides = { "auth.test": away, "chat.postMessage": away };
  const { site, hold, messageOf, ana, ran } = await newOffice({ slack });
  const { request, finish } = await hold(refund);
  await expect.poll(() => slack.count("chat.postMessage")).toBeGreaterThan(0);
  await expect.poll(() => JSON.stringify(site.logs)).toContain("Clicks cannot be received: Slack answered 503");
  // As a proxy in the way might answer.
  slack.overrides = { "apps.connections.open": () => ({ body: { ok: false, error: `Bad ${TOKENS.appToken}` } }) };
  await expect.poll(() => JSON.stringify(site.logs)).toContain("Slack gave no usable answer");
  slack.overrides = {};

  const message = await messageOf(request);
  await ana.press(message, "approve");
  await finish();
  expect(ran()).toEqual([refund]);
  expect(JSON.stringify(site.logs)).not.toMatch(/xoxb-|xapp-|ticket=/);
  await site.stop();
  await expect.poll(() => slack.connections().length).toBe(0);
});

test("doctor and the metrics tell when no server receives clicks", async () => {
  const [slack, cli] = [await newSlack(), await newCli()];
  const refuse = () => ({ body: { ok: false, error: "invalid_auth" } });
  slack.overrides["apps.connections.open"] = refuse;
  const { site } = await newOffice({ slack, store: cli.store });
  const monitor = await site.keyed("monitor", { scope: "metrics" });
  const shows = (value) =>
    expect
      .poll(() => monitor.get("/metrics"))
      .toContain(`destination_disconnected{destination="slack:C0ALL"} ${value}`);
  await shows(1);
  const { code, stdout } = await cli.runWith(["doctor"], { env: { HOME: cli.folder } });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/slack:C0ALL takes no answers .*invalid_auth: check/)]);

  // One server that is connected is enough, for as long as it runs.
  const sound = await newSlack();
  sound.overrides["apps.connections.open"] = refuse;
  const notify = { slack: { ...TOKENS, channel: CHANNEL, apiUrl: sound.apiUrl } };
  const other = await newSite({ store: cli.store, keyName: "other", notify });
  await expect.poll(() => JSON.stringify(other.logs)).toContain("invalid_auth");
  sound.overrides = {};
  await shows(0);
  await other.stop();
  await shows(1);
});

test("a connection that ends is opened again, and one that keeps ending is reported", async () => {
  const { slack, site, ask, ana, ran } = await newOffice();
  const { message, finish } = await ask(refund);
  const cut = async (how) => {
    await expect.poll(() => slack.connections().length).toBe(1);
    const [old] = slack.connections();
    how(old);
    await expect.poll(() => slack.connections().includes(old)).toBe(false);
  };
  await cut((socket) => socket.send(JSON.stringify({ type: "disconnect", reason: "refresh_requested" })));
  while (!JSON.stringify(site.logs).includes("Slack keeps ending the connection"))
    await cut((socket) => socket.terminate());
  await ana.press(message, "approve");
  await finish();
  expect(ran()).toEqual([refund]);
});

test("a 429 is waited out, and a channel that refuses delays no other", async () => {
  const { slack, site, hold, messageOf, ana } = await newOffice({
    settings: { channels: { finance: "C0FINANCE" } },
    policy: { require: [{ tool: "add", approvers: ["finance"] }] },
  });
  const tries = [];
  slack.overrides["chat.postMessage"] = ({ channel }) => {
    if (channel !== CHANNEL) return { body: { ok: false, error: "not_in_channel" } };
    return tries.push(Date.now()) === 1 ? { status: 429, headers: { "retry-after": "3" } } : undefined;
  };
  await hold({ tool: "add", args: { a: 1, b: 2 } });
  const { request, path } = await hold(refund);
  const message = await messageOf(request);
  expect(tries[1] - tries[0]).toBeGreaterThanOrEqual(3000);
  await ana.web.post(`${path}/deny`);
  await reads(message).toMatch(/^Denied/);
  expect(JSON.stringify(site.logs)).toContain("Slack answered not_in_channel: invite the app to the channel");
});

test("another channel's requests take none of a channel's one message a second", async () => {
  const { site, hold, messageOf } = await newOffice({
    settings: { channels: { finance: "C0FINANCE" } },
    policy: { require: [{ tool: "add", approvers: ["finance"] }] },
  });
  await messageOf((await hold(refund)).request);
  await expect.poll(() => site.store.read(countOutbox)).toEqual([]);
  expect(await site.store.read((tx) => loadDestination(tx, "slack:C0FINANCE"))).toMatchObject({ notBefore: 0 });
});

test("a mistake in the settings is named, and no token is quoted", async () => {
  const { apiUrl } = await newSlack();
  const mistakes = [
    [{ botToken: TOKENS.appToken }, /botToken must be .*xoxb-/],
    [{ botToken: `${TOKENS.botToken}\r\nx` }, /botToken must be/],
    [{ appToken: undefined }, /appToken is missing/],
    [{ channel: "#approvals" }, /channel must be a channel's id/],
    [{ channel: undefined }, /Give it a channel/],
    [{ channels: { finance: ["C0A"] } }, /channels must be/],
    [{ apiUrl: apiUrl.replace("//", "//user:secret@") }, /apiUrl must be/],
  ];
  for (const [mistake, cause] of mistakes) {
    const slack = { ...TOKENS, channel: CHANNEL, apiUrl, ...mistake };
    const error = await createHandler({ store: ":memory:", policy: {}, notify: { slack } }).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "invalid_input", message: expect.stringMatching(cause) });
    expect(error.message).not.toMatch(/stand-in|secret/);
  }
});
