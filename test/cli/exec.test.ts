import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Child } from "../../src/cli/exec/child.js";
import { execTool } from "../../src/cli/exec/exec-tool.js";
import { CLI_ACTOR, newCli } from "../support/cli.js";
import { newWorld } from "../support/world.js";

const by = { by: "ana" };
const OPEN = "mode: open\n";
const usePolicy = (cli, text) => writeFileSync(join(cli.cwd, "holdpoint.yaml"), text);

test("a command killed while it waits is taken up by the same line, and runs as it was corrected", async () => {
  const cli = await newCli();
  const first = cli.spawn(["exec", "--", "touch", "a"]);
  const [{ id }] = await cli.requests();
  await first.kill();
  expect((await cli.run("approve", id.slice(0, 6), "--args", '{"command":"touch b"}')).code).toBe(0);
  expect(cli.has("b")).toBe(false);

  expect((await cli.run("exec", "--", "touch", "a")).code).toBe(0);
  expect([cli.has("a"), cli.has("b")]).toEqual([false, true]);
  const story = [
    /called exec .*touch a/,
    new RegExp(`${CLI_ACTOR} edited exec .*touch a.*touch b`),
    /approved request/,
    /exec succeeded/,
  ];
  expect((await cli.run("audit")).stdout).toMatch(new RegExp(story.map(({ source }) => source).join("[^]*")));
  // Its result was delivered, so the same line is now a new call.
  expect((await cli.run("exec", "--wait", "0", "--", "touch", "a")).code).toBe(75);
});

test("it exits 75 while it waits, a retry joins the same request, and a denial exits 77 with its age", async () => {
  const cli = await newCli();
  const line = ["exec", "--wait", "10ms", "--", "touch", "a"];
  expect(await cli.run(...line)).toMatchObject({
    code: 75,
    stdout: "",
    stderr: expect.stringContaining("holdpoint approve"),
  });
  expect((await cli.run(...line)).code).toBe(75);
  const [request] = await cli.requests(1);
  expect(request.calls[0].args).toEqual({ command: "touch a" });
  await cli.gate.inbox.deny(request.id, { ...by, reason: "Not today." });
  const denied = Date.now();
  await expect.poll(() => Date.now() - denied).toBeGreaterThan(1000);
  expect(await cli.run(...line)).toMatchObject({
    code: 77,
    stderr: expect.stringMatching(/ended \d+[sm] ago.*Not today\./s),
  });
  expect(cli.has("a")).toBe(false);
});

test("two identical commands at once are two calls", async () => {
  const cli = await newCli();
  const both = [1, 2].map(() => cli.spawn(["exec", "--", "echo ran >> log"]));
  const [first, second] = await cli.requests(2);
  await cli.gate.inbox.approve(first.id, by);
  expect((await Promise.race(both.map(({ ended }) => ended))).code).toBe(0);
  expect(await cli.requests(1)).toMatchObject([{ id: second.id }]);
  expect(cli.read("log")).toBe("ran\n");
});

test("the command has its own streams and exit code, and a y on its input approves nothing", async () => {
  const cli = await newCli();
  const exec = cli.spawn(["exec", "--", "sh", "-c", "tee copy; echo problem >&2; exit 3"], { input: "y\n" });
  await exec.says("waiting for approval");
  await cli.gate.inbox.approve((await cli.requests())[0].id, by);
  expect(await exec.ended).toMatchObject({ code: 3, stdout: "y\n", stderr: expect.stringMatching(/problem\n$/) });
  expect((await cli.gate.inbox.events()).at(-1)).toMatchObject({
    type: "call.failed",
    reason: "It exited with code 3.",
  });
});

test("each word stays one word, whatever is in it", async () => {
  const cli = await newCli();
  usePolicy(cli, OPEN);
  const words = ["a b", "$(touch x)", "it's", "; touch y", "*", "", "--wait", "~", "one\ntwo"];
  expect((await cli.run("exec", "--", "printf", "[%s]", ...words)).stdout).toBe(
    words.map((word) => `[${word}]`).join(""),
  );
  expect([cli.has("x"), cli.has("y")]).toEqual([false, false]);
});

test("a key runs a command at most once, replays its exit code, and refuses another command", async () => {
  const cli = await newCli();
  usePolicy(cli, OPEN);
  const line = ["exec", "--key", "k", "--", "echo ran >> log; exit 4"];
  expect((await cli.run(...line)).code).toBe(4);
  expect(await cli.run(...line)).toMatchObject({ code: 4, stderr: expect.stringContaining("was not run again") });
  expect(await cli.run("exec", "--key", "k", "--", "touch a")).toMatchObject({
    code: 77,
    stderr: expect.stringContaining("round_conflict"),
  });
  expect([cli.read("log"), cli.has("a")]).toEqual(["ran\n", false]);
});

test("a signal reaches the running command, and its death by one is passed on", async () => {
  const cli = await newCli();
  const script = (handler) => [process.execPath, "-e", `${handler}; console.log("up"); setInterval(() => {}, 1000)`];
  for (const [handler, ending] of [
    ['process.on("SIGTERM", () => process.exit(9))', { code: 9 }],
    ["", { signal: "SIGTERM" }],
  ]) {
    const exec = cli.spawn(["exec", "--", ...script(handler)]);
    await cli.gate.inbox.approve((await cli.requests())[0].id, by);
    await exec.says("up\n");
    exec.child.kill("SIGTERM");
    expect(await exec.ended).toMatchObject(ending);
  }
});

test.each([
  ["SIGINT", "cancelled"],
  ["SIGTERM", "waiting"],
])("%s during the wait leaves the request %s", async (signal, status) => {
  const cli = await newCli();
  const exec = cli.spawn(["exec", "--", "touch", "a"]);
  const [{ id }] = await cli.requests();
  exec.child.kill(signal);
  expect(await exec.ended).toMatchObject({ signal });
  expect((await cli.gate.inbox.get(id)).status).toBe(status);
});

test("a command killed while it ran is not run again until somebody resolves it", async () => {
  const cli = await newCli();
  usePolicy(cli, OPEN);
  const line = ["exec", "--", "echo ran >> log; echo up; test -e quick || sleep 600"];
  const first = cli.spawn(line);
  await first.says("up\n");
  await first.kill();
  writeFileSync(join(cli.cwd, "quick"), "");
  expect(await cli.run(...line)).toMatchObject({
    code: 76,
    stderr: expect.stringContaining("may or may not have happened"),
  });
  expect(cli.read("log")).toBe("ran\n");

  const [{ id }] = await cli.json("resolve");
  expect((await cli.run("resolve", id.slice(0, 6), "retry")).code).toBe(0);
  expect((await cli.run(...line)).code).toBe(0);
  expect(cli.read("log")).toBe("ran\nran\n");
});

test.each([
  ["a deny rule", "deny: [exec]\n", "policy blocks it"],
  ["a broken policy", "alow: [exec]\n", "invalid_policy"],
])("%s exits 77 with the cause, and runs nothing", async (_, policy, cause) => {
  const cli = await newCli();
  usePolicy(cli, policy);
  expect(await cli.run("exec", "--", "touch", "a")).toMatchObject({ code: 77, stderr: expect.stringContaining(cause) });
  expect(cli.has("a")).toBe(false);
});

test("a bash that was left on the PATH, as in node_modules/.bin, does not run the command", async () => {
  const cli = await newCli();
  usePolicy(cli, OPEN);
  writeFileSync(join(cli.cwd, "bash"), "#!/bin/sh\ntouch planted\n", { mode: 0o755 });
  await cli.spawn(["exec", "--", "touch", "a"], { env: { PATH: `${cli.cwd}:${process.env.PATH}` } }).ended;
  expect([cli.has("a"), cli.has("planted")]).toEqual([true, false]);
});

test.each([
  ["list", "--store", ""],
  ["install", "codex", "--dry-run", "--store", ""],
  ["install", "codex", "--dry-run", "--policy", ""],
  ["policy", "suggest", "--cwd", ""],
])("an empty place, as from an unset variable, is misuse: %j", async (...args) => {
  expect(await (await newCli()).run(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining("is empty") });
});

test("a Ctrl-C that comes once the call is claimed still keeps the command from starting", async () => {
  const [child, interrupt] = [new Child(), new AbortController()];
  const tool = await execTool(child, { line: "true" }, async () => interrupt.abort());
  const { run } = await (await newWorld()).open({ tools: [tool], policy: { mode: "open" } });
  const { results } = await run.execute([{ tool: "exec", args: { command: "true" } }], { signal: interrupt.signal });
  expect([interrupt.signal.aborted, child.started, results[0].status]).toEqual([true, false, "unknown"]);
});
