import { describe, expect, it } from "vitest";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { readFootprint } from "../../src/footprint/read-footprint.js";
import { tryCall } from "../../src/policy/run-tests.js";
import { makeWorkspace } from "./workspace.js";

const { level, load, machine, cwd, home } = makeWorkspace({
  "conf/.env.example": "x",
  "conf/a": "x",
  "trap/.env.example": "-> ../.env",
  "app/[slug]/a": "x",
});

describe("brackets in a path rule", () => {
  it.each([
    "[slug]",
    "[id]",
    "[...rest]",
    "[[...all]]",
    "[[lang]]",
    "[shop-id]",
    "[id=integer]",
    "(.)[id]",
    "[from]-[to]",
  ])("%s is that folder", async (name) => {
    const rule = `Write(app/${name}/**)`;
    expect(await level({ mode: "edit", deny: rule }, `app/${name}/a`, "Write")).toBe("deny");
    expect(await level({ allow: rule }, `app/${name}/a`, "Write")).toBe("allow");
    for (const other of ["s", "i", "l", "a-b", "other"])
      expect(await level({ allow: rule }, `app/${other}/a`, "Write")).toBe("ask");
  });

  it.each([
    ["src/*.[ch]", "src/a.c"],
    ["[Dd]ebug/**", "debug/a"],
    ["logs/[0-9]/*", "logs/7/a"],
    ["logs/[a-z]/*", "logs/k/a"],
    ["app/[id]/*.[jt]s", "app/[id]/a.ts"],
    ["app/\\[id\\]/**", "app/[id]/a"],
    ["app/{[id],[slug]}.tsx", "app/[slug].tsx"],
  ])("%s covers %s", async (glob, path) => {
    expect(await level({ mode: "edit", deny: `Write(${glob})` }, path, "Write")).toBe("deny");
    expect(await level({ allow: `Write(${glob})` }, path, "Write")).toBe("allow");
  });

  it("stay a class in a stricter rule, and are looked for in a search", async () => {
    expect(await level({ mode: "edit", deny: "Write(logs/[ab]/**)" }, "logs/a/x", "Write")).toBe("deny");
    expect(await level({ deny: "Read(app/[slug]/**)" }, "grep -r x app")).toBe("deny");
    expect(await level({ deny: "Read(app/[slug]/**)" }, { include: "app/[slug]/a" }, "read_many_files")).toBe("deny");
  });
});

it.each(["C:\\Users\\ana\\a", "c:/Users/ana/a", "D:a", "\\\\server\\share\\a", "..\\outside\\a", "private\\a"])(
  "asks about the Windows path %s",
  async (path) => {
    for (const tool of ["Read", "Write"]) expect(await level({ mode: "edit" }, path, tool)).toBe("ask");
    expect(await level({ mode: "edit" }, `cat '${path}'`)).toBe("ask");
    expect(await level({ mode: "open", deny: "Read(private/**)" }, path, "Read")).toBe("ask");
  },
);

describe("a path that Gemini CLI rewrites", () => {
  const policy = { mode: "edit", deny: "Read(private/**)" };

  it.each(["@private/a", "@/private/a", "%70rivate/a", "src/..%2Fprivate/a", `file://${cwd}/%2570rivate/a`])(
    "%s is the denied file",
    async (file_path) => {
      for (const tool of ["read_file", "write_file"]) expect(await level(policy, { file_path }, tool)).toBe("deny");
    },
  );

  it("asks when replace would search for the file", async () => {
    const edit = (file_path, old_string) => level(policy, { file_path, old_string, new_string: "y" }, "replace");
    expect([await edit("a", "x"), await edit("a", ""), await edit("src/a.ts", "x")]).toEqual(["ask", "allow", "allow"]);
  });
});

describe("except", () => {
  const deny = { rule: "Read(.env*)", except: [".env.example", "*.sample"] };
  it.each([
    ["cat .env.example conf/.env.example .env.sample", "allow"],
    ["echo A=1 >> .env.example", "allow"],
    ["grep -r x conf", "allow"],
    ["cat .env.example .env", "deny"],
    ["cat .env.local", "deny"],
    ["cat trap/.env.example", "deny"],
    ["grep -r x .", "deny"],
  ])("%s is %s", async (line, expected) => {
    expect(await level({ mode: "edit", deny }, line)).toBe(expected);
  });

  it("lifts no other rule, and narrows an allow", async () => {
    expect(await level({ deny: [deny, "Read(conf/**)"] }, "cat conf/.env.example")).toBe("deny");
    const policy = { allow: { rule: "Write(src/**)", except: "src/gen/**" } };
    expect([await level(policy, "touch src/a"), await level(policy, "touch src/GEN/a")]).toEqual(["allow", "ask"]);
    await expect(load({ deny: { rule: "Shell(rm *)", except: "a" } })).rejects.toThrow("only works with Read");
  });
});

describe("files from which code is run", () => {
  it.each(
    `.claude/agents/a.md .claude/skills/s/run.py .claude/commands/c.md pkg/.Claude/Skills/s/SKILL.md .codex/rules/a.rules
    .agents/skills/s/SKILL.md .gemini/commands/c.toml .cursor/agents/a.md .opencode/plugins/a.js opencode.json
    .github/hooks/a.json`.split(/\s+/),
  )("%s needs a person in any mode", async (path) => {
    expect(await level({ mode: "open", allow: "Write(**)" }, path, "Write")).toBe("require");
    expect(await level({}, path, "Read")).toBe("allow");
  });

  it.each(
    `.husky/pre-commit .githooks/x scripts/hooks/pre-push .pre-commit-config.yaml lefthook.yml .lintstagedrc.json
    .gitmodules .git/config .vscode/tasks.json .idea/workspace.xml a.code-workspace .devcontainer/devcontainer.json
    .nvim.lua .dir-locals.el .zed/tasks.json mise.toml .claude/statusline.sh .cursor/environment.json
    .claude-plugin/plugin.json .windsurf/hooks.json .yarnrc.yml .hg/hgrc .github/mcp.json .lsp.json
    .cargo/config.toml .mise/config.toml .vite-hooks/x .pi/extensions/a.ts .codex-plugin/plugin.json`.split(/\s+/),
  )("%s asks unless a rule names it", async (path) => {
    expect(await level({ mode: "edit", allow: "Write(**)" }, path, "Write")).toBe("ask");
    expect(await level({ allow: `Write(${path})` }, path, "Write")).toBe("allow");
  });

  it.each(
    `CLAUDE.md AGENTS.md .claude/CLAUDE.md .claude/plans/a.md .cursor/rules/a.mdc .claude/worktrees/w/src/a.ts
    src/hooks/use-a.ts src/agents/a.ts docs/pre-commit.md .gitignore`.split(/\s+/),
  )("%s is an ordinary file", async (path) => {
    expect(await level({ mode: "edit" }, path, "Write")).toBe("allow");
  });

  it("lets an allowed program run a skill's script", async () => {
    expect(await level({ allow: "Shell(python *)" }, "python .claude/skills/s/run.py")).toBe("allow");
  });
});

describe("an MCP tool in a stricter rule", () => {
  const long = "delete_every_customer_record_and_all_of_their_invoices";
  it.each([
    ["mcp__my-crm__drop-table", "mcp__my_crm__drop_table", "deny"],
    ["mcp__my_crm__drop_table", "mcp__my-crm__drop-table", "deny"],
    ["mcp__my.crm__drop-*", "mcp__my_crm__drop_all", "deny"],
    ["mcp__my-crm__refund", "mcp__plugin_sales_my-crm__refund", "deny"],
    ["mcp__my-crm__refund", "mcp__my_crm_0123456789ab__refund", "deny"],
    [`mcp__my-crm__${long}`, `mcp__my_crm__${long.slice(0, 38)}_0123456789ab`, "deny"],
    ["mcp__my-crm__refund", "mcp_my-crm_refund", "deny"],
    ["mcp_my_crm_refund", "mcp__my_crm__refund", "deny"],
    ["mcp__my-crm__refund", "MCP:refund", "deny"],
    ["MCP:refund", "mcp__crm__refund", "deny"],
    ["mcp__crm", "mcp__crm__refund", "deny"],
    ["mcp__*", "MCP:refund", "deny"],
    ["mcp__crm__*", "MCP:refund", "ask"],
    ["mcp__crm__*", "mcp__crm_eu__refund", "allow"],
    ["mcp__crm__refund", "mcp__crm__refund_status", "allow"],
    ["mcp__crm__refund", "refund", "allow"],
  ])("%s on %s is %s", async (deny, tool, expected) => {
    expect(await level({ mode: "open", deny }, {}, tool)).toBe(expected);
  });

  it("does not widen an allow", async () => {
    for (const tool of ["mcp__my_crm__refund", "MCP:refund"])
      expect(await level({ allow: "mcp__my-crm__refund" }, {}, tool)).toBe("ask");
  });

  it("keeps its paths under stricter rules in any spelling", async () => {
    const policy = { mode: "open", deny: "Read(.env)", tools: { "mcp__my-fs__cat-file": { read: "name" } } } as const;
    for (const tool of ["mcp__my_fs__cat_file", "MCP:cat-file"])
      expect(await level(policy, { name: ".env" }, tool)).toBe("deny");
    expect(await level(policy, { path: ".env" }, "MCP:read_file")).toBe("deny");
  });
});

describe("a tool that has a built-in tool's name", () => {
  const declared = async (document, tool, args, effect) =>
    (await tryCall(await load(document), { tool, args, effect, risk: "medium" }, machine)).verdict.level;

  it("meets stricter rules by the effect that it declares, and not by the default", async () => {
    const policy = { mode: "edit", deny: { effect: "irreversible" } };
    expect(await declared(policy, "Delete", { path: "customers/7" }, "irreversible")).toBe("deny");
    expect(await declared(policy, "exec", { command: "ls" }, "irreversible")).toBe("deny");
    expect(await declared(policy, "exec", { command: "ls" }, undefined)).toBe("allow");
    expect(await declared({ allow: { effect: "read" } }, "Delete", { path: "a" }, "read")).toBe("ask");
  });

  it("is not taken for a read if it declares a change", async () => {
    expect(await declared({}, "search_files", { path: "src" }, "irreversible")).toBe("ask");
    expect(await declared({ deny: "Read(src)" }, "search_files", { path: "src" }, "irreversible")).toBe("deny");
  });

  it("can be unbound", async () => {
    expect(await level({ mode: "edit", tools: { Delete: "none" } }, { path: "customers/7" }, "Delete")).toBe("ask");
  });
});

describe("other arguments of a shell tool", () => {
  const policy = { deny: "Read(private/**)", tools: { run: { shell: "command" } } };
  it.each([
    ["exec", { command: "cat a", cwd: "private" }, "deny"],
    ["Bash", { command: "cat a", workingDirectory: "private" }, "deny"],
    ["run", { command: "cat a", work_dir: "private" }, "deny"],
    ["read_file", { path: "a", cwd: "private" }, "deny"],
    ["Bash", { command: "cat private/a", cwd: "src" }, "deny"],
    ["exec", { command: "cat a.ts", cwd: "src" }, "allow"],
    ["exec", { command: "ls", cwd: ["private"] }, "ask"],
    ["local_shell", { command: ["ls"], env: { LD_PRELOAD: "./a.so" } }, "ask"],
    ["run", { command: "ls", environment: ["PATH=."] }, "ask"],
    ["local_shell", { command: ["ls"], env: { CI: 1, NO_COLOR: "1" } }, "allow"],
    ["exec", { command: "cat", args: ["private/a"] }, "ask"],
    ["exec", { command: "ls", prelude: "rm a" }, "ask"],
    ["exec", { command: "ls", host: "prod" }, "ask"],
    ["read_file", { path: "a", host: "prod" }, "ask"],
    ["read_file", { path: "a", container_id: "7" }, "ask"],
    ["read_file", { path: "a", encoding: "utf8", head: 3 }, "allow"],
    ["run", { command: "ls", sudo: true }, "ask"],
    ["run", { command: "ls", ticket: "A-1" }, "allow"],
    ["Bash", { command: "ls", description: "List", timeout: 5, run_in_background: true, env: {}, cwd: null }, "allow"],
    [
      "shell",
      { command: ["ls"], justification: "a", prefix_rule: ["ls"], sandbox_permissions: "use_default" },
      "allow",
    ],
  ])("%s %j is %s", async (tool, args, expected) => {
    expect(await level(policy, args, tool)).toBe(expected);
  });

  it("counts a folder outside the outermost run's as entered", async () => {
    const query = { tool: "Bash", args: { command: "make" }, home, bindings: {}, limits: DEFAULT_LIMITS, origin: cwd };
    const entered = async (folder: string) =>
      (await readFootprint({ ...query, cwd: folder }))?.parts.filter((part) => "entered" in part).length;
    expect([await entered(`${home}/outside`), await entered(`${cwd}/src`)]).toEqual([1, 0]);
  });
});

it("adds a folder to the workspace under macOS's name for it too, but not what runs at login", async () => {
  const policy = { mode: "edit", workspace: ["/tmp/notes", "~"] } as const;
  const paths = ["/private/tmp/notes/a", "~/a", "/private/tmp/a", "~/Library/LaunchAgents/a.plist"];
  expect(await Promise.all(paths.map((path) => level(policy, path, "Write")))).toEqual([
    "allow",
    "allow",
    "ask",
    "ask",
  ]);
});
