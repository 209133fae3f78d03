// Files that programs reach without naming them. test/footprint/real-programs.test.ts checks the same against the real ones.
import { describe, expect, it } from "vitest";
import { makeWorkspace, rows } from "./workspace.js";

const policy = {
  mode: "edit",
  allow: ["Fetch(example.test)"],
  deny: ["Read(private/**)", "Read(*.log)", "Read(.token)", "Write(locked/**)"],
};

function among(files: Record<string, string>, table: string) {
  const { level } = makeWorkspace(files);
  it.each(rows(table))("%s: %s", async (expected, command) => {
    expect(await level(policy, command)).toBe(expected);
  });
}

describe("grep, which may be ugrep", () => {
  among(
    { "docs/link": "-> ../private/a", "pkg/a.log": "x" },
    `
    deny  grep x .
    deny  grep x pkg
    deny  grep -3 x
    deny  grep -r x -
    deny  grep -r x docs
    deny  grep -r --exclude='*.log' --exclude='!a.log' x pkg
    deny  grep -r --include= x pkg
    allow grep x src
    allow ls | grep -A 3 x
    allow grep -r --include='*.ts' x .
    `,
  );
});

describe("git", () => {
  among(
    { ".git/HEAD": "x", ".gitignore": "*.log", "pkg/a.log": "x" },
    `
    deny  git -C src show HEAD:private/a
    deny  cd src && git cat-file -p :0:private/a
    deny  git -C src show 'HEAD@{10:00}:private/a'
    deny  git -C src show HEAD:../private/a
    deny  git -C src grep x -- :/
    deny  git -C src grep x -- '../*a'
    deny  git grep x pkg
    deny  git diff HEAD:src HEAD
    deny  git log -L1,2:private/a
    deny  git -C src shortlog --output=locked/a
    allow git -C src show HEAD:src/a.ts
    allow git grep x src
    allow git grep x main -- src docs
    allow git grep x -- '*.ts'
    allow git diff main dev
    allow git diff HEAD -- .
    deny  git diff ../outside .
    `,
  );
});

describe("git outside a repository", () => {
  among(
    { "pkg/a.log": "x" },
    `
    deny  git diff src pkg
    deny  git diff -- src .
    deny  git diff src pkg a.log
    deny  git -C src show HEAD:private/a
    allow git diff src docs
    `,
  );
});

describe("a ! line that brings back a hidden or excluded file", () => {
  among(
    {
      ".git/HEAD": "x",
      ".gitignore": "!docs/.token\n!.keep",
      "docs/.token": "x",
      "pkg/.ignore": "!.tok*",
      "pkg/deep/.token": "x",
      "linked/.rgignore": "-> ../pkg/.ignore",
      "linked/.token": "x",
      "src/.env": "x",
    },
    `
    deny  rg x docs
    deny  rg x pkg/deep
    deny  rg x linked
    deny  grep -r --exclude=.token x docs
    allow grep -r --exclude=.env x src
    allow rg x src
    ask   echo '!.env' > src/.ignore; rg x src
    `,
  );
});

describe("writes that the words do not spell", () => {
  among(
    {},
    String.raw`
    require tree -L1o holdpoint.yaml
    deny    tree -Lo 1 locked/a
    deny    mkdir -p locked/n/../../x
    ask     mkdir -p ../outside/n/../../ws/x
    deny    curl --create-dirs -o locked/n/../../x https://example.test
    deny    curl --output-dir locked --remote-name-all https://example.test/a
    ask     curl -O 'https://example.test/x\holdpoint.yaml'
    ask     curl -O 'https://example.test/x?/holdpoint.yaml'
    ask     curl -O https://example.test/holdpoint.yaml/
    ask     curl -O 'https://example.test/{a/b,c}'
    ask     curl -H $'A: b\r\n\r\nDELETE /a HTTP/1.1' https://example.test
    ask     curl -A "a$(cat src/a.ts)" https://example.test
    allow   curl -O https://example.test/a.tgz
    allow   curl -O 'https://example.test/a.tgz?v=1'
    allow   mkdir -p ../ws/a/b
    allow   tree -aL2 -I node_modules
    `,
  );
});
