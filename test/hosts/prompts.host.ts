// The hosts' own screens, in tmux.
import { describe, expect, test } from "vitest";
import { HOST_NAMES, realHost } from "./real-host.js";

const HERE = ["--answer", "here"];
const policy = "ask: [{ rule: Shell(touch *), reason: Files pile up. }]\nrequire: [Shell(mkdir *)]";
/** Gemini's own prompt would follow every call that Holdpoint lets through. */
const flagsOf = (name) => (name === "gemini" ? ["--yolo"] : []);
const DONE = /All done\.[\s\S]*$/;

describe.each(HOST_NAMES)("%s", (name) => {
  test("a require waits in the inbox, the screen says so, and no second question follows", async () => {
    const host = await realHost(name, { policy, install: HERE });
    const terminal = host.watch([host.shell("mkdir made")], ...flagsOf(name));
    const [request] = await host.requests();
    await terminal.shows(/holdpoint inbox/);
    expect(host.has("made")).toBe(false);
    await host.approve(request);
    await expect.poll(() => host.events("call.succeeded")).toHaveLength(1);
    expect(host.has("made")).toBe(true);
  });

  test("Esc withdraws the request", async () => {
    const host = await realHost(name);
    const terminal = host.watch([host.shell("touch a")], ...flagsOf(name));
    await host.requests();
    await terminal.shows(/holdpoint inbox/);
    terminal.press("Escape");
    if (name === "opencode") await terminal.shows(/esc again/).then(() => terminal.press("Escape"));
    await host.requests(0);
    expect(await host.events("call.cancelled")).toMatchObject([{ cause: "withdrawn" }]);
    expect(host.has("a")).toBe(false);
  });
});

describe.each(["claude-code", "gemini"])("%s, answering here", (name) => {
  const asked = async (options = {}, command = "touch a") => {
    const host = await realHost(name, { policy, install: HERE, ...options });
    const terminal = host.watch([host.shell(command)], ...flagsOf(name));
    await terminal.shows(/Files pile up\.[\s\S]*1\. (Yes|Allow once)/);
    expect(host.has("a")).toBe(false);
    /** A prompt ignores keys for its first moments. */
    const answer = (key, isTaken) =>
      expect.poll(async () => (await isTaken()) || void terminal.press(key), { interval: 1000 }).toBe(true);
    return { host, terminal, answer };
  };

  test("a yes in the prompt runs the call, and is recorded as given there", async () => {
    const { host, answer } = await asked();
    await answer("Enter", () => host.has("a"));
    await expect.poll(host.audit).toContain("call.succeeded");
    expect(await host.events("call.answered")).toMatchObject([{ by: `prompt:${name}`, answer: "yes" }]);
    expect(await host.gate.inbox.list({ status: "all" })).toMatchObject([
      { status: expect.not.stringMatching("waiting") },
    ]);
  });

  test("a no runs nothing, and leaves no request", async () => {
    const { host, terminal, answer } = await asked();
    await answer("Escape", () => /Interrupted|cancelled/.test(terminal.screen()));
    await host.requests(0);
    expect(host.has("a")).toBe(false);
    expect((await host.audit()).at(-1)).toBe(`call.${name === "gemini" ? "released" : "denied"} by prompt:${name}`);
  });

  test("in sandbox mode, what the prompt approves runs confined", async () => {
    const { host, answer } = await asked({ policy: `mode: sandbox\n${policy}` }, "touch a ~/leak");
    await answer("Enter", () => host.has("a"));
    await expect.poll(host.audit).toContain("call.succeeded");
    expect(host.has(`${host.home}/leak`)).toBe(false);
    expect(await host.gate.inbox.list({ status: "all" })).toHaveLength(1);
  });

  test("under a pause no prompt opens, and the model is told", async () => {
    const host = await realHost(name, { policy, install: HERE });
    await host.gate.inbox.pause({}, { by: "ana" });
    await host.watch([host.shell("touch a")], ...flagsOf(name)).shows(DONE);
    expect([host.has("a"), host.model.heard]).toEqual([false, [expect.stringContaining("because of a pause")]]);
  });

  test("headless, the ask goes to the inbox", async () => {
    const host = await realHost(name, { policy, install: HERE });
    const played = host.play(host.shell("touch a"));
    await host.approve((await host.requests())[0]);
    await played;
    expect([host.has("a"), await host.events("call.answered")]).toEqual([true, []]);
  });

  test.runIf(name === "claude-code")(
    "the inbox can answer while the prompt stands, with an edit or a reason",
    async () => {
      const { host, terminal } = await asked();
      host.model.script.push(host.shell("touch c"));
      const [request] = await host.requests();
      await host.approve(request, { args: { ...request.calls[0].args, command: "touch b" } });
      await terminal.shows(/touch c[\s\S]*1\. Yes/);
      await host.gate.inbox.deny((await host.requests())[0].id, { by: "ana", reason: "Enough files." });
      await terminal.shows(DONE);
      expect(["a", "b", "c"].map(host.has)).toEqual([false, true, false]);
      expect(JSON.stringify(host.model.requests.at(-1))).toMatch(/A person changed this call.*Enough files/s);
      expect([await host.events("call.answered"), await host.events("call.succeeded")]).toMatchObject([[], [{}]]);
    },
  );
});

test.each([
  { defaultMode: "bypassPermissions" },
  { defaultMode: "acceptEdits", allow: ["Bash"] },
  { defaultMode: "auto" },
])("Claude Code's own leave does not skip our question: %j", async (permissions) => {
  const settings = { permissions, skipDangerousModePermissionPrompt: true, skipAutoPermissionPrompt: true };
  const host = await realHost("claude-code", { policy, install: HERE, settings });
  await host.watch([host.shell("touch a")]).shows(/Files pile up\.[\s\S]*1\. Yes/);
  expect(host.has("a")).toBe(false);
});

test("Gemini CLI with a piped prompt is headless too, so the ask goes to the inbox", async () => {
  const host = await realHost("gemini", { policy, install: [...HERE, "--wait", "0"] });
  host.model.script.push(host.shell("touch a"));
  const { stdout, stderr } = await host.run(["sh", "-c", "echo Go. | gemini --yolo"]);
  expect([host.has("a"), host.model.heard], stdout + stderr).toEqual([
    false,
    [expect.stringContaining("is still waiting")],
  ]);
});

describe("Codex, leaving its sandbox", () => {
  const leaving = { sandbox_permissions: "require_escalated", justification: "It writes outside." };

  test.each([
    ["a held command", "mode: standard", "gpt-5.5"],
    ["an allowed command", "mode: open", "gpt-5.5"],
    ["a held command in a script", "mode: standard", "gpt-6.3-astra"],
  ])("%s: one card shows it, and a person's approval lifts the sandbox", async (_, policy, model) => {
    const host = await realHost("codex", { policy, model });
    const direct = host.shell("touch ../out", leaving);
    const script = { name: "exec", args: `await tools.exec_command(${JSON.stringify(direct.args)})` };
    host.watch([model === "gpt-5.5" ? direct : script]);
    const [request] = await host.requests();
    expect(request.calls[0].args).toEqual({
      command: "touch ../out",
      leave_sandbox: true,
      justification: expect.any(String),
    });
    await host.approve(request);
    await expect.poll(() => host.model.heard).toHaveLength(1);
    expect(host.has("../out")).toBe(true);
    expect(await host.gate.inbox.list({ status: "all" })).toHaveLength(1);
    expect(await host.events("call.succeeded")).toHaveLength((await host.events("call.released")).length);
  });

  test("answering here, Codex's own prompt asks about a command that the policy allows", async () => {
    const host = await realHost("codex", { policy: "mode: open", install: HERE });
    await host.watch([host.shell("touch ../out", leaving)]).shows(/It writes outside\.[\s\S]*1\. Yes/);
    expect([host.has("../out"), await host.gate.inbox.list({ status: "all" })]).toEqual([false, []]);
  });
});
