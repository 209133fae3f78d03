import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI_ACTOR, newCli } from "../support/cli.js";
import { built, SHIPPED_CLI, start } from "../support/processes.js";
import { lookup, refund, statuses } from "../support/world.js";

const ONE_LINE = /^holdpoint: [^\n]+\n$/;

test("list and show print what the library holds, and approve lets it run", async () => {
  const cli = await newCli();
  expect(await cli.json("list")).toEqual([]);
  const { request } = await cli.step([refund]);
  // Whatever is wrong with the policy here, the request keeps its own.
  writeFileSync(join(cli.cwd, "holdpoint.yaml"), "not: [valid");
  expect(await cli.json("list")).toEqual([request]);
  expect((await cli.run("list")).stdout).toMatch(new RegExp(`${request.id.slice(0, 8)} .* ana > support +refund`));
  expect(await cli.json("show", request.id.slice(0, 4).toUpperCase())).toEqual(request);
  expect((await cli.run("show", request.id)).stdout).toMatch(
    /support, for ana.*refund +irreversible, high risk.*amount: 500.*mode: standard/s,
  );
  expect(await cli.json("approve", request.id)).toMatchObject({ status: "decided", outcome: { by: CLI_ACTOR } });
  expect(statuses(await cli.step([refund]))).toEqual(["succeeded"]);
});

test("deny and abort reach the model with their reasons", async () => {
  const cli = await newCli();
  for (const [verb, status] of [
    ["deny", "done"],
    ["abort", "aborted"],
  ]) {
    const { request } = await cli.step([refund, lookup], verb);
    expect((await cli.run(verb, request.id, "--reason", "Wrong order.")).code).toBe(0);
    const round = await cli.step([refund, lookup], verb);
    expect([round.status, round.results[0].message]).toEqual([
      status,
      expect.stringContaining("They said: Wrong order."),
    ]);
  }
});

test("a remembered approval is listed, and can be revoked", async () => {
  const cli = await newCli();
  await cli.run("approve", (await cli.step([refund])).request.id, "--remember");
  expect((await cli.step([refund], "again")).status).toBe("done");
  const [grant] = await cli.json("grants");
  expect((await cli.run("grants")).stdout).toContain('refund {"order":"A1","amount":500}');
  expect(await cli.json("grants", "revoke", grant.id.slice(0, 5))).toEqual([grant]);
  const { request } = await cli.step([refund], "once more");
  await cli.run("approve", request.id, "--scope", "owner", "--expires-in", "1h");
  expect(await cli.json("grants", "revoke", "--thread", "t", "--owner", "ana")).toMatchObject([
    { scope: "owner", expiresAt: expect.any(String) },
  ]);
});

test("audit prints every event, as lines or as one array, past its page size", async () => {
  const cli = await newCli();
  for (const key of "abc")
    await cli.step(
      Array.from({ length: 30 }, (_, i) => ({ ...lookup, id: `c${i}` })),
      key,
    );
  const events = await cli.gate.inbox.events();
  expect(events.length).toBeGreaterThan(200);
  expect(
    (await cli.run("audit", "--jsonl")).stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toEqual(events);
  expect(await cli.json("audit")).toEqual(events);
  expect(await cli.json("audit", "--last", "2")).toEqual(events.slice(-2));
});

test("a mistake gets one line with its mend, and changes nothing", async () => {
  const cli = await newCli();
  const { request } = await cli.step([refund]);
  const mistakes = [
    [["approve", "zzzz"], 1, /holdpoint list.*not_found/],
    [["approve", ""], 1, /not_found/],
    [["approve", request.id, "--args", "{amount: 5}"], 1, /not valid JSON.*one JSON object/],
    [["approve", request.id, "--args", '{"order":"A1","amount":"5"}'], 1, /amount: must be number.*invalid_edit/],
    [["approve", request.id, "--fingerprint", "abc"], 1, /stale_fingerprint/],
    [["aprove", request.id], 2, /Did you mean approve/],
    [["exec", "--wait", "5", "--", "ls"], 2, /such as 30s/],
    [["grants", "revoke"], 2, /grants revoke --help/],
    [["list", "--store", cli.cwd], 1, /store_unavailable/],
  ];
  for (const [args, code, mend] of mistakes) {
    const ended = await cli.run(...args);
    expect(ended).toMatchObject({ code, stdout: "", stderr: expect.stringMatching(mend) });
    expect(ended.stderr).toMatch(ONE_LINE);
  }
  expect(await cli.requests()).toEqual([request]);
});

test("a prefix that fits two requests is refused", async () => {
  const cli = await newCli();
  // Of 17 ids in hex, two start alike.
  for (let i = 0; i < 17; i++) await cli.step([refund], `k${i}`);
  const starts = (await cli.requests(17)).map(({ id }) => id[0]);
  const shared = starts.find((start, i) => starts.indexOf(start) !== i);
  expect(await cli.run("approve", shared)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Give more of the id"),
  });
  await cli.requests(17);
});

test("without a terminal, inbox approves on y or yes alone, and ends with its input", async () => {
  const cli = await newCli();
  const lines = ["y", " YES\r", "", "yy", "no", "always"];
  for (const key of [...lines.keys(), "left"]) await cli.step([refund], `k${key}`);
  expect((await cli.spawn(["inbox"], { input: `${lines.join("\n")}\n` }).ended).code).toBe(0);
  const outcomes = (await cli.gate.inbox.list({ status: "all" })).map(({ calls }) => calls[0].status).reverse();
  expect(outcomes).toEqual(["ready", "ready", "denied", "denied", "denied", "denied", "waiting"]);
});

test("init writes a policy that loads, and never overwrites one", async () => {
  const cli = await newCli();
  expect((await cli.run("init")).code).toBe(0);
  expect((await cli.run("exec", "--wait", "0", "--", "touch", "a")).code).toBe(75);
  writeFileSync(join(cli.cwd, "holdpoint.yaml"), "mode: open\n");
  expect(await cli.run("init")).toMatchObject({ code: 1, stderr: expect.stringMatching(ONE_LINE) });
  expect(cli.read("holdpoint.yaml")).toBe("mode: open\n");
});

test("under a preset, check and the card say what a command does, and show its script as text", async () => {
  const cli = await newCli();
  expect((await cli.run("init", "--preset", "coding")).code).toBe(0);
  writeFileSync(join(cli.cwd, "package.json"), JSON.stringify({ scripts: { undo: "git reset --hard # \u001b[2J" } }));
  const script = /undo in .*package\.json:?\n.*git reset --hard # <U\+001B>/;
  expect((await cli.run("policy", "check", "git add .")).stdout).toMatch(/^allow.*stages changes: Does\(record\)/s);
  expect((await cli.run("policy", "check", "npm run undo")).stdout).toMatch(script);
  expect((await cli.run("exec", "--wait", "0", "--", "npm", "run", "undo")).code).toBe(75);
  const { stdout } = await cli.run("show", (await cli.json("list"))[0].id);
  expect(stdout).toMatch(/does +discards uncommitted changes/);
  expect(stdout).toMatch(script);
});

test("with only a server named, upkeep does not fall on this machine's default store", async () => {
  const cli = await newCli();
  const env = { HOLDPOINT_URL: "http://127.0.0.1:1", HOLDPOINT_HOME: "", XDG_STATE_HOME: "", HOME: cli.folder };
  for (const args of [
    ["prune", "--older-than", "1d"],
    ["backup", "copy.db"],
  ]) {
    expect(await cli.runWith(args, { env })).toMatchObject({ code: 1, stderr: expect.stringContaining("--store") });
  }
});

test("the default store is private to its user", async () => {
  const cli = await newCli();
  const home = join(cli.folder, "new", "home");
  await cli.runWith(["list"], { env: { HOLDPOINT_HOME: home } });
  expect([home, join(home, "holdpoint.db")].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

test("every command's help has examples", async () => {
  const cli = await newCli();
  const { stdout } = await start(process.execPath, [SHIPPED_CLI, "--help"]).ended;
  const commands = [
    ...stdout
      .split("Commands:")[1]
      .split("Examples:")[0]
      .matchAll(/^ {2}(?!help)([a-z]+)/gm),
  ].map(([, name]) => name);
  expect(commands).toEqual(
    expect.arrayContaining(["exec", "list", "show", "approve", "deny", "abort", "inbox", "grants", "audit", "init"]),
  );
  const program = await built("cli/program.js").loadProgram();
  for (const name of commands) {
    const help = [];
    const command = program.commands.find((each) => each.name() === name);
    command.configureOutput({ writeOut: (text) => help.push(text) }).outputHelp();
    expect(help.join("")).toMatch(new RegExp(`Examples:\n.*holdpoint ${name}`, "s"));
  }
  // Only this one's flags are read before the program is loaded.
  expect((await cli.spawn(["hook", "--help"]).ended).stdout).toMatch(/Examples:\n.*holdpoint hook/s);
});
