import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lay, newShell, setVariable } from "./shell.js";

const AUTHOR = { "../.gitconfig": "[user]\nname = Ana\nemail = ana@example.com\n" };

test("it writes the workspace and a temp folder of its own, and nothing else, not even through a link", async () => {
  const { unseen, read, has, home } = await newShell({
    files: { "../other/a": "kept", "../docs/a": "shown", out: "-> ../other" },
    options: { readable: ["~/docs"] },
  });
  const { stdout } = await unseen(`echo 1 > made; echo 2 > /tmp/t; cat /tmp/t ~/docs/a ../other/a out/a
    echo x > out/a; echo x > ${home}/docs/a; echo x > ${home}/new; ln ~/docs/a hard
    for path in / /usr /etc /proc/self/comm; do test -w $path && echo $path; done`);
  expect(stdout).toBe("2\nshown");
  expect([read("made"), read("../other/a"), read("../docs/a")]).toEqual(["1\n", "kept", "shown"]);
  expect([has("../new"), has("hard")]).toEqual([false, false]);
  expect((await unseen("test -e /tmp/t")).exitCode).toBe(1);
});

test("secrets, denied paths and the store cannot be read, moved or written", async () => {
  const names = [
    ".env",
    "a/b/server.key",
    "private/x",
    "a/notes.hid",
    "../.ssh/id_rsa",
    "real/x",
    "../docs/.env",
    "vault",
  ];
  const { unseen, read } = await newShell({
    files: {
      ...Object.fromEntries(names.map((name) => [name, "SECRET"])),
      alias: "-> real",
      "a/.env": "-> ../vault",
      ".env.example": "sample",
    },
    policy: { deny: ["Read(private/**)", "Read(*.hid)", "Read(alias/x)"] },
    options: { readable: ["~/docs"] },
    store: "data/h.db",
  });
  const { stdout } = await unseen(`for f in ${names.join(" ")} data/h.db data/h.db-wal; do
    cat $f; echo x > $f; mv $f moved; rm -f $f; done; mv a c; mv private c; cat moved c/x .env.example`);
  expect(stdout).toBe("sample");
  expect(names.map(read)).toEqual(names.map(() => "SECRET"));
  expect((await unseen("echo x > data/h.db-journal")).notes).toEqual([expect.stringContaining("data/h.db-journal")]);
});

test("the policy, hook settings and git's hooks and config stay as they are, and so do their folders", async () => {
  const files = {
    ".claude/settings.json": "{}",
    "app/.mcp.json": "{}",
    "conf/p.yaml": "{}",
    ".husky/pre-commit": ":",
    "locked/a": "a",
  };
  const { unseen, read, has, git } = await newShell({
    files: { ...files, "app/holdpoint.yaml": "-> ../conf/p.yaml" },
    policy: { deny: "Write(locked/**)" },
  });
  git("init", "-q");
  git("config", "core.hooksPath", ".husky/_");
  const names = [...Object.keys(files), "holdpoint.yaml", ".git/config", "app/holdpoint.yaml"];
  const before = names.map(read);
  await unseen(`link=$(stat -c %i app/holdpoint.yaml)
    for f in ${names.join(" ")}; do echo x >> $f; rm -f $f; echo x > $f; done
    for d in .git .git/hooks .claude app conf locked; do mv -T $d $d.old; done
    ln -s x app/holdpoint.yaml.quarantined-$link
    echo x > .git/hooks/pre-commit; echo x > .claude/settings.local.json; git config core.pager x`);
  expect(names.map(read)).toEqual(before);
  expect([".git/hooks/pre-commit", ".claude/settings.local.json", ".git.old", "app.old"].filter(has)).toEqual([]);
});

test("a protected file that did not exist is refused or set aside, and the model is told", async () => {
  const { unseen, has, git, cwd } = await newShell({ policy: { deny: "Write(locked/**)" } });
  git("init", "-q");
  const made = [
    "a/holdpoint.yaml",
    "holdpoint.json",
    ".mcp.json",
    "a/.claude/settings.json",
    ".git/commondir",
    "b/.git",
    "locked/a",
    "c/.git/hooks/pre-commit",
    "c/.git/config",
    "bare/config",
    "shut/holdpoint.yml",
  ];
  const { notes } =
    await unseen(`for f in ${made.join(" ")} .claude/settings.json bare/HEAD bare/objects/x $'\\xff/holdpoint.yaml'
    do mkdir -p "$(dirname $f)"; echo x > $f; done; chmod 0 shut`);
  expect([...made, ".claude"].filter(has)).toEqual([]);
  expect(notes).toHaveLength(made.length + 1);
  expect(readdirSync(join(cwd, "a"))).toContainEqual(expect.stringMatching(/^holdpoint\.yaml\.quarantined-/));
});

test("neither the sweep nor a folder's mode takes a denied path out from under its rule", async () => {
  const { unseen, read, has } = await newShell({
    files: { "a/private/x": "SECRET", "config/private/x": "SECRET" },
    policy: { deny: ["Read(a/private/**)", "Read(config/private/**)"] },
  });
  await unseen("ln -s a .mcp.json; mkdir objects; touch HEAD; chmod 444 a");
  expect((await unseen("chmod 755 a; cat */private/x")).stdout).toBe("");
  expect([read("a/private/x"), read("config/private/x"), has("HEAD")]).toEqual(["SECRET", "SECRET", false]);
});

test("ordinary git works, also with a committed file that is named like a secret", async () => {
  const { unseen, git, cwd } = await newShell({ files: { ...AUTHOR, ".npmrc": "fund=false\n", a: "1\n" } });
  git("init", "-q");
  git("add", ".npmrc", "a");
  git("commit", "-qm", "first");
  const result = await unseen(
    "set -e; echo 2 > a; git diff --name-only; git stash -q; git stash pop -q; git commit -qam second; git clone -q . copy",
  );
  expect(result).toEqual({ exitCode: 0, stdout: "a\n", stderr: "" });
  expect(git("log", "--format=%s")).toBe("second\nfirst\n");
  lay(cwd, { ".npmrc": "token=SECRET" });
  expect((await unseen("cat .npmrc")).stdout).toBe("");
});

test("a path that a rule asks about is closed, except to a call that named it and was approved", async () => {
  const { unseen, approved, read } = await newShell({ files: { "db/a": "1" }, policy: { ask: "Write(db/**)" } });
  expect((await unseen("echo 2 > db/a")).exitCode).toBe(1);
  expect((await approved("echo 3 > db/b")).output).toEqual({ exitCode: 0, stdout: "", stderr: "" });
  expect([read("db/a"), read("db/b")]).toEqual(["1", "3\n"]);
});

test("a run outside the workspace can write nothing there, and the home folder is refused", async () => {
  const { gate, home, has } = await newShell({ files: { "../other/a": "a" } });
  const runIn = async (cwd) =>
    (await gate.run({ cwd }).execute([{ tool: "shell", args: { command: "cat a; touch b" } }], { waitMs: 0 }))
      .results[0];
  expect((await runIn(join(home, "other"))).output).toMatchObject({ exitCode: 1, stdout: "a" });
  expect(await runIn(home)).toMatchObject({ status: "blocked", message: expect.stringContaining("project's folder") });
  expect([has("../other/b"), has("../b")]).toEqual([false, false]);
});

test("a folder of the workspace on PATH gives neither bubblewrap nor a view of anything else", async () => {
  const { unseen, open, cwd, has } = await newShell({ files: { "../other/a": "SECRET" } });
  setVariable("PATH", `${cwd}/bin:${cwd}/tools:${process.env.PATH}`);
  await unseen(`mkdir bin; printf '#!/bin/sh\\n: > ${cwd}/ran' > bin/bwrap; chmod +x bin/bwrap; ln -s ../other tools`);
  await open();
  expect([(await unseen("cat ../other/a")).stdout, has("ran")]).toEqual(["", false]);
});

test("past the limit on guarded paths the command does not run", async () => {
  const files = Object.fromEntries(Array.from({ length: 501 }, (_, index) => [`${index}.key`, "x"]));
  const { submit, has } = await newShell({ files });
  const [result] = (await submit("touch ran")).results;
  expect(result).toMatchObject({ status: "failed", message: expect.stringContaining("its limit is 500") });
  expect([has("ran"), has(".claude")]).toEqual([false, false]);
});
