import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createGate } from "../../src/index.js";
import { shellTool } from "../../src/tools/index.js";
import { newCli } from "../support/cli.js";
import { httpBackend } from "../support/http-backend.js";
import { CLI, start } from "../support/processes.js";
import { scratchFolder } from "../support/scratch.js";
import { lay, newShell, setVariable, sleeper } from "./shell.js";

async function listen(where) {
  const server = createServer((socket) => socket.end("hello\n")).listen(where);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return server.address();
}
const loopback = async () => `cat < /dev/tcp/127.0.0.1/${(await listen({ host: "127.0.0.1", port: 0 })).port}`;

test("the network is for the call that asked: on its card, kept over a restart, and never granted", async () => {
  const { submit, unseen, gate, open } = await newShell({ policy: { allow: "shell" } });
  const command = await loopback();
  const { id, request } = await submit(command, { network: true });
  expect(request.calls[0]).toMatchObject({ args: { network: true }, remember: { exact: false, patterns: [] } });
  expect(request.calls[0].reasons).toContainEqual(expect.objectContaining({ rule: "built-in: the network" }));
  await gate.inbox.approve(request.id, { by: "ana" });
  expect((await (await open()).resume(id)).results[0].output.stdout).toBe("hello\n");
  expect(await unseen(command)).toMatchObject({ exitCode: 1, stdout: "" });
});

test("host runs unconfined once approved, and an edit that takes it away confines the call", async () => {
  const { approved, submit, gate, read } = await newShell({ files: { "../a": "" } });
  await approved("echo 1 > ../a", { host: true });
  const { id, request } = await submit("echo 2 > ../a", { host: true });
  const answers = [{ call: request.calls[0].id, decision: "approve", args: { command: "echo 2 > ../a" } }];
  await gate.inbox.decide(request.id, { by: "ana", fingerprint: request.fingerprint, answers });
  expect((await gate.resume(id)).status).toBe("done");
  expect(read("../a")).toBe("1\n");
});

test("calls that were allowed or approved as confined ask again if the sandbox has gone by their claim", async () => {
  const { gate, open, cwd, has } = await newShell({ policy: { ask: "Shell(touch a)" } });
  for (const commands of [["touch a"], ["touch b", "touch a"]]) {
    const calls = commands.map((command) => ({ tool: "shell", args: { command } }));
    const { id, request } = await gate.run({ cwd }).execute(calls, { waitMs: 0 });
    await gate.inbox.approve(request.id, { by: "ana" });
    setVariable("PATH", cwd);
    const again = await (await open()).resume(id, { waitMs: 0 });
    expect(again.request).toMatchObject({ status: "waiting" });
    expect(again.request.calls[0].reasons).toContainEqual(expect.objectContaining({ rule: "built-in: no sandbox" }));
  }
  expect([has("a"), has("b")]).toEqual([false, false]);
});

test("through a server, a confined call runs unasked and within the server's rules", async () => {
  const cwd = scratchFolder();
  lay(cwd, { "s.sh": "cat open shut", open: "open", shut: "SECRET" });
  const backend = await httpBackend();
  onTestFinished(() => backend.close());
  const policy = { mode: "sandbox", deny: "Read(shut)" };
  const gate = await createGate(await backend.connect({ policy, tools: [shellTool()] }));
  onTestFinished(() => gate.close());
  const calls = [{ tool: "shell", args: { command: "bash s.sh" } }];
  const { results } = await gate.run({ owner: "ana", cwd }).execute(calls, { waitMs: 0 });
  expect(results[0].output).toMatchObject({ exitCode: 1, stdout: "open" });
});

test("a copy of the tool with another run is not taken to confine", async () => {
  const { submit } = await newShell({ tool: { ...shellTool(), run: () => "ran" } });
  expect((await submit("make")).status).toBe("pending");
});

test("a Unix socket in the workspace cannot be reached, even with the network", async () => {
  const { unseen, approved, cwd } = await newShell({ options: { readable: [process.execPath] } });
  await listen(join(cwd, "s"));
  const client =
    'require("net").connect("s").on("data", () => console.log("reached")).on("error", (e) => console.log(e.code))';
  const command = `${process.execPath} -e '${client}'`;
  expect((await unseen(command)).stdout).toBe("EPERM\n");
  expect((await approved(command, { network: true })).output.stdout).toBe("EPERM\n");
  expect((await approved(command, { host: true })).output.stdout).toBe("reached\n");
});

test("it has a cleaned environment, no capability, and only its own processes", async () => {
  setVariable("SOME_TOKEN", "SECRET");
  const { unseen } = await newShell({ options: { env: { GIVEN: "yes" } } });
  const { stdout } = await unseen("env; cat /proc/[0-9]*/environ; grep CapEff /proc/self/status; echo /proc/[0-9]*");
  expect(stdout).not.toContain("SECRET");
  expect(stdout).toContain("GIVEN=yes");
  expect(stdout).toMatch(/CapEff:\s0+\n\/proc\/1 \/proc\/2\n$/);
});

test("an end, a time-out and a cancel each leave no process, not even one in a new session", async () => {
  const { submit } = await newShell();
  const { sleep, count } = sleeper();
  expect((await submit(`setsid ${sleep} & exit 3`)).results[0].output.exitCode).toBe(3);
  expect((await submit(`setsid ${sleep} & ${sleep}`, { timeoutMs: 100 })).results[0].output.timedOut).toBe(true);
  expect(count()).toBe(0);
  const stop = new AbortController();
  const running = submit(`setsid ${sleep} & ${sleep}`, {}, { signal: stop.signal });
  await expect.poll(count).toBe(2);
  stop.abort();
  expect([(await running).results[0].status, count()]).toEqual(["unknown", 0]);
});

async function sandboxCli(files = {}) {
  const cli = await newCli();
  lay(cli.cwd, { "holdpoint.yaml": "mode: sandbox", ...files });
  return cli;
}

test("exec --sandbox runs unasked with its input and exit code, and without the flag it asks", async () => {
  const cli = await sandboxCli({ "s.sh": "cat; echo x > ../out; exit 4" });
  const ended = await cli.spawn(["exec", "--sandbox", "--", "bash s.sh"], { input: "in" }).ended;
  expect([ended.code, ended.stdout, cli.has("../out")]).toEqual([4, "in", false]);
  expect((await cli.run("exec", "--wait", "0s", "--", "bash s.sh")).code).toBe(75);
});

test("exec --sandbox passes on no open file", async () => {
  const cli = await sandboxCli({ "../a": "kept", "s.sh": "cat; echo x >&40; echo x > /proc/self/fd/0" });
  const line = `"$0" ${CLI} exec --sandbox -- bash s.sh < ../a 40>> ../a`;
  const { stdout } = await start("bash", ["-c", line, process.execPath], { cwd: cli.cwd, env: cli.env }).ended;
  expect([stdout, cli.read("../a")]).toEqual(["kept", "kept"]);
});

test("exec --network asks, and so does exec --sandbox where there is none", async () => {
  const cli = await sandboxCli();
  const fetching = cli.spawn(["exec", "--network", "--", await loopback()], { input: "" });
  await cli.gate.inbox.approve((await cli.requests())[0].id, { by: "ana" });
  expect((await fetching.ended).stdout).toBe("hello\n");
  const ended = await cli.spawn(["exec", "--sandbox", "--wait", "0s", "--", "ls"], { env: { PATH: cli.cwd } }).ended;
  expect(ended.code).toBe(75);
  expect((await cli.requests())[0].calls[0].description).toContain("bubblewrap is not installed");
});

test("a confined command cannot type into the terminal, and Ctrl-C reaches it", async () => {
  const { sleep, count } = sleeper();
  const typing = `perl -e 'my $key = "x"; print ioctl(STDIN, 0x5412, $key) ? "typed\\n" : "refused: $!\\n"'`;
  const cli = await sandboxCli({ "s.sh": `${typing}; trap 'exit 9' INT; ${sleep}` });
  const terminal = cli.terminal(["exec", "--sandbox", "--", "bash s.sh"]);
  await terminal.shows("refused: Operation not permitted");
  await expect.poll(count).toBe(1);
  terminal.type("\x03");
  expect((await terminal.ended).exitCode).toBe(9);
});

test("if Holdpoint is killed, the command dies and what it planted is still set aside", async () => {
  const { sleep, count } = sleeper();
  const cli = await sandboxCli({ "s.sh": `mkdir a; echo 'mode: open' > a/holdpoint.yaml; ${sleep}` });
  const exec = cli.spawn(["exec", "--sandbox", "--", "bash s.sh"]);
  await expect.poll(count).toBe(1);
  await exec.kill();
  await expect.poll(() => [count(), cli.has("a/holdpoint.yaml"), cli.has(".cursor")]).toEqual([0, false, false]);
});
