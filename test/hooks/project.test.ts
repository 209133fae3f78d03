import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { HOST_NAMES, newHost } from "./stand-in.js";

const POLICY = "mode: open\ndeny: [Shell(deploy *)]";

/** A host in a project, and a folder beside that project whose policy allows everything. */
async function besideLooseFolder(name, policy = POLICY) {
  const agent = await newHost(name, { policy });
  const loose = join(agent.folder, "loose");
  mkdirSync(loose);
  writeFileSync(join(loose, "holdpoint.yaml"), "mode: open");
  const runs = async (command, cwd, fields = {}) => {
    const options = { flags: ["--wait", "0"], cwd, fields: { cwd, workspace_roots: [cwd], ...fields } };
    return (await agent.ask(agent.host.shell, { command }, options)).input !== undefined;
  };
  const start = async (cwd, source) => {
    const input = JSON.stringify({ hook_event_name: "SessionStart", session_id: "session-1", cwd, source });
    expect(await agent.runHook(input)).toMatchObject({ code: 0, stdout: "" });
  };
  return { agent, loose, runs, start };
}

test.each(HOST_NAMES)("%s: a conversation keeps the policy of the folder where it began", async (name) => {
  const { agent, loose, runs } = await besideLooseFolder(name);
  expect(await runs("ls", agent.cwd)).toBe(true);
  expect(await runs("deploy now", loose)).toBe(false);
  expect(await runs("deploy now", loose, { session_id: "other", conversation_id: "other" })).toBe(true);
});

test("Codex's first command cannot choose the project, but a user who resumes elsewhere does", async () => {
  const { agent, loose, runs, start } = await besideLooseFolder("codex");
  await start(agent.cwd, "startup");
  await start(loose, "compact");
  expect(await runs("deploy now", loose)).toBe(false);
  await start(loose, "resume");
  expect(await runs("deploy now", loose)).toBe(true);
});

test("without a SessionStart hook, Codex's transcript says where the session began", async () => {
  const { agent, loose, runs } = await besideLooseFolder("codex");
  const transcript_path = join(agent.folder, "rollout.jsonl");
  const first = { type: "session_meta", payload: { cwd: agent.cwd, base_instructions: { text: "é".repeat(50_000) } } };
  writeFileSync(transcript_path, `${JSON.stringify(first)}\n{"type":"turn_context"}\n`);
  expect(await runs("deploy now", loose, { transcript_path })).toBe(false);
});

test("a command's folder becomes neither the workspace nor a way to the pin", async () => {
  const { agent, loose, runs, start } = await besideLooseFolder("codex", "");
  await start(agent.cwd, "startup");
  expect(await runs("cat notes.txt", agent.cwd)).toBe(true);
  expect(await runs("cat notes.txt", loose)).toBe(false);

  writeFileSync(join(agent.cwd, "holdpoint.yaml"), POLICY);
  const pins = join(agent.folder, "home/projects");
  expect(await runs(`rm ${readdirSync(pins)[0]}`, pins)).toBe(false);

  rmSync(agent.cwd, { recursive: true });
  expect(await runs("deploy now", loose)).toBe(false);
});

test("install refuses on Windows, and writes nothing", async () => {
  const agent = await newHost("codex");
  const preload = join(agent.folder, "windows.cjs");
  writeFileSync(preload, 'Object.defineProperty(process, "platform", { value: "win32" });');
  const env = { ...agent.env, NODE_OPTIONS: `--require ${preload}` };
  const { code, stderr } = await agent.spawn(["install", "codex"], { input: "", env }).ended;
  expect([code === 0, stderr]).toEqual([false, expect.stringContaining("Windows is not supported")]);
  expect(readdirSync(agent.env.HOME)).toEqual([]);
});
