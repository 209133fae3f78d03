import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { Policy } from "../../src/policy/policy.js";
import { tryCall } from "../../src/policy/run-tests.js";
import { findPolicyFile, localMachine, openPolicy } from "../../src/wiring/policy-file.js";
import { scratchFolder } from "../support/scratch.js";

const YAML = "# Ours.\nmode: manual\nallow:\n  - Shell(npm test *)\nask:\ndeny:\n  - Read(clé/**)  # keys\n";
const JSON_TEXT =
  '// Ours.\n{\n\t"mode": "manual", /* strict */\n\t"allow": "Shell(npm test *)",\n\t"ask": [],\n\t"deny": ["Read(clé/**)",],\n}\n';

async function save(content: string | Buffer, onError = (_: Error) => {}) {
  const folder = scratchFolder();
  const file = join(folder, "holdpoint.yaml");
  writeFileSync(file, content);
  return { folder, file, current: await openPolicy(undefined, folder, onError) };
}

async function verdicts(policy: Policy, folder: string) {
  const judged = ["npm test", "ls", "cat clé/a"].map((command) =>
    tryCall(policy, { tool: "Bash", args: { command }, effect: "irreversible", risk: "medium" }, localMachine(folder)),
  );
  return (await Promise.all(judged)).map(({ verdict }) => verdict.level).join();
}

describe.each([
  ["YAML", YAML],
  ["JSON", JSON_TEXT],
])("%s gives the same verdicts", (_, text) => {
  it.each([
    ["plain", text],
    ["with a BOM and CRLF", `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["with CR", text.replaceAll("\n", "\r")],
    ["with decomposed accents", text.normalize("NFD")],
    ["in UTF-16LE", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["in UTF-16BE", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ])("%s", async (_, content) => {
    const { current, folder } = await save(content);
    expect(await verdicts(await current(), folder)).toBe("allow,ask,deny");
  });
});

it.each([
  ["mode: edit\nalow: []", ':2: "alow" is not a key here. Did you mean "allow"?'],
  ["mode: Standrad", ':1: "Standrad" is not a value of mode. Did you mean "standard"?'],
  ["deny:\n  - a\n  - Raed(.env)", ':3: "Raed(…)" is not a kind of rule. Did you mean Read(.env)?'],
  ["deny: Bash(git push:*)", "Did you mean Shell(git push *)?"],
  ["deny: Shell(rm:*)", "Did you mean Shell(rm *)?"],
  ["deny: .env", "Did you mean Read(.env) or Write(.env)?"],
  ["deny: Shell(git push —force *)", "long dash"],
  ["deny: rm -rf", "write Shell(rm -rf)"],
  ["deny: Shell(curl * | sh)", "Write a rule for each"],
  ["deny: Shell(echo #1)", "put it in quotes"],
  ["deny: [Read(*.{pem,key})]", ":1: "],
  ['allow:\n  - Shell(git commit -m "a: b")', ":2: "],
  ["deny: Fetch(https://a.test/x)", "Did you mean Fetch(a.test)?"],
  ["deny: Read(secrets\\key)", "Use /"],
  ["deny: Read($HOME/.ssh)", "Use ~/"],
  ["deny: a\ndeny: b", ":2: Map keys must be unique. Join the two into one."],
  ["deny: a\n---\ndeny: b", "join the two parts"],
  ["deny:\n\t- a", "Indent with spaces"],
  ["deny:\n  - *_delete", ":2: *_delete is read as a YAML alias. Put it in quotes."],
  ["deny:\n  - a\n   - b", ":2: "],
  ["ask:\n  - tool: a\n    wen: x", ':3: "wen" is not a key here. Did you mean "when"?'],
  [
    "ask:\n  - tool: a\n    when: amount > 1",
    ':3: the condition uses "amount". It sees only args, tool, run, thread and facts, as in args.amount.',
  ],
  ["ask: { tool: a, when: run.ownr == 'x' }", 'Did you mean "owner"?'],
  ["ask: { tool: a, when: args.a.startswith('x') }", 'Did you mean "startsWith"?'],
  ["ask: { tool: a, when: args.a > 1 and args.b }", "Its operators are"],
  ["allow:\n  - tool: a\n    when: ! has(args.force)", "Put text that starts with ! in quotes"],
  ["allow:\n  - tool: a\n    when:", ":3: when is empty"],
  ["ask: { tool: a, quorum: 2 }", "quorum only works under require"],
  ["ask: { tool: a, expiresIn: 30 }", "such as 30m or 4h"],
  ["require: { tool: a, approvers: [] }", "nobody could approve"],
  ["```yaml\nmode: edit\n```", ":1: this is a Markdown code fence"],
  ["require: { tool: a, quorum: '2' }", "without quotes"],
  ["- Shell(ls)", "must be a map"],
  [
    "tests:\n  - { tool: Bash, args: { command: npm test }, expect: allow }",
    ':2: the test of Bash expects allow, but gets ask from "mode: standard"',
  ],
  ["tests:\n  - { tool: Read, args: { file_path: a }, expect: deny }", ":2: the test of Read expects deny"],
  [Buffer.from("deny: Read(a)", "utf16le"), "Save it as UTF-8"],
  [Buffer.from("deny: Read(clé)", "latin1"), "Save it as UTF-8"],
])("refuses %j", async (content, message) => {
  const error = await save(content).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "invalid_policy", message: expect.stringContaining(message) });
  expect(error.message).toMatch(/^\/.*holdpoint\.yaml:[^\n]+$/);
});

it("follows a changed file, and keeps the last good policy while it is broken, empty or gone", async () => {
  const errors: Error[] = [];
  const { current, file } = await save("mode: plan", (error) => errors.push(error));
  writeFileSync(file, "mode: edit");
  expect((await current()).mode).toBe("edit");
  for (const spoil of [() => writeFileSync(file, "mode: opn"), () => writeFileSync(file, ""), () => rmSync(file)]) {
    spoil();
    expect([(await current()).mode, (await current()).mode]).toEqual(["edit", "edit"]);
  }
  expect(errors).toHaveLength(3);
  writeFileSync(file, "mode: open");
  expect((await current()).mode).toBe("open");
});

it("finds the nearest file, and refuses two side by side", async () => {
  const { folder, file } = await save("");
  mkdirSync(join(folder, "a/b"), { recursive: true });
  expect(findPolicyFile(join(folder, "a/b"))).toBe(file);
  writeFileSync(join(folder, "holdpoint.json"), "{}");
  expect(() => findPolicyFile(folder)).toThrow("Keep only one");
});

it("takes a linked file's folder as the workspace, and guards the file that it leads to", async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "ws"));
  writeFileSync(join(folder, "ws/shared.yaml"), "mode: edit");
  symlinkSync("shared.yaml", join(folder, "ws/holdpoint.yaml"));
  const policy = await (await openPolicy("ws/holdpoint.yaml", folder, () => {}))();
  const write = async (file_path: string) =>
    (
      await tryCall(
        policy,
        { tool: "Write", args: { file_path }, effect: "irreversible", risk: "medium" },
        localMachine(folder),
      )
    ).verdict.level;
  expect([await write("ws/a"), await write("a"), await write("ws/shared.yaml")]).toEqual(["allow", "ask", "require"]);
});

it("waits for the rest of a file that is half-written", async () => {
  const { folder, file, current } = await save(YAML);
  const cut = YAML.indexOf("deny:");
  writeFileSync(file, YAML.slice(0, cut));
  const policy = current();
  await new Promise(setImmediate);
  writeFileSync(file, YAML.slice(cut), { flag: "a" });
  expect(await verdicts(await policy, folder)).toBe("allow,ask,deny");
});
