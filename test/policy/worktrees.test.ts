import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { judge } from "../../src/policy/judge.js";
import { parsePolicy } from "../../src/policy/parse-policy.js";
import { tryCall } from "../../src/policy/run-tests.js";
import { findPolicyFile } from "../../src/wiring/policy-file.js";
import { makeWorkspace } from "./workspace.js";

const { cwd, home, machine, level, judged } = makeWorkspace({ "db/a.sql": "x", "pkg/db/a.sql": "x" });
const git = (...args: string[]) =>
  execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", ...args], {
    cwd,
    stdio: "pipe",
    env: { PATH: process.env.PATH, HOME: home },
  });
function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

git("init");
git("add", "src", "db", "pkg", "private");
git("commit", "-m", "first");
const PLACES = [".claude/worktrees/w", ".trees/x", "../sibling"];
for (const place of PLACES) git("worktree", "add", "--detach", place);

const POLICY = { mode: "edit", deny: ["Write(db/**)", "Read(private/**)"] } as const;

async function levelFrom(folder: string, source: { file?: string }, document: object, file_path: string) {
  const policy = await parsePolicy({ text: JSON.stringify(document), ...source });
  const trial = { tool: "Write", args: { file_path }, risk: "medium" } as const;
  return (await tryCall(policy, trial, { ...machine, cwd: folder })).verdict.level;
}

it.each(PLACES)("the worktree %s is the workspace, and rules start at its root", async (place) => {
  const expected = {
    [`echo x > ${place}/src/a.ts`]: "allow",
    [`cd ${place} && cat src/a.ts`]: "allow",
    [`echo x > ${place}/db/a.sql`]: "deny",
    [`cd ${place} && touch DB/new.sql`]: "deny",
    [`touch ${place}/src/db/a`]: "allow",
    [`grep -r x ${place}`]: "deny",
    [`grep -r x ${place}/src`]: "allow",
    [`cat ${place}/.env`]: "ask",
    [`echo x > ${place}/.git`]: "ask",
    [`echo x > ${place}/holdpoint.yaml`]: "require",
  };
  const got = await Promise.all(Object.keys(expected).map(async (line) => [line, await level(POLICY, line)]));
  expect(Object.fromEntries(got)).toEqual(expected);

  const allowing = { allow: ["Write(src/**)", "Shell(git commit *)"] };
  expect(await level(allowing, `touch ${place}/src/b && git -C ${place} commit`)).toBe("allow");
  expect(await level(allowing, `touch ${place}/docs`)).toBe("ask");
});

it("finds a denied file in a worktree beneath a searched folder", async () => {
  expect(await level(POLICY, "grep -r x .trees")).toBe("deny");
});

it("carries the worktrees that a call touches in its footprint, for a ledger without the disk", async () => {
  const { call } = await judged(POLICY, "Write", "../sibling/db/a.sql");
  expect(call.footprint?.worktrees).toEqual([[cwd, join(home, "sibling")]]);
  const policy = await parsePolicy({ text: JSON.stringify(POLICY) });
  expect(judge([{ policy }], JSON.parse(JSON.stringify(call))).level).toBe("deny");
  expect((await judged(POLICY, "Write", "src/a.ts")).call.footprint?.worktrees).toBeUndefined();
});

it("anchors a policy in a subfolder at that subfolder of each worktree", async () => {
  const source = { file: join(cwd, "pkg/holdpoint.yaml") };
  const at = (path: string) => levelFrom("/", source, POLICY, join(home, "sibling", path));
  expect([await at("pkg/db/a.sql"), await at("pkg/b"), await at("src/a.ts")]).toEqual(["deny", "allow", "ask"]);
});

it("works from inside a worktree, whose own files are not under the main one's rules", async () => {
  const nested = join(cwd, ".trees/x");
  const at = (path: string) =>
    levelFrom(nested, {}, { mode: "edit", deny: ["Write(db/**)", "Write(.trees/**)"] }, path);
  expect([await at("src/a.ts"), await at(join(cwd, "db/a.sql")), await at("db/a")]).toEqual(["allow", "deny", "deny"]);
});

it("leaves a rule from the home folder or the root where it is", async () => {
  expect(await level({ mode: "edit", deny: ["Write(~/ws/**)"] }, "touch ../sibling/a")).toBe("allow");
  expect(await level({ allow: [`Write(${cwd}/**)`] }, "touch ../sibling/a")).toBe("ask");
});

it("applies stricter rules to a Claude Code worktree that does not exist yet", async () => {
  expect(await level(POLICY, ".claude/worktrees/new/db/a.sql", "Write")).toBe("deny");
});

it("gives a worktree without a policy file the main worktree's", () => {
  expect(findPolicyFile(join(home, "sibling/src"))).toBe(join(cwd, "holdpoint.yaml"));
});

it("takes no folder for a worktree on the word of one side", async () => {
  write(join(home, "claims/.git"), `gitdir: ${cwd}/.git/worktrees/sibling\n`);
  write(join(home, "listed/a"), "");
  write(join(cwd, ".git/worktrees/listed/gitdir"), `${home}/listed/.git\n`);
  mkdirSync(join(home, "linked"));
  symlinkSync(join(cwd, ".git"), join(home, "linked/.git"));
  for (const name of ["claims", "listed", "linked"]) {
    expect(await level(POLICY, `touch ../${name}/a`)).toBe("ask");
    expect(await levelFrom(join(home, name), {}, POLICY, join(cwd, "src/a.ts"))).toBe("ask");
  }
  write(join(home, "points/.git"), `gitdir: ${cwd}/.git\n`);
  expect(await levelFrom(join(home, "points"), {}, POLICY, join(home, "sibling/a"))).toBe("ask");
});

it("treats the folders under `workspace` as the workspace, secrets apart", async () => {
  const policy = { mode: "edit", workspace: ["../outside/", "~/.aws"] } as const;
  const lines = ["cd ../outside && touch b", "cat ../outside/.env", "cat ~/.aws/config", "touch ../outsider"];
  expect(await Promise.all(lines.map((line) => level(policy, line)))).toEqual(["allow", "ask", "ask", "ask"]);
});
