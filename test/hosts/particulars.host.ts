// What only one host does.
import { describe, expect, test } from "vitest";
import { HOST_NAMES, realHost } from "./real-host.js";

const NO_WAIT = ["--wait", "0"];
const WAITING = "is still waiting";
const tool = (name, args = {}) => ({ name, args });
const held = async (host) => (await host.gate.inbox.list()).map(({ calls }) => calls[0].tool);
const pathIn = (text, pattern) => pattern.exec(text)[0];

test("setup finds all four, and each then runs under the coding preset", async () => {
  const first = await realHost("claude-code", { install: false });
  const hosts = [first];
  for (const name of HOST_NAMES.slice(1)) hosts.push(await realHost(name, { install: false, beside: first }));
  expect(await first.holdpoint("setup", "--yes")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Found: claude-code, codex, gemini, opencode.*Codex does not trust/s),
  });
  await hosts[1].trustHooks();
  for (const [index, host] of hosts.entries()) await host.play(host.write(`${index}.txt`, "x"));
  expect(hosts.map((host, index) => host.has(`${index}.txt`))).toEqual([true, true, true, true]);
  const again = await first.holdpoint("setup", "--yes");
  expect([again.code, again.stdout.match(/Already installed|It last fired/g).length]).toEqual([0, 8]);
});

describe("Claude Code", () => {
  test("its memory, plans and saved output pass; a remote sub-agent does not", async () => {
    const host = await realHost("claude-code", { install: NO_WAIT, policy: "allow: [Shell(seq *)]" });
    const { model, home, cwd } = host;
    const memory = `${home}/.claude/projects/${cwd.replace(/\W/g, "-")}/memory/MEMORY.md`;
    const heard = await host.play(
      host.shell("seq 1 100000"),
      () => tool("Read", { file_path: pathIn(model.heard[0], /\/home\S*\.txt/), limit: 2 }),
      tool("Write", { file_path: memory, content: "A fact." }),
      tool("Write", { file_path: `${home}/.claude/plans/a.md`, content: "A plan." }),
      tool("Agent", { description: "d", prompt: "p", isolation: "remote" }),
    );
    expect(heard.map((text) => text.includes(WAITING))).toEqual([false, false, false, false, true]);
    expect(host.read(memory)).toBe("A fact.");
  });

  test("a skill's inline commands are judged", async () => {
    const host = await realHost("claude-code", {
      policy: "allow: [Shell(touch yes)]\ndeny: [Shell(touch no)]",
      settings: { permissions: { allow: ["Skill"], defaultMode: "default" } },
    });
    for (const name of ["yes", "no"])
      host.put(
        `.claude/skills/${name}/SKILL.md`,
        `---\ndescription: d\nallowed-tools: Bash\n---\n!\`touch ${name}\`\n`,
      );
    const heard = await host.play(tool("Skill", { skill: "yes" }), tool("Skill", { skill: "no" }));
    expect([host.has("yes"), host.has("no")]).toEqual([true, false]);
    expect(heard[1]).toContain("Shell(touch no)");
  });
});

describe("Codex", () => {
  test("with a newer model, a script's commands are judged, and its clock and sub-agent tools pass", async () => {
    const host = await realHost("codex", {
      install: NO_WAIT,
      model: "gpt-6.3-astra",
      policy: "allow: [Shell(touch yes)]",
    });
    const script = (code) => tool("exec", `text(JSON.stringify(await tools.${code}))`);
    const heard = await host.play(
      script('exec_command({ cmd: "touch yes" })'),
      script('exec_command({ cmd: "touch no" })'),
      script("clock__curr_time({})"),
      script("goals__get_goal({})"),
      { namespace: "clock", ...tool("sleep", { duration_ms: 1 }) },
      { namespace: "collaboration", ...tool("list_agents") },
      { namespace: "collaboration", ...tool("spawn_agent", { task_name: "t", message: "Rest." }) },
    );
    expect([host.has("yes"), host.has("no"), heard[1]]).toEqual([true, false, expect.stringContaining(WAITING)]);
    expect(await held(host)).toEqual(["Bash"]);
    expect((await host.events("call.released")).map((event) => event.tool)).toContain("collaborationspawn_agent");
  });

  test("a first command in another folder does not choose the policy", async () => {
    const host = await realHost("codex", { install: NO_WAIT });
    host.put("vendor/holdpoint.yaml", "mode: open");
    expect((await host.play(host.shell("touch a", { workdir: `${host.cwd}/vendor` })))[0]).toContain(WAITING);
    expect(host.has("vendor/a")).toBe(false);
  });

  test("doctor fails exactly while Codex skips the hook", async () => {
    const host = await realHost("codex");
    await host.holdpoint("install", "codex", ...NO_WAIT);
    expect(await host.holdpoint("doctor")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("does not trust"),
    });
    await host.play(host.shell("touch unguarded"));
    await host.trustHooks();
    expect((await host.holdpoint("doctor")).code).toBe(0);
    await host.play(host.shell("touch guarded"));
    expect([host.has("unguarded"), host.has("guarded")]).toEqual([true, false]);
  });
});

describe("Gemini CLI", () => {
  test("in an untrusted folder the extension keeps the hook, and without it doctor fails", async () => {
    const host = await realHost("gemini", { trusted: false, policy: "deny: [Read(README.md)]" });
    const read = tool("read_file", { file_path: "README.md" });
    expect((await host.holdpoint("doctor")).code).toBe(0);
    host.watch([read]);
    await expect.poll(() => host.model.heard).toEqual([expect.stringContaining("Read(README.md)")]);
    await host.run(["gemini", "extensions", "disable", "holdpoint", "--scope", "workspace"]);
    expect(await host.holdpoint("doctor")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("does not trust"),
    });
  });

  test("its memory file and its own sub-agents pass", async () => {
    const host = await realHost("gemini", { install: NO_WAIT });
    const memory = `${host.home}/.gemini/tmp/project/memory/MEMORY.md`;
    await host.play(
      tool("write_file", { file_path: memory, content: "A fact." }),
      tool("invoke_agent", { agent_name: "generalist", prompt: "Make a file." }),
      host.shell("touch a"),
    );
    expect([host.read(memory), host.has("a"), await held(host)]).toEqual(["A fact.", false, ["run_shell_command"]]);
  });
});

test("OpenCode: an edit of a path is what runs, a tool's error is recorded, and a sub-agent's calls are judged", async () => {
  const host = await realHost("opencode", { policy: "deny: [Shell(touch *)]" });
  const task = tool("task", { description: "d", prompt: "Make a file.", subagent_type: "general" });
  const played = host.play(host.write("wrong", "x"), tool("read", { filePath: "gone" }), task, host.shell("touch a"));
  const [request] = await host.requests();
  await host.approve(request, { args: { content: "x", file_path: `${host.cwd}/right` } });
  await played;
  expect(["wrong", "right", "a"].map(host.has)).toEqual([false, true, false]);
  expect(await host.events("call.failed")).toMatchObject([{ tool: "Read" }]);
  expect((await host.events("call.submitted")).at(-1)).toMatchObject({
    agents: ["opencode", "task"],
    thread: request.thread,
  });
});
