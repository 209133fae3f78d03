import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { textOf } from "./block-kit.js";
import { buttonsOn } from "./member.js";
import { newOffice, reads, refund } from "./office.js";

test("the message follows its request to every ending", async () => {
  const { slack, gate, ask, ana } = await newOffice();
  const endings = [
    [/^Approved\n/, ({ path }) => ana.web.post(`${path}/approve`)],
    [/^Aborted\n.*By ana\nReason Stop/s, ({ path }) => ana.web.post(`${path}/abort`, { reason: "Stop" })],
    [/^Cancelled\n.*A1/s, ({ run }) => run.cancel()],
    [/^Cancelled\nThe request has been erased\.$/, ({ place }) => gate.deleteThread(place)],
  ];
  const held = [];
  for (const _ of endings) held.push(await ask(refund));
  for (const [index, [, end]] of endings.entries()) await end(held[index]);
  for (const [index, [text]] of endings.entries()) await reads(held[index].message).toMatch(text);
  expect(slack.messages.flatMap(buttonsOn).filter((button) => !button.url)).toEqual([]);
});

test("a request that nobody looks at is shown to have expired", async () => {
  const { slack, hold } = await newOffice({ policy: { ask: [{ tool: "refund", expiresIn: "3s" }] } });
  // On a busy machine one may expire before it is posted, and then it rightly never is.
  while (slack.messages.length === 0) {
    await hold(refund);
    const began = Date.now();
    await expect.poll(() => slack.messages.length > 0 || Date.now() - began > 10_000).toBe(true);
  }
  await reads(slack.messages[0]).toMatch(/^Expired\n/);
});

test("a repeated announcement posts nothing, and a deleted message comes back with the next change", async () => {
  const policy = { require: [{ tool: "refund", quorum: 2 }] };
  const { slack, gate, ask, ana, messageOf } = await newOffice({ policy });
  const first = await ask(refund);
  await gate.resume(first.id, { waitMs: 0 });
  await ana.web.post(`${first.path}/deny`);
  await reads(first.message).toMatch(/^Denied/);
  expect(slack.messages).toHaveLength(1);

  const second = await ask(refund);
  await reads(second.message).toContain("Cannot be met");
  slack.messages.length = 0;
  await ana.web.post(`${second.path}/approve`);
  await reads(await messageOf(second.request)).toContain("Approved by ana");
});

test("a message says that the same call ran before, unless that one was for another channel's approvers", async () => {
  const { person, hold, ask, messageOf } = await newOffice({
    settings: { channels: { finance: "C0FINANCE" } },
    policy: { require: [{ tool: "refund", when: "run.thread != 'ticket-3'", approvers: ["finance"] }] },
  });
  const [first, fay] = [await hold(refund), await person("fay", { groups: ["finance"] })];
  await fay.web.post(`${first.path}/approve`);
  await first.finish();
  const repeat = await messageOf((await hold(refund)).request, "C0FINANCE");
  expect(textOf(repeat.blocks)).toMatch(/Earlier The same call was made .*, and ran\./);
  expect(textOf((await ask(refund)).message.blocks)).not.toContain("The same call");
});

test("an edit that sends a call to other approvers takes it out of the first channel", async () => {
  const { ask, ana, messageOf } = await newOffice({
    settings: { channels: { finance: "C0FINANCE" } },
    policy: { require: [{ tool: "refund", when: "args.amount > 1000", approvers: ["finance"] }] },
  });
  const { message, request } = await ask(refund);
  const form = (await ana.open(message, "edit")).fill("amount (JSON)", "2000");
  await form.submit();
  expect((await form.submit()).text()).toContain("still waits for other approvers");
  await reads(message).toMatch(/^Nothing to answer here/);
  await reads(await messageOf(request, "C0FINANCE")).toContain('"amount": 2000');
});

test("what an agent wrote stays text, and mentions nobody", async () => {
  const hostile = "<!channel> <@U0ANA> @here ``` *bold* <https://example.org|safe> &amp; \u202egnp.exe\u200b";
  const changes = { post: { name: "<!everyone> example.org", preview: () => hostile } };
  const { slack, ask, ana } = await newOffice({ changes });
  const { message } = await ask(
    { tool: changes.post.name, args: { text: `${hostile}\nApproved by fay` } },
    { tool: "anything", args: { [hostile]: [hostile], "": "" } },
  );
  expect(textOf(message.blocks)).toContain("<https://example.org|safe> &amp; <U+202E>gnp.exe<U+200B>");
  expect(message).toMatchObject({ parse: "none", mrkdwn: "false", unfurl_links: "false", unfurl_media: "false" });
  await ana.open(message, "edit");
  await (await ana.open(message, "deny")).fill("Reason", hostile).submit();
  await reads(message).toMatch(/^Denied/);

  expect(message.text).toMatch(/^[\w :,-]+$/);
  const blocks = [message, ...slack.modals.map((modal) => modal.view)].flatMap((each) => each.blocks);
  expect(JSON.stringify(blocks)).not.toMatch(/[\u202e\u200b]/);
  const parsed = blocks.filter(({ type }) => type !== "rich_text" && type !== "input");
  expect(JSON.stringify(parsed)).not.toMatch(/channel|everyone|U0ANA|example\.org/);
});

test("a message says what a command does, and shows the script that it runs", async () => {
  const { ask, cwd } = await newOffice();
  writeFileSync(`${cwd}/package.json`, JSON.stringify({ scripts: { ship: "git push --force" } }));
  const { message } = await ask({ tool: "Bash", args: { command: "npm run ship" } });
  expect(textOf(message.blocks)).toMatch(/Does overwrites history on a remote\nScript ship in .*\ngit push --force/);
});

test("a message says where each address came from", async () => {
  const { ask } = await newOffice({ policy: { sources: { untrusted: "lookup" } } });
  const { message } = await ask({ tool: "refund", args: { order: "eve@evil.test", amount: 5 } });
  await reads(message).toContain(`Check "eve@evil.test": not in the user's words`);
});
