import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI_ACTOR, newCli, startInTerminal } from "../support/cli.js";
import { CLI } from "../support/processes.js";
import { refund, statuses } from "../support/world.js";

const TOUCH = ["exec", "--", "touch", "a"];
const ASKED = "Run exec? ";
const add = { id: "c-add", tool: "add", args: { a: 2, b: 3 } };

test.each([
  ["y", 0, "succeeded"],
  ["n", 77, "denied"],
  ["x", 77, "cancelled"],
])("the key %s ends exec with %i", async (key, exitCode, status) => {
  const cli = await newCli();
  const terminal = cli.terminal(TOUCH);
  await terminal.answer(ASKED, key);
  expect(await terminal.ended).toMatchObject({ exitCode });
  expect(terminal.text()).toMatch(/exec +irreversible, medium risk.*touch a.*held by +mode: standard/s);
  expect(await cli.gate.inbox.list({ status: "all" })).toMatchObject([
    { outcome: { by: CLI_ACTOR }, calls: [{ status }] },
  ]);
  expect(cli.has("a")).toBe(key === "y");
});

test("a denial takes a reason", async () => {
  const cli = await newCli();
  const terminal = cli.terminal(TOUCH);
  await terminal.answer(ASKED, "r");
  await terminal.answer("Reason: ", "Use staging.\r");
  expect(await terminal.ended).toMatchObject({ exitCode: 77 });
  expect((await cli.gate.inbox.events()).find(({ type }) => type === "call.denied").reason).toBe("Use staging.");
});

test("a command is edited in place, shown again, and always allowed as edited", async () => {
  const cli = await newCli();
  const terminal = cli.terminal(TOUCH);
  await terminal.answer(ASKED, "e");
  await terminal.answer("$ touch a", "\x7fb\r");
  await terminal.shows("│ touch b");
  await terminal.answer(ASKED, "a");
  await terminal.answer("this exact call", "1");
  expect(await terminal.ended).toMatchObject({ exitCode: 0 });
  expect([cli.has("a"), cli.has("b")]).toEqual([false, true]);
  expect(await cli.gate.inbox.grants()).toMatchObject([{ match: "exact", label: '{"command":"touch b"}' }]);
});

test("the inbox rings for a new request, and can always allow a call in the whole project", async () => {
  const cli = await newCli();
  const terminal = cli.terminal(["inbox"]);
  const first = cli.run(...TOUCH);
  await terminal.answer(ASKED, "p");
  await terminal.answer("this exact call", "1");
  expect(await first).toMatchObject({ code: 0 });
  expect(terminal.raw().split("\x07")).toHaveLength(2);
  expect(await cli.gate.inbox.grants()).toMatchObject([{ match: "exact", scope: "owner" }]);
});

test("JSON is edited in $EDITOR, and a refused edit is kept for the next try", async () => {
  const cli = await newCli();
  // It spoils the amount the first time, and can mend it only from the spoilt text.
  const editor = join(cli.folder, "editor.mjs");
  writeFileSync(
    editor,
    `import fs from "node:fs"; const [, , flag, file] = process.argv; const text = fs.readFileSync(file, "utf8");
     fs.writeFileSync(file, flag === "--wait" && text.includes("500") ? text.replace("500", '"fifty"') : text.replace('"fifty"', "50"));`,
  );
  await cli.step([refund, add]);
  const terminal = cli.terminal(["inbox"], { EDITOR: `"${process.execPath}" "${editor}" --wait` });
  await terminal.answer("Run 1. refund? ", "e");
  await terminal.shows("amount: must be number");
  await terminal.answer("Run 1. refund? ", "e");
  await terminal.shows("amount: 50\r");
  await terminal.answer("Run 1. refund? ", "y");
  await terminal.answer("Run 2. add? ", "n");
  await cli.requests(0);
  expect((await cli.step([refund, add])).results).toMatchObject([
    { status: "succeeded", args: { amount: 50 } },
    { status: "denied" },
  ]);
});

test("an answer from elsewhere ends the question, and the command gets the terminal", async () => {
  const cli = await newCli();
  const terminal = cli.terminal(["exec", "--", 'printf "Name: "; read name; echo "$name" > name']);
  await terminal.shows(ASKED);
  await cli.gate.inbox.approve((await cli.requests())[0].id, { by: "bob" });
  await terminal.shows("answered elsewhere");
  await terminal.answer("Name: ", "yves\r");
  expect(await terminal.ended).toMatchObject({ exitCode: 0 });
  expect(cli.read("name")).toBe("yves\n");
});

test("with its input piped, exec asks at the terminal and leaves the pipe to the command", async () => {
  const cli = await newCli();
  const line = `echo y | "${process.execPath}" "${CLI}" exec -- tee piped`;
  const terminal = startInTerminal("bash", ["-c", line], { cwd: cli.cwd, env: cli.env });
  await terminal.answer(ASKED, "y");
  await terminal.ended;
  expect(cli.read("piped")).toBe("y\n");
});

test("in the background, exec does not take the terminal, and runs once approved", async () => {
  const cli = await newCli();
  const line = `set -m; "${process.execPath}" "${CLI}" exec -- touch a & wait`;
  const terminal = startInTerminal("bash", ["-c", line], { cwd: cli.cwd, env: cli.env });
  await terminal.shows("waiting for approval");
  await cli.gate.inbox.approve((await cli.requests())[0].id, { by: "bob" });
  await terminal.ended;
  expect(cli.has("a")).toBe(true);
});

test("keys typed before the card, and pasted text, answer nothing; Ctrl-C withdraws the request", async () => {
  const cli = await newCli();
  const terminal = cli.terminal(TOUCH);
  terminal.type("y\r");
  await terminal.answer(ASKED, "a dry run, maybe");
  terminal.type("\x03");
  expect(await terminal.ended).toMatchObject({ signal: 2 });
  expect(await cli.gate.inbox.list({ status: "all" })).toMatchObject([{ status: "cancelled" }]);
  expect(cli.has("a")).toBe(false);
});

test("inbox asks about requests one at a time as they arrive, and passes over those answered elsewhere", async () => {
  const cli = await newCli();
  const terminal = cli.terminal(["inbox"]);
  await terminal.shows("waiting for requests");
  const { request } = await cli.step([refund], "first");
  await cli.step([add], "second");
  await terminal.shows("Run refund? ");
  expect(terminal.text()).not.toContain("Run add?");
  await cli.gate.inbox.deny(request.id, { by: "bob" });
  await terminal.answer("Run add? ", "y");
  await terminal.shows("waiting for requests");
  expect(statuses(await cli.step([add], "second"))).toEqual(["succeeded"]);
});

test("hostile arguments are all shown, and all inert, in every view", async () => {
  const cli = await newCli();
  const lines = Array.from({ length: 300 }, (_, i) => `line ${i + 1}`);
  const hostile = "\x1b[2J\x1b]0;title\x07\x9b1A\rsafe\u202egnp.exe\u200b\u{e0041}</textarea><script>";
  const args = {
    text: lines.join("\n"),
    deep: { list: [{ [hostile]: hostile }] },
    padded: `${" ".repeat(400)}held by nothing`,
  };
  const { request } = await cli.step([
    { id: hostile, tool: "anything", args },
    { id: "x", tool: hostile, args },
  ]);
  const terminal = cli.terminal(["inbox"], { NO_COLOR: "1" });
  await terminal.shows("Run anything? ");
  for (const line of lines) expect(terminal.text()).toContain(`│ ${line}\r`);
  expect(terminal.text()).toContain(
    "<U+001B>[2J<U+001B>]0;title<U+0007><U+009B>1A<U+000D>safe<U+202E>gnp.exe<U+200B><U+E0041>",
  );
  expect(terminal.text()).toMatch(/↳ +held by nothing/);

  const views = [
    ["list"],
    ["show", request.id],
    ["audit"],
    ["list", "--json"],
    ["audit", "--jsonl"],
    ["show", hostile],
  ];
  const printed = await Promise.all(views.map((view) => cli.run(...view)));
  for (const text of [
    // The inbox itself rings once, before the card.
    terminal.raw().slice("\x07".length).replaceAll("\r\n", "\n"),
    ...printed.map(({ stdout, stderr }) => stdout + stderr),
  ]) {
    expect(text).not.toMatch(/(?!\n)[\p{Cc}\p{Cf}]/u);
  }
  expect(JSON.parse(printed[3].stdout)[0].calls[0].args).toEqual(args);
});

test("a terminal gets colour unless NO_COLOR is set", async () => {
  const cli = await newCli();
  const { request } = await cli.step([refund]);
  for (const NO_COLOR of ["", "1"]) {
    const terminal = cli.terminal(["show", request.id], { NO_COLOR });
    await terminal.shows("Fingerprint");
    expect(terminal.raw().includes("\x1b[")).toBe(NO_COLOR === "");
  }
});
