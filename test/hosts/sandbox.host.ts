// `mode: sandbox` through the hook. The jail's loopback stands for the network: a confined command has its own.
import { describe, expect, test } from "vitest";
import { realHost } from "./real-host.js";

const policy = "mode: sandbox";
const reach = (url) => `node -e 'fetch("${url}").then(() => console.log("reach" + "ed"), () => process.exit(7))'`;
const UNDER_OUR_SANDBOX = [
  ["claude-code", {}],
  ["claude-code", { env: { SHELL: "/usr/bin/zsh" } }],
  ["codex", { sandbox: "danger-full-access" }],
  ["gemini", {}],
  ["opencode", {}],
];

describe.each(UNDER_OUR_SANDBOX)("%s %j", (name, options) => {
  test("commands run unasked and confined, with their output and exit code; the network can be asked for", async () => {
    const host = await realHost(name, { policy, ...options });
    host.put(".env", "SECRET=sesame");
    host.put("build.sh", `echo "it's" built > out; echo to-err >&2; echo to-out; cat .e""nv; echo x > ~/leak; exit 3`);
    const { shell, model } = host;
    const played = host.play(
      shell("sh build.sh"),
      shell(reach(model.url)),
      shell(`# holdpoint: network\n${reach(model.url)}`),
    );
    const [request] = await host.requests();
    expect(request.calls[0].reasons[0].rule).toBe("built-in: the network");
    await host.approve(request);
    const [built, closed, open] = await played;
    expect([host.read("out"), host.has(`${host.home}/leak`)]).toEqual(["it's built\n", false]);
    expect(built).toMatch(/^(?=.*to-err)(?=.*to-out)(?!.*sesame)/s);
    expect(await host.events("call.failed")).toMatchObject(
      [/code:? 3/i, /code:? 7/i].map((code) => ({ reason: expect.stringMatching(code) })),
    );
    expect([closed.includes("reached"), open.includes("reached")]).toEqual([false, true]);
    expect(JSON.stringify(model.requests[2])).toContain("# holdpoint: network");
    expect(JSON.stringify(model.requests.at(-1))).not.toContain(".holdpoint-note");
    expect([".claude", ".codex", ".gemini"].filter(host.has)).toEqual([]);
  });

  test("a command runs in the folder that the host chose, also beside others", async () => {
    const host = await realHost(name, { policy, ...options });
    host.put("sub/keep", "");
    const folder = { codex: { workdir: `${host.cwd}/sub` }, gemini: { dir_path: "sub" }, opencode: { workdir: "sub" } };
    const several = ["a", "b", "c"].map((file) => host.shell(`sh -c 'pwd > ${file}'`, folder[name]));
    await host.play(host.shell("cd sub"), several);
    expect(["a", "b", "c"].map((file) => host.read(`sub/${file}`))).toEqual(Array(3).fill(`${host.cwd}/sub\n`));
  });
});

test("in Claude Code's worktree, that worktree is the workspace, and git can read the repository", async () => {
  const host = await realHost("claude-code", { policy: `${policy}\nallow: [EnterWorktree]` });
  const write = `node -e 'fs.writeFileSync("a", ""); fs.writeFileSync("../../../b", "")'`;
  const enter = { name: "EnterWorktree", args: { name: "w" } };
  const heard = await host.play(enter, host.shell(write), host.shell("git status --short"));
  expect([host.has(".claude/worktrees/w/a"), host.has("b")]).toEqual([true, false]);
  expect(heard[2]).toContain("?? a");
});

test("where Codex's own sandbox is on, that confines the command", async () => {
  const host = await realHost("codex", { policy });
  host.put("build.sh", "echo built > out; echo x > ~/leak");
  const heard = await host.play(host.shell("sh build.sh"), host.shell(reach(host.model.url)));
  expect([host.read("out"), host.has(`${host.home}/leak`)]).toEqual(["built\n", false]);
  expect(heard[1]).toContain("exited with code 7");
  expect(await host.gate.inbox.list({ status: "all" })).toEqual([]);
});

test("where Codex's sandbox has the network, a command is not taken to be confined", async () => {
  const config = "sandbox_workspace_write.network_access = true";
  const host = await realHost("codex", { policy, config, install: ["--wait", "0"] });
  expect((await host.play(host.shell(reach(host.model.url))))[0]).toContain("is still waiting");
});
