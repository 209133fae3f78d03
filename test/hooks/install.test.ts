import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, onTestFinished, test, vi } from "vitest";
import { withHooks, withoutHooks } from "../../src/cli/install/edit-hooks.js";
import { switchFiles } from "../../src/cli/install/settings-places.js";
import { fold } from "../../src/footprint/path-pattern.js";
import { isHookSettings, isHostExtension } from "../../src/footprint/sensitive-paths.js";
import { SHIPPED_CLI, start } from "../support/processes.js";
import { HOST_NAMES, newHost } from "./stand-in.js";

const FILES = {
  "claude-code": ".claude/settings.json",
  codex: ".codex/hooks.json",
  gemini: ".gemini/settings.json",
  cursor: ".cursor/hooks.json",
};
const GUARDS = {
  "claude-code": ({ hooks }) => [hooks.PreToolUse[0].hooks[0], { type: "command", timeout: 60, onFailure: "block" }],
  codex: ({ hooks }) => [hooks.PreToolUse[0].hooks[0], { type: "command", timeout: 60 }],
  gemini: ({ hooks }) => [hooks.BeforeTool[0].hooks[0], { type: "command", timeout: 60_000 }],
  cursor: ({ hooks, version }) => [
    { ...hooks.preToolUse[0], version },
    { timeout: 60, failClosed: true, version: 1 },
  ],
};

function put(file, content) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}
const read = (file) => readFileSync(file, "utf8");

test.each(Object.keys(FILES))(
  "%s: the installed line holds a call; installing and uninstalling can be repeated",
  async (name) => {
    const agent = await newHost(name);
    const file = join(agent.env.HOME, FILES[name]);
    const store = join(agent.folder, "it's a $store.db");
    const install = () => agent.holdpoint("install", name, "--wait", "0", "--store", store);
    expect((await install()).stdout).toMatch(/^\+.*"command"/m);
    const installed = read(file);
    const [entry, expected] = GUARDS[name](JSON.parse(installed));
    expect(entry).toMatchObject(expected);

    // With no PATH to Node, as in an editor started from the desktop.
    const options = { input: agent.before(agent.host.shell, { command: "touch a" }) };
    const env = { ...agent.env, HOLDPOINT_HOME: agent.folder, PATH: "/nowhere" };
    const verdict = agent.verdictIn(await start("/bin/sh", ["-c", entry.command], { ...options, env }).ended);
    expect([verdict.told, existsSync(store)]).toEqual([expect.stringContaining("still waiting"), true]);

    expect((await install()).stdout).toContain("Already installed");
    expect(read(file)).toBe(installed);
    expect((await agent.holdpoint("uninstall", name)).stdout).toMatch(/^-.*"command"/m);
    expect(JSON.parse(read(file))).toEqual(name === "cursor" ? { version: 1 } : {});
    expect(await agent.holdpoint("uninstall", name)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("not in"),
    });
  },
);

test("the installed line denies a call once Holdpoint has been removed", async () => {
  const agent = await newHost("codex");
  await agent.holdpoint("install", "codex");
  const [{ command }] = GUARDS.codex(JSON.parse(read(join(agent.env.HOME, FILES.codex))));
  const ended = await start("/bin/sh", ["-c", command.replace(SHIPPED_CLI, "/gone/main.cjs")], { input: "" }).ended;
  expect(ended).toMatchObject({ code: 2, stderr: expect.stringContaining("holdpoint doctor") });
});

test("a linked file with a BOM, CRLF, tabs, comments and trailing commas comes back byte for byte", async () => {
  const agent = await newHost("claude-code");
  const original = `\ufeff// Mine
{
\t"env": {"TOKEN": "sk-secret", "big": 12345678901234567890}, // é
\t"hooks": {
\t\t"PreToolUse": [
\t\t\t{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "./lint; holdpoint hook claude-code" }] }, // ours
\t\t],
\t}, /* end */
}`.replaceAll("\n", "\r\n");
  const target = put(join(agent.folder, "dotfiles/claude.json"), original);
  chmodSync(target, 0o640);
  const link = join(agent.env.HOME, FILES["claude-code"]);
  mkdirSync(dirname(link));
  symlinkSync(target, link);

  expect((await agent.holdpoint("install", "claude-code", "--dry-run")).stdout).toContain("Nothing was written");
  expect(read(target)).toBe(original);
  const { stdout } = await agent.holdpoint("install", "claude-code");
  expect(stdout).toContain("has a comment");
  expect(stdout).not.toContain("sk-secret");
  expect(parse(read(target).slice(1)).hooks.PreToolUse).toHaveLength(2);
  expect(read(target)).not.toMatch(/[^\r]\n|\n +/);
  expect([lstatSync(link).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o640]);
  await agent.holdpoint("uninstall", "claude-code");
  expect(read(target)).toBe(original);
});

test("settings that cannot be understood are refused with the cause, and left as they are", async () => {
  const agent = await newHost("gemini");
  const file = join(agent.env.HOME, FILES.gemini);
  const cases = [
    ['{\n"a": 1\n"b": 2}', "settings.json:3: it is not JSON: comma expected"],
    ["[]", "not a JSON object"],
    ['{"hooks": []}', '"hooks" is not an object'],
    ['{"hooks": {"AfterTool": {}}}', '"hooks.AfterTool" is not a list'],
    ['{"hooks": {}, "hooks": {}}', '"hooks" twice'],
    [Buffer.from("\ufeff{}", "utf16le"), "Save it as UTF-8"],
  ];
  for (const [content, cause] of cases) {
    put(file, content);
    expect(await agent.holdpoint("install", "gemini")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
    expect(readFileSync(file)).toEqual(Buffer.from(content));
  }
});

test("--project and the hosts' own variables choose the file; a password is not written to one", async () => {
  const agent = await newHost("claude-code");
  await agent.holdpoint("install", "claude-code", "--project");
  expect([agent.has(".claude/settings.local.json"), existsSync(join(agent.env.HOME, ".claude"))]).toEqual([
    true,
    false,
  ]);
  expect((await agent.holdpoint("uninstall", "claude-code")).stdout).toContain("still in this folder's settings");
  await agent.runWith(["install", "codex"], { env: { ...agent.env, CODEX_HOME: agent.cwd } });
  expect(agent.has("hooks.json")).toBe(true);
  const refused = await agent.holdpoint("install", "cursor", "--store", "postgres://ana:sesame@127.0.0.1/db");
  expect([refused.code, refused.stderr.includes("sesame")]).toEqual([1, false]);
});

const edit = (text, host) => withHooks({ file: "f", text, value: parse(text) ?? {}, hasBom: false }, host, {});

test("entries written by hand, by another copy or twice become one, and their neighbours stay", () => {
  const theirs = { type: "command", command: "./lint" };
  const PreToolUse = [
    { matcher: "Bash", hooks: [theirs, { type: "command", command: "npx -y holdpoint@1 hook codex" }] },
    { hooks: [{ type: "command", command: "'/old node' /old/dist/cli/main.cjs hook codex --wait 1m || exit 2" }] },
    { hooks: [{ type: "command", command: "holdpoint hook codex" }] },
  ];
  expect(JSON.parse(edit(JSON.stringify({ hooks: { PreToolUse } }), "codex")).hooks.PreToolUse).toEqual([
    { matcher: "Bash", hooks: [theirs] },
    { hooks: [expect.objectContaining({ command: expect.stringContaining("hook codex --wait 9m"), timeout: 600 })] },
  ]);
});

test("however a file is laid out, installing only adds to it, and uninstalling loses no value or comment", () => {
  // Entries are known by the program's name, which here is the test runner's.
  const runner = process.argv.splice(1, 1, SHIPPED_CLI);
  const TOKENS = [
    '{ "a" : [ 1 ?] , "hooks" : { "PreToolUse" : [ { "hooks" : [ { "command" : "x" } ] } ?] ?} ?}',
    '{ "hooks" : { "Stop" : [ ] ?} , "a" : "//" ?}',
    '{ "a" : 1 ?}',
  ];
  const gaps = fc.infiniteStream(fc.constantFrom("", " ", "\n", "\r\n  ", "\n\n\t", " // c,\n", "/* ] */"));
  const property = fc.property(fc.constantFrom(...TOKENS), gaps, fc.boolean(), (tokens, gap, trailing) => {
    const text = tokens.replaceAll("?", trailing ? ", " : "").replaceAll(" ", () => gap.next().value);
    const installed = edit(text, "codex");
    const errors = [];
    expect(parse(installed, errors, { allowTrailingComma: trailing }).hooks.PostToolUse).toHaveLength(1);
    expect(edit(installed, "codex")).toBe(installed);
    expect([...installed].reduce((rest, next) => (rest.startsWith(next) ? rest.slice(1) : rest), text)).toBe("");
    const removed = withoutHooks({ text: installed }, "codex");
    expect(parse(removed, errors, { allowTrailingComma: trailing })).toEqual(parse(text));
    expect([errors, removed.replace(/\s/g, "")]).toEqual([[], text.replace(/\s/g, "")]);
  });
  try {
    fc.assert(property, { seed: 7, numRuns: 300 });
  } finally {
    process.argv.splice(1, 1, ...runner);
  }
});

test("the floor knows every file that a host reads hooks from", () => {
  for (const name of ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"]) vi.stubEnv(name, "");
  onTestFinished(vi.unstubAllEnvs);
  const files = [
    ...HOST_NAMES.flatMap((host) => switchFiles(host, "/project")),
    "/Library/Application Support/ClaudeCode/managed-settings.d/a.json",
    "/Library/Application Support/GeminiCli/settings.json",
    "/Library/Application Support/Cursor/hooks.json",
    "/home/ana/.claude/plugins/a/hooks/hooks.json",
    "/home/ana/.gemini/extensions/a/hooks/hooks.json",
    "/home/ana/.cursor/managed/team_1/hooks/a",
    "/home/ana/.local/state/holdpoint/cache/run-hook-v20.20.2.holdpoint-bytecode",
  ];
  expect(files.filter((file) => !isHookSettings(fold(file)) && !isHostExtension(fold(file)))).toEqual([]);
});

test("OpenCode's plugin and Gemini's extension are removed whole, and another's file of that name is left alone", async () => {
  const agent = await newHost("opencode");
  const plugin = join(agent.env.HOME, ".config/opencode/plugins/holdpoint.js");
  const extension = join(agent.env.HOME, ".gemini/extensions/holdpoint");
  await Promise.all(["opencode", "gemini"].map((name) => agent.holdpoint("install", name)));
  expect(read(plugin)).toContain("hook opencode --wait 9m");
  expect(read(join(extension, "hooks/hooks.json"))).toBe(read(join(agent.env.HOME, FILES.gemini)));
  await Promise.all(["opencode", "gemini"].map((name) => agent.holdpoint("uninstall", name)));
  expect([plugin, extension].filter(existsSync)).toEqual([]);
  put(plugin, "export const mine = 1;");
  expect([(await agent.holdpoint("uninstall", "opencode")).code, read(plugin)]).toEqual([1, "export const mine = 1;"]);
});

test("--answer adds and removes the entry beside Claude Code's prompt; an old version gets no event that it lacks", async () => {
  const agent = await newHost("claude-code");
  const events = () => Object.keys(JSON.parse(read(join(agent.env.HOME, FILES["claude-code"]))).hooks);
  const install = (version, ...flags) => {
    const bin = join(agent.folder, version);
    mkdirSync(bin);
    symlinkSync(put(join(agent.folder, "claude/versions", version), ""), join(bin, "claude"));
    return agent.runWith(["install", "claude-code", ...flags], { env: { ...agent.env, PATH: bin } });
  };
  await install("2.1.1000", "--answer", "here");
  expect(events()).toEqual(expect.arrayContaining(["PermissionRequest", "PreSkillShellCommand"]));
  await install("2.1.99");
  expect(events()).toEqual(["PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit"]);
});
