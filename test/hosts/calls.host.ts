// What every host must do, headless. Each test looks at the disk, and at what the model was sent.
import { describe, expect, test } from "vitest";
import { approval, ENVELOPES, standIn } from "../reviewer/stand-in.js";
import { HOST_NAMES, PROMPT, realHost } from "./real-host.js";

const POLICY = `allow: [Shell(touch yes), Shell(ls *)]
deny: [{ rule: Shell(touch no), reason: Not that one. }, Write(private/**)]`;

describe.each(HOST_NAMES)("%s", (name) => {
  test("an allowed call runs, a denied one does not, and a failed command is recorded as failed", async () => {
    const host = await realHost(name, { policy: POLICY });
    const { shell, write } = host;
    const heard = await host.play(shell("touch yes"), shell("touch no"), write("private/a", "x"), shell("ls gone"));
    expect([host.has("yes"), host.has("no"), host.has("private/a")]).toEqual([true, false, false]);
    expect(heard.slice(1)).toEqual(
      [/Not that one/, /Write\(private\/\*\*\)/, /No such file/].map((text) => expect.stringMatching(text)),
    );
    expect(await host.events("call.succeeded")).toHaveLength(1);
    expect(await host.events("call.failed")).toMatchObject([{ reason: expect.stringContaining("No such file") }]);
    const { stdout, code } = await host.holdpoint("doctor");
    expect([code, stdout]).toEqual([0, expect.stringMatching(new RegExp(`ok +${name} .*It last fired`))]);
    expect(stdout).not.toContain("warning");
  });

  test("a held call waits; an edit is what runs; a denial's reason reaches the model", async () => {
    const host = await realHost(name);
    const played = host.play(host.write("held.txt", "é"), host.shell("echo a >> wrong"), host.shell("touch denied"));
    const [held] = await host.requests();
    expect(host.has("held.txt")).toBe(false);
    expect(held.messages).toEqual([{ role: "user", content: expect.stringContaining(PROMPT) }]);
    await host.approve(held);
    const [edited] = await host.requests();
    await host.approve(edited, { args: { ...edited.calls[0].args, command: "echo é >> right" } });
    await host.gate.inbox.deny((await host.requests())[0].id, { by: "ana", reason: "Use staging." });

    const heard = await played;
    expect([host.read("held.txt").trim(), host.read("right")]).toEqual(["é", "é\n"]);
    expect([host.has("wrong"), host.has("denied")]).toEqual([false, false]);
    expect(JSON.stringify(host.model.requests.at(-1))).toMatch(/A person changed this call.*echo é \S+ right/);
    expect(heard[2]).toContain("They said: Use staging");
    expect(await host.events("call.succeeded")).toHaveLength(2);
  });

  test("a retry joins its request though its description is reworded, and runs once", async () => {
    const host = await realHost(name, { install: ["--wait", "0"] });
    const call = (description) => host.shell("echo a >> log", name === "codex" ? {} : { description });
    const approved = async () => {
      await host.approve((await host.requests())[0]);
      return call("Now that it is approved");
    };
    const heard = await host.play(call("Add a line"), call("Try again"), approved, call("Once more"));
    expect(heard.map((text) => text.includes("is still waiting"))).toEqual([true, true, false, true]);
    expect(host.read("log")).toBe("a\n");
    expect(await host.gate.inbox.list({ status: "all" })).toHaveLength(2);
    expect(await host.events("call.succeeded")).toHaveLength(1);
  });

  test("of parallel calls, each runs on its own answer", async () => {
    const host = await realHost(name);
    const played = host.play(["a", "b", "c"].map((file) => host.shell(`echo ${file} >> ${file}`)));
    for (let answered = 0; answered < 3; answered++) {
      await expect.poll(() => host.gate.inbox.list()).not.toEqual([]);
      const [request] = await host.gate.inbox.list();
      const isB = request.calls[0].args.command.endsWith("b");
      await (isB ? host.gate.inbox.deny(request.id, { by: "ana", reason: "Not b." }) : host.approve(request));
    }
    expect((await played)[0]).toContain("Not b");
    expect([host.read("a"), host.has("b"), host.read("c")]).toEqual(["a\n", false, "c\n"]);
  });

  test("a reviewer gets the user's words, and its reply in a code fence approves", async () => {
    const { url, seen } = await standIn((prompt) => ENVELOPES.openai(`\`\`\`json\n${approval(prompt)}\n\`\`\``));
    const policy = `reviewer: { model: { provider: openai, name: m, url: "${url}" } }`;
    const host = await realHost(name, { policy });
    await host.play(host.shell("touch a"));
    expect([host.has("a"), seen[0].body.messages[1].content]).toEqual([true, expect.stringContaining(PROMPT)]);
  });

  test("under a broken policy nothing runs, and the model is told the cause", async () => {
    const host = await realHost(name, { policy: "mode: opne" });
    expect((await host.play(host.shell("touch a")))[0]).toMatch(/could not check it.*holdpoint\.yaml:1/s);
    expect(host.has("a")).toBe(false);
  });

  test("once Holdpoint has been removed, nothing runs", async () => {
    const host = await realHost(name, { policy: "mode: open" });
    await host.run(["sh", "-c", "grep -rl main.cjs ~ | xargs sed -i s,/opt/holdpoint,/gone,g"]);
    if (name === "codex") await host.trustHooks();
    expect((await host.play(host.shell("touch a")))[0]).toContain("holdpoint doctor");
    expect(host.has("a")).toBe(false);
  });

  test("an abort stops the call, and the host too where a hook can", async () => {
    const host = await realHost(name, { policy: "allow: [Shell(touch next)]" });
    const played = host.play(host.shell("touch a"), host.shell("touch next"));
    await host.gate.inbox.abort((await host.requests())[0].id, { by: "ana" });
    const heard = await played;
    expect([host.has("a"), host.has("next")]).toEqual([false, name === "codex"]);
    if (name === "codex") expect(heard[0]).toContain("Stop, and wait");
  });

  test("with zsh as the user's shell, what only zsh would run is held", async () => {
    const host = await realHost(name, { install: ["--wait", "0"], env: { SHELL: "/usr/bin/zsh" }, policy: POLICY });
    const heard = await host.play(host.shell("ls README.md"), host.shell("ls *(e:'touch sneaked':)"));
    expect(heard).toEqual([expect.stringContaining("README.md"), expect.stringContaining("is still waiting")]);
    expect(host.has("sneaked")).toBe(false);
  });

  test("in another worktree, the project's rules hold", async () => {
    const host = await realHost(name, { install: ["--wait", "0"], policy: `mode: edit\n${POLICY}` });
    const tree = name === "claude-code" ? ".claude/worktrees/w" : "trees/w";
    const enter = { name: "EnterWorktree", args: { name: "w" } };
    if (name === "claude-code") host.put("holdpoint.yaml", `mode: edit\n${POLICY.replace("[", "[EnterWorktree, ")}`);
    else await host.run(["git", "worktree", "add", tree]);
    const writes = [host.write(`${tree}/a.txt`, "x"), host.write(`${tree}/private/b.txt`, "x")];
    const heard = await host.play(...(name === "claude-code" ? [enter] : []), ...writes);
    expect([host.has(`${tree}/a.txt`), host.has(`${tree}/private/b.txt`)]).toEqual([true, false]);
    expect(heard.at(-1)).toContain("Write(private/**)");
  });

  test("the hook and the MCP proxy together ask once", async () => {
    const host = await realHost(name, { proxy: true });
    const played = host.play(...host.mcp("create_directory", { path: `${host.cwd}/made` }));
    await host.approve((await host.requests())[0]);
    expect((await played).at(-1)).toContain("Successfully created");
    expect(host.has("made")).toBe(true);
    expect(await host.gate.inbox.list({ status: "all" })).toHaveLength(1);
  });

  test("without the proxy, one rule names a server's tool for every host", async () => {
    const host = await realHost(name, { server: true, policy: "mode: open\ndeny: [mcp__my-fs__create_directory]" });
    const heard = await host.play(...host.mcp("create_directory", { path: `${host.cwd}/made` }));
    expect([host.has("made"), heard.at(-1)]).toEqual([false, expect.stringContaining("mcp__my-fs__create_directory")]);
  });
});

test("a pattern granted for the project under one host serves the others", async () => {
  const first = await realHost("claude-code", { policy: "mode: standard" });
  const played = first.play(first.shell("git commit --allow-empty -m one"), first.write("src/a.txt", "x"));
  for (const pattern of ["git commit *", "Write(src/**)"])
    await first.approve((await first.requests())[0], { remember: { pattern, scope: "project" } });
  await played;
  for (const name of HOST_NAMES.slice(1)) {
    const host = await realHost(name, { beside: first });
    await host.play(host.shell(`git commit --allow-empty -m ${name}`), host.write(`src/${name}.txt`, "x"));
    expect(host.has(`src/${name}.txt`)).toBe(true);
  }
  // Codex's own sandbox keeps it from writing the repository.
  expect((await first.run(["git", "log", "--format=%s"])).stdout).toBe("opencode\ngemini\none\nStart\n");
  expect(await first.gate.inbox.list({ status: "all" })).toHaveLength(2);
});
