// Real servers that post to the stand-in, an agent that runs real tools through them, and people with accounts.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { changeAccount } from "../../../src/accounts/accounts.js";
import { createGate } from "../../../src/index.js";
import { newSite } from "../../server/site.js";
import { scratchFolder } from "../../support/scratch.js";
import { testTools } from "../../support/tools.mjs";
import { textOf } from "./block-kit.js";
import { memberOf } from "./member.js";
import { startSlack, TOKENS } from "./stand-in.js";

export const CHANNEL = "C0ALL";
export const refund = { tool: "refund", args: { order: "A1", amount: 500 } };

export async function newSlack() {
  const slack = await startSlack();
  onTestFinished(async () => {
    await slack.stop();
    expect(slack.faults).toEqual([]);
  });
  return slack;
}

export async function newOffice({ slack: given, settings, policy, changes, store } = {}) {
  const slack = given ?? (await newSlack());
  const notify = { slack: { ...TOKENS, channel: CHANNEL, ...settings, apiUrl: slack.apiUrl } };
  const options = { policy, notify, url: "https://approvals.example.com" };
  const site = await newSite({ ...options, store });
  const cwd = scratchFolder();
  const effectsFile = join(cwd, "effects.jsonl");
  const tools = testTools(effectsFile, changes);
  const gate = await createGate({ server: { url: site.url, key: site.agent.token }, tools });
  onTestFinished(() => gate.close({ graceMs: 0 }));

  async function person(name, rights) {
    const web = await site.person(name, rights);
    const id = `U0${name.toUpperCase()}`;
    await changeAccount(site.store, name, { slack: id });
    return { ...memberOf(slack, id), web };
  }

  async function messageOf(request, channel = CHANNEL) {
    const isIt = (each) => each.channel === channel && textOf(each.blocks).includes(request.id.slice(0, 8));
    await expect.poll(() => slack.messages.some(isIt)).toBe(true);
    return slack.messages.find(isIt);
  }

  let threads = 0;
  /** Holds a round in a thread of its own. `finish` waits for the decision, and runs what was approved. */
  async function hold(...calls) {
    const place = { owner: "ana", thread: `ticket-${++threads}` };
    const run = gate.run({ ...place, cwd, agent: "support-bot" });
    const round = calls.map((call, index) => ({ id: `c${index}`, ...call }));
    const { id, request } = await run.execute(round, { key: "step", waitMs: 0 });
    const path = `/v1/requests/${request.id}`;
    return { id, request, path, run, place, finish: async () => (await run.execute(round, { key: "step" })).results };
  }

  return {
    slack,
    cwd,
    site,
    gate,
    person,
    hold,
    messageOf,
    ana: await person("ana"),
    anotherServer: () => newSite({ ...options, store: site.location, keyName: "other" }),
    async ask(...calls) {
      const held = await hold(...calls);
      return { ...held, message: await messageOf(held.request) };
    },
    ran: () => (existsSync(effectsFile) ? readFileSync(effectsFile, "utf8").trim().split("\n").map(JSON.parse) : []),
  };
}

/** Waits until the message reads so. */
export const reads = (message) => expect.poll(() => textOf(message.blocks));
