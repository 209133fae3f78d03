import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findSshServer } from "../../scripts/shell-programs.mjs";
import { freePort } from "../../scripts/throwaway-postgres.mjs";
import { sshTool } from "../../src/tools/index.js";
import { start } from "../support/processes.js";
import { scratchFolder } from "../support/scratch.js";
import { newShell, sleeper } from "./shell.js";

/** OpenSSH's server on loopback, with keys of its own. */
async function newHost() {
  const cwd = scratchFolder();
  for (const name of ["host", "user"])
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", name], { cwd });
  const port = await freePort();
  const settings = `ListenAddress 127.0.0.1:${port}\nHostKey ${cwd}/host\nAuthorizedKeysFile ${cwd}/user.pub
    PidFile none\nStrictModes no\nAuthenticationMethods publickey\nSetEnv HOME=${cwd}\n`;
  writeFileSync(join(cwd, "config"), settings);
  // The service would have made it.
  if (process.getuid() === 0 && process.platform === "linux") mkdirSync("/run/sshd", { recursive: true });
  await start(findSshServer(), ["-D", "-e", "-f", join(cwd, "config")]).says("Server listening");
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  const identityFile = join(cwd, "user");
  const target = { host: "127.0.0.1", port, user: userInfo().username, hostKey: read("host.pub"), identityFile, cwd };
  return { target, read, has: (name) => existsSync(join(cwd, name)) };
}

const openShell = (target) => newShell({ tool: sshTool(target), policy: { allow: "ssh", deny: "Shell(git push *)" } });

test("even a read asks, and the edited command is the one that arrives, byte for byte", async () => {
  const host = await newHost();
  const { submit, gate } = await newShell({ tool: sshTool(host.target) });
  expect((await submit("ls")).status).toBe("pending");
  const { id, request } = await submit("touch asked");
  const text = 'it\'s "$HOME" `x` \\n é !!\n';
  const command = `cat > edited <<'EOF'\n${text}EOF\necho out; echo err >&2; exit 255`;
  const answers = [{ call: request.calls[0].id, decision: "approve", args: { command } }];
  await gate.inbox.decide(request.id, { by: "ana", fingerprint: request.fingerprint, answers });
  expect((await gate.resume(id)).results[0].output).toEqual({ exitCode: 255, stdout: "out\n", stderr: "err\n" });
  expect([host.read("edited"), host.has("asked")]).toEqual([text, false]);
});

test("a host with another key gets nothing, and neither does one whose command is denied", async () => {
  const host = await newHost();
  const { submit } = await openShell({ ...host.target, hostKey: host.read("user.pub") });
  const [result] = (await submit("touch a")).results;
  expect(result).toMatchObject({ status: "failed", message: expect.stringContaining("Host key verification failed") });
  expect(host.has("a")).toBe(false);
  expect((await submit("git push")).results[0].status).toBe("blocked");
});

test("an approval for one place does not serve for another", async () => {
  const { target } = await newHost();
  const { submit, gate, open } = await newShell({ tool: sshTool(target) });
  const { id, request } = await submit("true");
  await gate.inbox.approve(request.id, { by: "ana" });
  const elsewhere = await open(sshTool({ ...target, cwd: `${target.cwd}/b` }));
  expect((await elsewhere.resume(id, { waitMs: 0 })).request.status).toBe("waiting");
});

test("a cancel and a time-out kill the command's group on the host", async () => {
  const { submit } = await openShell((await newHost()).target);
  const { sleep, count } = sleeper();
  const stop = new AbortController();
  const running = submit(`${sleep} & ${sleep}`, {}, { signal: stop.signal });
  await expect.poll(count).toBe(2);
  stop.abort();
  expect((await running).results[0].status).toBe("unknown");
  expect((await submit(`${sleep} & ${sleep}`, { timeoutMs: 200 })).results[0].output.timedOut).toBe(true);
  await expect.poll(count).toBe(0);
});

test("a connection that breaks leaves the outcome unknown, and one that never opens has failed", async () => {
  const { target } = await newHost();
  const sockets = [];
  const relay = createServer((near) => {
    const far = connect(target.port, "127.0.0.1");
    sockets.push(near, far);
    near
      .on("error", () => {})
      .pipe(far.on("error", () => {}))
      .pipe(near);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void relay.close());
  await once(relay, "listening");
  const { submit } = await openShell({ ...target, port: relay.address().port });
  const { sleep, count } = sleeper();
  const running = submit(sleep);
  await expect.poll(count).toBe(1);
  for (const socket of sockets) socket.destroy();
  expect((await running).results[0].status).toBe("unknown");
  await expect.poll(count).toBe(0);
  relay.removeAllListeners("connection").on("connection", (socket) => socket.destroy());
  expect((await submit("true")).results[0].status).toBe("failed");
});
