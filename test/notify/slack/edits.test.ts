import fc from "fast-check";
import { expect, test } from "vitest";
import { fieldsOf, parseField } from "../../../src/notify/slack/fields.js";
import { newOffice, reads, refund } from "./office.js";

test("an edit is checked as any other, with errors in the modal, and runs once it is confirmed", async () => {
  const policy = { deny: [{ tool: "refund", when: "args.amount > 1000", reason: "Too much." }] };
  const { slack, ask, ana, ran } = await newOffice({ policy });
  const { message, path, finish } = await ask(refund);
  const form = await ana.open(message, "edit");
  expect(form.labels()).toEqual(["order", "amount (JSON)"]);
  const refusals = { fifty: "not valid JSON", '"50"': "number", "": "amount", 5000: "Too much" };
  for (const [typed, cause] of Object.entries({ ...refusals, "12345678901234567891": "too large" })) {
    await form.fill("amount (JSON)", typed).submit();
    expect(form.text()).toMatch(new RegExp(`(The edit was refused|The text).*${cause}`));
    expect(form.title()).toBe("Edit and approve");
  }

  await form.fill("amount (JSON)", "40").submit();
  expect(form.text()).toMatch(/Was\n{\n {2}"amount": 500\n}\nWill be\n{\n {2}"amount": 40\n}/);
  // Changed again on the way to confirming: that is a new edit to check.
  await form.fill("amount (JSON)", "50").submit();
  expect(form.text()).toMatch(/Will be\n{\n {2}"amount": 50\n}/);
  expect(await ana.web.get(path)).toMatchObject({ status: "waiting", calls: [{ args: refund.args }] });

  const again = form.payload();
  await form.submit();
  await slack.deliver(again);
  expect(await finish()).toMatchObject([{ status: "succeeded", edited: true }]);
  expect(ran()).toEqual([{ tool: "refund", args: { order: "A1", amount: 50 } }]);
  await reads(message).toMatch(/^Approved\n.*"amount": 50\n.*Edited by ana/s);
});

test("a secret never reaches Slack, survives an edit, and does not follow one to another host", async () => {
  const { slack, ask, ana, ran } = await newOffice();
  const args = { url: "https://api.example.com/a", token: "s3cret-value" };
  const { message, finish } = await ask({ tool: "call_api", args });
  const form = await ana.open(message, "edit");
  expect(form.labels()).toEqual(["url", "note"]);
  expect((await form.fill("url", "https://other.example.org/").submit()).text()).toContain("another host");
  await form.fill("url", args.url).fill("note", "Checked").submit();
  await form.submit();
  await finish();
  expect(ran()).toEqual([{ tool: "call_api", args: { ...args, note: "Checked" } }]);
  await reads(message).toMatch(/^Approved/);
  expect(JSON.stringify([slack.messages, slack.modals])).not.toContain("s3cret");
});

test("text that Slack alters on its way back does not become an edit unseen", async () => {
  const { ask, ana, ran } = await newOffice();
  const awkward = { tool: "post", args: { text: " 🎉 a &amp; b <@U0ANA>\r\n\tend\n", visibility: "public" } };
  const first = await ask(awkward);
  await (await ana.open(first.message, "edit")).submit();
  expect(await first.finish()).toMatchObject([{ status: "succeeded", edited: false }]);

  const plain = { tool: "post", args: { text: "It's ready", visibility: "public" } };
  const second = await ask(plain);
  const form = await ana.open(second.message, "edit");
  form.alter = (text) => text.replace("'", "’");
  expect((await form.submit()).text()).toMatch(/Nothing is decided yet.*Will be.*It’s ready/s);
  // Once the edit is gone, Confirm does not approve the original either, which the modal was not showing.
  form.alter = (text) => text;
  expect((await form.fill("text", plain.args.text).submit()).title()).toBe("Edit and approve");
  expect(await ana.web.get(second.path)).toMatchObject({ status: "waiting" });
  expect(ran()).toEqual([awkward]);
});

test("several calls are answered one by one", async () => {
  const { ask, ana, ran } = await newOffice();
  const { message, finish } = await ask(refund, { tool: "Bash", args: { command: "make deploy && echo ok" } });
  const form = await ana.open(message, "edit");
  expect((await form.fill("Your answer", "deny").submit()).text()).toContain("Choose an answer.");
  form.fill("Your answer", "approve", 1).fill("command", "make test && echo ok").fill("Reason for a denial", "Not yet");
  await form.submit();
  await form.submit();
  expect(await finish()).toMatchObject([{ message: expect.stringContaining("Not yet") }, { status: "succeeded" }]);
  expect(ran()).toEqual([{ tool: "Bash", args: { command: "make test && echo ok" } }]);
  await reads(message).toMatch(/^Partly approved/);
});

test("any value comes back from its input unchanged, and the input holds nothing that is known to be rewritten", () => {
  const pieces = fc.constantFrom(
    " ",
    "\n",
    "\r",
    "\\",
    '"',
    "🎉",
    "🇳🇴",
    "&lt;",
    "<!here>",
    "e\u0301",
    "\u202e",
    "字",
    "a",
  );
  const values = fc.oneof(
    fc.string({ unit: pieces }),
    fc.array(fc.string({ unit: "grapheme" })),
    fc.integer(),
    fc.constant(null),
  );
  const property = fc.property(values, (value) => {
    const [field] = fieldsOf({ id: "c", args: { value }, editable: ["value"] });
    expect(field.initial).not.toMatch(/\p{Extended_Pictographic}|\p{Regional_Indicator}|&lt;|<!|[\r\u202e]/u);
    expect(parseField(field, field.initial.trim().normalize())).toEqual(value);
  });
  fc.assert(property, { seed: 9, numRuns: 500 });
});
