import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadDriver } from "../../src/store/sqlite/driver.js";
import { ROOT, SHIPPED_CLI, start } from "../support/processes.js";
import { HOST_NAMES, newHost } from "./stand-in.js";

const LS = { command: "ls" };
const HELD = { command: "touch a" };

/** In the host's own JSON, with the cause. */
function expectDenial(agent, ended, cause) {
  const { input, told } = agent.verdictIn(ended, LS);
  expect({ code: ended.code, input, told }).toEqual({ code: 0, input: undefined, told: expect.stringMatching(cause) });
}

test.each(HOST_NAMES)("%s: bad input, bad flags, a broken policy and a broken store are each denied", async (name) => {
  const agent = await newHost(name);
  const good = agent.before(agent.host.shell, LS);
  writeFileSync(join(agent.folder, "bad.yaml"), "alow: []");
  writeFileSync(join(agent.folder, "bad.db"), "This is not a database, though it is long enough to be taken for one.");
  const cases = [
    [good.slice(0, -1), [], /not a JSON object.*invalid_input/],
    [good, ["--wait", "soon"], /--wait must be a duration/],
    [good, ["--policy", join(agent.folder, "bad.yaml")], /holdpoint doctor.*bad\.yaml:1.*invalid_policy/s],
    [good, ["--store", join(agent.folder, "bad.db")], /bad\.db.*store_corrupt/],
  ];
  for (const [input, flags, cause] of cases) expectDenial(agent, await agent.runHook(input, flags), cause);
});

test("whatever else is wrong with the input or the flags is denied, by name", async () => {
  const agent = await newHost("claude-code", { policy: "mode: open" });
  const call = (fields) => agent.before("Bash", LS, "id", fields);
  const cases = [
    ["null", [], /not a JSON object/],
    [Buffer.from(call({ tool_input: { command: "ls é" } }), "latin1"), [], /UTF-8/],
    [call({ tool_name: undefined }), [], /no tool_name/],
    [call({ session_id: 7 }), [], /session_id that is not text/],
    [call({ cwd: "here" }), [], /cwd that is not absolute/],
    [call({ hook_event_name: "Stop" }), [], /does not know the event "Stop"/],
    [call({ tool_input: null }), [], /must be a JSON object, not null/],
    [call({ tool_input: undefined }), [], /They are missing/],
    [call({ tool_input: { command: "x".repeat(600_000) } }), [], /limits\.argumentBytes/],
    [call({}), ["--wiat", "5s"], /--wiat/],
  ];
  for (const [input, flags, cause] of cases) expectDenial(agent, await agent.runHook(input, flags), cause);

  // These are met as the process starts.
  const huge = call({ tool_input: { command: "x".repeat(34_000_000) } });
  expectDenial(agent, await agent.spawnHook(huge).ended, /over the limit of 32 MiB/);
  expectDenial(agent, await agent.spawnHook("").ended, /is empty/);
  expectDenial(agent, await agent.spawnHook(call({}), ["--help"]).ended, /--help/);
});

test("without a known host, or without its own code, it exits with 2 and a reason", async () => {
  const agent = await newHost("codex");
  const run = (...args) => agent.spawn(args, { input: "" }).ended;
  expect(await run("hook", "claude")).toMatchObject({ code: 2, stderr: expect.stringContaining("claude-code") });
  expect(await run("hook")).toMatchObject({ code: 2, stdout: "" });
  cpSync(SHIPPED_CLI, join(agent.folder, "main.cjs"));
  const broken = await start(process.execPath, [join(agent.folder, "main.cjs"), "hook", "codex"], { input: "" }).ended;
  expect(broken).toMatchObject({ code: 2, stderr: expect.stringContaining("could not start") });
});

test("a package that will not load is a denial", async () => {
  const agent = await newHost("codex");
  cpSync(join(ROOT, "dist/cli/hook/bundle"), join(agent.folder, "hook/bundle"), { recursive: true });
  cpSync(SHIPPED_CLI, join(agent.folder, "main.cjs"));
  const args = [join(agent.folder, "main.cjs"), "hook", "codex", "--store", "postgres://127.0.0.1:1/none"];
  const options = {
    input: agent.before("Bash", LS),
    env: { ...agent.env, HOLDPOINT_HOME: agent.folder, NODE_PATH: "" },
  };
  expectDenial(agent, await start(process.execPath, args, options).ended, /Cannot find module 'pg'/);
});

test("input that never ends, and a store that stays locked, are denied before the host's time is up", async () => {
  const agent = await newHost("gemini");
  const endless = agent.spawnHook(undefined);
  endless.child.stdin.write("{");
  const database = new (await loadDriver()).DatabaseSync(agent.store);
  database.exec("BEGIN IMMEDIATE");
  onTestFinished(() => database.close());
  const locked = agent.spawnHook(agent.before("run_shell_command", LS), ["--wait", "0"]);
  expectDenial(agent, await endless.ended, /did not end/);
  expectDenial(agent, await locked.ended, /did not answer in time|store_unavailable/);
  database.exec("ROLLBACK");
});

test("a signal, or an error that nothing catches, is a denial, and the request waits for a retry", async () => {
  const agent = await newHost("cursor");
  const thrower = join(agent.folder, "thrower.cjs");
  writeFileSync(thrower, 'process.on("SIGUSR2", () => { throw new Error("Out of the blue"); });');
  const env = { NODE_OPTIONS: `--require ${thrower}` };
  const causes = { SIGTERM: /SIGTERM/, SIGINT: /SIGINT/, SIGHUP: /SIGHUP/, SIGUSR2: /Out of the blue/ };
  const hooks = Object.keys(causes).map((signal) =>
    agent.spawnHook(agent.before("Shell", { command: `touch ${signal}` }), ["--wait", "2m"], { env }),
  );
  await agent.requests(4);
  for (const [index, [signal, cause]] of Object.entries(causes).entries()) {
    hooks[index].child.kill(signal);
    expectDenial(agent, await hooks[index].ended, cause);
  }
  expect(await agent.gate.inbox.list()).toHaveLength(4);
});

test("a hook whose host has gone ends, so a late approval is kept for the retry", async () => {
  const agent = await newHost("claude-code");
  const hook = agent.spawnHook(agent.before("Bash", HELD), ["--wait", "2m"]);
  const [request] = await agent.requests();
  hook.child.stdout.destroy();
  hook.child.stderr.destroy();
  expect((await hook.ended).code).toBe(2);
  await agent.approve(request);
  expect(await agent.events("call.released")).toEqual([]);
  expect((await agent.ask("Bash", HELD, { flags: ["--wait", "1m"] })).input).toEqual(HELD);
  expect(await agent.gate.inbox.list({ status: "all" })).toHaveLength(1);
});

test.each(["gemini", "cursor"])("%s: after a call, a fault is told and does not hide the result", async (name) => {
  const agent = await newHost(name, { processes: true });
  const options = { env: { HOLDPOINT_STORE: agent.folder } };
  const { told, stderr } = await agent.report(agent.host.succeeded("id", ""), agent.host.shell, LS, options);
  expect([told, stderr]).toEqual([undefined, expect.stringContaining("was not recorded")]);
});

test("kept bytecode is used, and is replaced once it is damaged; without room for it the hook still works", async () => {
  const agent = await newHost("claude-code", { processes: true });
  const works = async (options = {}) =>
    expect((await agent.ask("Bash", LS, options)).answer).toMatchObject({
      hookSpecificOutput: { permissionDecision: "allow" },
    });
  await works();
  const folder = join(agent.folder, "home/cache");
  const file = join(
    folder,
    readdirSync(folder).find((name) => name.startsWith("run-hook")),
  );
  const { ino } = statSync(file);
  await works();
  expect(statSync(file).ino).toBe(ino);

  const damaged = readFileSync(file).fill(7, 5000);
  writeFileSync(file, damaged);
  await works();
  expect(readFileSync(file).equals(damaged)).toBe(false);

  const HOLDPOINT_HOME = join(agent.folder, "cramped");
  mkdirSync(HOLDPOINT_HOME);
  writeFileSync(join(HOLDPOINT_HOME, "cache"), "");
  await works({ env: { HOLDPOINT_HOME } });
});
