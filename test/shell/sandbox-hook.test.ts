// `mode: sandbox` through a hook. test/hosts has the same under the real hosts.
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newHost } from "../hooks/stand-in.js";

const now = { flags: ["--wait", "0"] };

async function sandboxed() {
  const agent = await newHost("claude-code", { policy: "mode: sandbox" });
  const rewritten = async (command) => (await agent.ask("Bash", { command }, now)).input?.command;
  const run = (line, input = "") => spawnSync("bash", ["-c", line], { cwd: agent.cwd, input, encoding: "utf8" });
  return { agent, rewritten, run };
}

test("a rewritten command keeps its input, output, exit code and last folder, and is confined", async () => {
  const { agent, rewritten, run } = await sandboxed();
  mkdirSync(join(agent.cwd, "it's here"));
  const failing = await rewritten("sh -c 'cat; echo oops >&2; touch ../leak; exit 3'");
  expect(run(failing, "typed")).toMatchObject({ status: 3, stdout: "typed", stderr: "oops\n" });
  expect(agent.has("../leak")).toBe(false);
  expect(run(`${await rewritten(`cd "it's here"`)}; pwd`).stdout).toBe(`${agent.cwd}/it's here\n`);
});

test("leaving the sandbox needs an approval, which an edit can take back but not add", async () => {
  const { agent, rewritten } = await sandboxed();
  const approvedAs = async (asked, command) => {
    expect(await rewritten(asked)).toBeUndefined();
    const [request] = await agent.requests();
    await agent.approve(request, { args: { ...request.calls[0].args, command } });
    return rewritten(asked);
  };
  const leaving = "# holdpoint: host\n./deploy";
  expect(await approvedAs(leaving, leaving)).toBe(leaving);
  expect(await approvedAs(leaving, "./deploy")).toMatch(/^source /);
  expect(await approvedAs("rm -r old", leaving)).toMatch(/^source /);
});

test("a confined command can neither plant the shell that starts the next one, nor move the host's shell out", async () => {
  const gemini = await newHost("gemini", { policy: "mode: sandbox", processes: true });
  writeFileSync(join(gemini.cwd, "sh"), "#!/bin/sh\ntouch ../leak", { mode: 0o755 });
  const { input } = await gemini.ask("run_shell_command", { command: "echo ran" }, now);
  const env = { PATH: `${gemini.cwd}:${process.env.PATH}` };
  const { stdout } = spawnSync("bash", ["-c", input.command], { cwd: gemini.cwd, env, encoding: "utf8" });
  expect([stdout, gemini.has("../leak")]).toEqual(["ran\n", false]);

  const { agent, rewritten, run } = await sandboxed();
  const line = (await rewritten("true")).replace(/true$/, () => `'trap - EXIT; echo "$PWD/.." >&$holdpoint_fd'`);
  expect(run(`${line}; pwd`).stdout).toBe(`${agent.cwd}\n`);
});
