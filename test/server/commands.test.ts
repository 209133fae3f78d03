import { readFileSync, statSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findProgram } from "../../scripts/system-packages.mjs";
import { signInWithProvider } from "../../src/accounts/provided.js";
import { createGate } from "../../src/index.js";
import { newCli } from "../support/cli.js";
import { holdpoint } from "../support/in-process.js";
import { ROOT, start } from "../support/processes.js";
import { scratchFolder } from "../support/scratch.js";
import { refund, statuses } from "../support/world.js";
import { newSite, send } from "./site.js";

async function started(server) {
  await server.says(" link");
  const { stdout } = server.output;
  return { ...server, url: /listening on (\S+)/.exec(stdout)[1], link: /\S+#token=\S+/.exec(stdout)?.[0] };
}

const tokenFor = async ({ url, link }) =>
  (await send(url, "POST", "/v1/tokens", { body: { token: link.split("=")[1] } })).body.token;

test("serve shows the library's requests, and a waiting agent rides out a stop and a kill", async () => {
  const cli = await newCli();
  const serve = (port) => started(cli.spawn(["serve", "--port", port]));
  const first = await serve("0");
  const { url } = first;
  const token = await tokenFor(first);
  const embedded = await cli.step([refund]);
  expect((await send(url, "GET", "/v1/requests", { token })).body.requests).toMatchObject([
    { id: embedded.request.id },
  ]);

  const { key } = await cli.json("keys", "create", "bot");
  const [ran, heard] = [[], []];
  const gate = await createGate({ server: { url, key }, tools: [{ name: "refund", run: (args) => ran.push(args) }] });
  onTestFinished(() => gate.close());
  gate.on("request.decided", ({ by }) => heard.push(by));
  const round = gate.run().execute([refund]);
  const [, request] = await cli.requests(2);

  first.child.kill("SIGTERM");
  const { code, stderr } = await first.ended;
  const levels = stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).level);
  expect([code, new Set(levels)]).toEqual([0, new Set(["info"])]);
  const second = await serve(new URL(url).port);
  expect(second.link).toBeUndefined();
  await second.kill();
  await serve(new URL(url).port);
  await send(url, "POST", `/v1/requests/${request.id}/approve`, { token });
  expect(statuses(await round)).toEqual(["succeeded"]);
  expect([ran, heard]).toEqual([[refund.args], [userInfo().username]]);
});

test("exec waits on a server with a key, which cannot approve; a person who has logged in can", async () => {
  const cli = await newCli();
  const { url, agent, ana } = await newSite({ store: cli.store });
  const run = (env, args, input = "") => cli.runWith(args, { input, env });
  const person = { HOLDPOINT_URL: url, HOLDPOINT_HOME: join(cli.folder, "laptop") };
  const keyed = { ...person, HOLDPOINT_KEY: agent.token };
  await run({}, ["users", "add", "bob", "--admin", "--password"], "a long password\n");
  expect((await run(person, ["login", "--name", "bob"], "a long password\r\n")).stdout).toBe("Signed in as bob.\n");
  const saved = join(person.HOLDPOINT_HOME, "credentials.json");
  expect(statSync(saved).mode & 0o777).toBe(0o600);
  const { token } = JSON.parse(readFileSync(saved, "utf8"))[url];

  const held = cli.spawn(["exec", "--", "touch", "a"], { input: "", env: keyed });
  await held.says("waiting for approval");
  const [{ id }] = (await ana.get("/v1/requests")).requests;
  expect((await run(keyed, ["approve", id])).stderr).toContain("[forbidden]");
  expect((await run(person, ["approve", id.slice(0, 6), "--args", '{"command":"touch b"}'])).code).toBe(0);
  expect([(await held.ended).code, cli.has("a"), cli.has("b")]).toEqual([0, false, true]);
  const printing = cli.spawn(["exec", "--", "env"], { input: "", env: keyed });
  await printing.says("waiting for approval");
  await ana.post(`/v1/requests/${(await ana.get("/v1/requests")).requests[0].id}/approve`);
  const { stdout: inherited } = await printing.ended;
  expect([/^PATH=/m.test(inherited), inherited.match(/^HOLDPOINT_\w+/gm)]).toEqual([true, null]);
  expect((await run(person, ["audit"])).stdout).toContain("bob");

  await run(person, ["logout"]);
  expect((await send(url, "GET", "/v1/session", { token })).status).toBe(401);
  await cli.run("keys", "revoke", "bot");
  expect(await run(keyed, ["exec", "--", "ls"])).toMatchObject({ code: 77, stdout: "" });
});

test("a listener on a remote gate keeps no process alive", async () => {
  const { url, agent } = await newSite();
  const program = `
    const gate = await (await import("holdpoint")).createGate({ server: ${JSON.stringify({ url, key: agent.token })} });
    gate.on("call.blocked", ({ tool }) => console.log(tool));
    await gate.run().execute([{ tool: "missing", args: {} }]);`;
  const ended = await start(process.execPath, ["--input-type=module", "-e", program], { cwd: ROOT }).ended;
  expect(ended).toMatchObject({ code: 0, stdout: "missing\n", stderr: "" });
});

test("with HOLDPOINT_URL, a command that works on a store refuses to guess which", async () => {
  const env = { HOLDPOINT_URL: "http://127.0.0.1:1", HOME: scratchFolder(), XDG_STATE_HOME: "" };
  const ended = await holdpoint(["keys", "create", "bot"], { env });
  expect(ended).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("--store") });
});

test("users are added, changed and removed, and a typed password is never shown", async () => {
  const cli = await newCli();
  const { url } = await newSite({ store: cli.store });
  const { link } = await cli.json("users", "add", "bob", "--groups", "finance, ops", "--url", url);
  const token = await tokenFor({ url, link });
  const session = async () => (await send(url, "GET", "/v1/session", { token })).body;
  expect(await session()).toMatchObject({ admin: false, groups: ["finance", "ops"] });
  await cli.run("users", "set", "bob", "--admin", "--groups", "");
  expect(await session()).toMatchObject({ admin: true, groups: [] });
  expect((await cli.run("users", "add", "cli:bob")).stderr).toContain("[invalid_input]");

  const terminal = cli.terminal(["users", "password", "bob"]);
  await terminal.answer("Password: ", "typed in secret\r");
  await terminal.answer("Again: ", "typed in secret\r");
  expect(await terminal.ended).toMatchObject({ exitCode: 0 });
  expect(terminal.text()).not.toContain("secret");
  expect((await session()).code).toBe("unauthenticated");
  const body = { name: "bob", password: "typed in secret" };
  expect((await send(url, "POST", "/v1/tokens", { body })).status).toBe(200);
  await cli.run("users", "remove", "bob");
  expect(await cli.json("users")).toMatchObject([{ name: "ana" }]);
});

test("an admin who has logged in manages users and keys through the server; a shell with a key does not", async () => {
  const cli = await newCli();
  const site = await newSite();
  const env = { HOLDPOINT_URL: site.url, HOLDPOINT_HOME: join(cli.folder, "laptop") };
  const run = (args, more) => holdpoint(args, { env: { ...env, ...more } });
  const boss = await site.person("boss", { admin: true });
  await run(["login", `${site.url}/#token=${(await boss.post("/v1/users/boss/link")).token}`]);
  const who = { issuer: "https://id.example", subject: "1", label: "ana@corp.example", verified: true };
  const { newcomer } = await signInWithProvider(site.store, { ...who, groups: [], admin: false, allowed: true });

  expect((await run(["users"])).stdout).toContain("1 person waits to be admitted");
  await run(["users", "admit", newcomer.slice(0, 8), "--account", "ana"]);
  await run(["users", "set", "ana", "--slack", "U012AB3CD"]);
  await run(["keys", "revoke", "bot"], { HOLDPOINT_KEY: site.agent.token });
  await run(["users", "disable", "ana"]);
  const key = (await run(["keys", "create", "new", "--owner", "ana"])).stdout.trim();
  expect(await site.as(key).get("/v1/key")).toEqual({ name: "new", owner: "ana" });
  expect((await run(["users", "changes", "--last", "4"])).stdout.replace(/^\S+ +/gm, "").split("\n")).toEqual([
    "boss made the key new (scope: owner; owner: ana)",
    "boss changed ana (disabled: no → yes)",
    "boss changed ana (Slack id: none → U012AB3CD)",
    `boss changed ana (single sign-on: none → ana@corp.example (${newcomer.slice(0, 8)}))`,
    "",
  ]);
});

// Each needs programs that a machine with only Node lacks.
for (const [file, ...programs] of [
  ["agent.sh", "bash", "curl", "jq"],
  ["agent.py", "python3"],
]) {
  test.runIf(programs.every((name) => findProgram(name)))(`examples/${file} runs the edited call, once`, async () => {
    const { url, agent, ana } = await newSite();
    const options = { cwd: scratchFolder(), env: { HOLDPOINT_URL: url, HOLDPOINT_KEY: agent.token, no_proxy: "*" } };
    const run = () => start(programs[0], [`${ROOT}examples/${file}`], options).ended;
    const first = run();
    await expect.poll(async () => (await ana.get("/v1/requests")).requests).toHaveLength(1);
    const [{ id }] = (await ana.get("/v1/requests")).requests;
    await ana.post(`/v1/requests/${id}/approve`, { args: { order: "A1", amount: 50 } });
    expect(await first).toMatchObject({ code: 0, stdout: expect.stringContaining("Refunded 50.") });
    expect(await run()).toEqual(await first);
    expect(readFileSync(join(options.cwd, "refunds.txt"), "utf8")).toBe("A1 50\n");
  });
}

test.runIf(findProgram("python3"))("examples/agent.py renews its lease, and reports any result", async () => {
  const { url, agent } = await newSite({ policy: { mode: "open" } });
  const program = `
import agent, decimal, threading
agent.LEASE_MS, real, renewals = 1500, agent.api, threading.Semaphore(0)
def api(path, body=None):
    reply = real(path, body)
    if path.endswith("/renew"): renewals.release()
    return reply
agent.api = api
def slow():
    assert all(renewals.acquire(timeout=30) for _ in range(4))
    return {"paid": decimal.Decimal("19.90")}
def odd(): return {(1, 2): float("nan")}
for tool in (slow, odd): print(agent.execute(tool, {"type": "object"}, {}, key=tool.__name__))`;
  const env = { HOLDPOINT_URL: url, HOLDPOINT_KEY: agent.token, no_proxy: "*", PYTHONPATH: `${ROOT}examples` };
  const { stdout, stderr } = await start("python3", ["-B", "-c", program], { cwd: scratchFolder(), env }).ended;
  expect(stdout + stderr).toMatch(/succeeded.\nResult: {"paid":"19.90"}\n.*succeeded.\nResult: {\(1, 2\): nan}\n$/);
});

test("npm start's example has its agents' calls waiting behind the link that it prints", async () => {
  const env = { TMPDIR: scratchFolder(), PORT: "0" };
  const example = await started(start(process.execPath, ["examples/web-inbox.mjs"], { cwd: ROOT, env }));
  const token = await tokenFor(example);
  const { requests } = (await send(example.url, "GET", "/v1/requests", { token })).body;
  expect(requests.map(({ calls }) => calls.map(({ tool }) => tool))).toEqual([
    ["write_file", "run_command"],
    ["refund"],
  ]);
  await send(example.url, "POST", `/v1/requests/${requests[0].id}/approve`, { token });
  await example.says("release.tgz");
  example.child.kill("SIGINT");
  expect(await example.ended).toMatchObject({ code: 0, stderr: "" });
});
