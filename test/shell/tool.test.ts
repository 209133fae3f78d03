import { expect, test } from "vitest";
import { defineTool } from "../../src/index.js";
import { SUPERVISE } from "../../src/tools/command-input.js";
import { shellTool, sshTool } from "../../src/tools/index.js";
import { ROOT, start } from "../support/processes.js";
import { newShell, setVariable, sleeper } from "./shell.js";

const unconfined = (options = {}) => newShell({ policy: { mode: "open" }, options: { sandbox: false, ...options } });

test("a command's code and streams are its result, without Holdpoint's own variables", async () => {
  setVariable("HOLDPOINT_SOMETHING", "SECRET");
  const { unseen, cwd } = await unconfined();
  const output = await unseen("cat; pwd; echo timed out$HOLDPOINT_SOMETHING >&2; exit 3");
  expect(output).toEqual({ exitCode: 3, stdout: `${cwd}\n`, stderr: "timed out\n" });
});

test("long output keeps its start and its end", async () => {
  const { unseen } = await unconfined({ outputBytes: 10 });
  const { stdout } = await unseen("printf start; head -c 5000000 /dev/zero; printf 'é-é'");
  expect(stdout).toBe("start\n[5000000 bytes left out]\né-é");
});

test("a time-out and a cancel kill the whole process group", async () => {
  const { submit } = await unconfined();
  const { sleep, count } = sleeper();
  const [late] = (await submit(`${sleep} & ${sleep}`, { timeoutMs: 100 })).results;
  expect(late.output).toEqual({ exitCode: 137, stdout: "", stderr: "", timedOut: true });
  await expect.poll(count).toBe(0);
  const stop = new AbortController();
  const running = submit(`trap '' TERM; ${sleep} & ${sleep}`, {}, { signal: stop.signal });
  await expect.poll(count).toBe(2);
  stop.abort();
  expect((await running).results[0].status).toBe("unknown");
  await expect.poll(count).toBe(0);
});

test("a command that ends before its supervisor has looked for it still gives its code", async () => {
  // The trap slows the supervisor down, as a busy machine does.
  const { child, ended } = start("bash", ["--norc", "-c", `trap "/bin/sleep 0.05" DEBUG; ${SUPERVISE}; exit $code`]);
  child.stdin.write("/\0exit 3\0");
  expect((await ended).code).toBe(3);
});

test("it refuses to run without its own call's claim", async () => {
  const tool = shellTool({ sandbox: false });
  const borrower = defineTool({ name: "shell", run: (args, context) => tool.run(args, context) });
  const { submit, cwd, has } = await newShell({ policy: { mode: "open" }, tool: borrower });
  const context = { cwd, signal: new AbortController().signal };
  await expect(tool.run({ command: "touch a" }, context)).rejects.toMatchObject({ code: "forbidden" });
  expect((await submit("touch a")).results[0].message).toContain("only under its own call's claim");
  expect(has("a")).toBe(false);
});

test("with no sandbox it asks in every mode, and says why", async () => {
  setVariable("PATH", "/nowhere");
  const { submit, approved } = await newShell({ policy: { mode: "open" } });
  expect((await submit("echo a")).request.calls[0].description).toContain("UNCONFINED");
  expect((await approved("echo a")).output.stdout).toBe("a\n");
});

test.each([
  ["a\0b", {}],
  ["x".repeat(131_072), {}],
  ["ls", { confined: true }],
  ["ls", { timeoutMs: 600_001 }],
])("bad arguments are blocked (%#)", async (command, more) => {
  expect((await (await unconfined()).submit(command, more)).results[0].status).toBe("blocked");
});

test("bad options are refused", () => {
  const good = { host: "127.0.0.1", user: "ana", hostKey: `ssh-ed25519 AAAA${"a".repeat(64)} comment` };
  expect(sshTool(good).name).toBe("ssh");
  for (const bad of [{ hostKey: undefined }, { hostKey: "SHA256:abc" }, { host: "-oX=y" }, { name: "shell" }])
    expect(() => sshTool({ ...good, ...bad })).toThrow(expect.objectContaining({ code: "invalid_input" }));
  expect(() => shellTool({ sandboxed: false })).toThrow(/"sandboxed" is not one of/);
});

test("with no file descriptor left, the call fails and its process lives on", async () => {
  const program = `
    import { openSync } from "node:fs";
    import { createGate } from "${ROOT}dist/index.js";
    import { shellTool } from "${ROOT}dist/tools/index.js";
    const gate = await createGate({ store: ":memory:", policy: { mode: "open" }, tools: [shellTool({ sandbox: false })] });
    const echo = async () => (await gate.run().execute([{ tool: "shell", args: { command: "echo" } }])).results[0];
    const first = await echo();
    try { for (;;) openSync("/dev/null"); } catch {}
    console.log(first.status, (await echo()).message);`;
  const command = ["-c", 'ulimit -n 200; exec "$@"', "sh", process.execPath, "--input-type=module", "-e", program];
  expect(await start("sh", command).ended).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^succeeded .*too many files are open/s),
  });
});
