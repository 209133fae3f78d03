import { describe, expect, it } from "vitest";
import { makeWorkspace, rows } from "./workspace.js";

const { level, judged } = makeWorkspace({
  ".git/HEAD": "ref: refs/heads/main",
  "docs/rc": "-> ../../.bashrc",
  "build/.vscode/tasks.json": "{}",
});

function under(patterns: string[], table: string, more: string[] = []) {
  const allow = [...patterns.map((pattern) => `Shell(${pattern})`), ...more];
  it.each(rows(table))("%s: %s", async (expected, command) => {
    expect(await level({ mode: "manual", allow }, command)).toBe(expected);
  });
}

const programs =
  "git sort sed awk rg grep find tree curl wget tar rsync ssh scp zip unzip fd cp mv rm tee touch mkdir go cat";
const everyProgram = [...programs.split(" "), "echo", "sudo git", "npx eslint", "uv run rg", "pytest", "install"].map(
  (name) => `${name} *`,
);

describe("a * covers no flag that runs a program", () => {
  under(
    everyProgram,
    `
    ask   git grep -O'touch m' x
    ask   git grep -nO x
    ask   git grep --open=less x
    ask   git diff --ext-diff
    ask   git log --grep --ext-diff
    ask   git log $(echo --ext-diff)
    ask   git -c core.pager=x log
    ask   git --exec-path=. log
    ask   git --unlisted x -c a=b log
    ask   git $(echo difftool)
    ask   git difftool -y
    ask   git fetch --upload-pack=x .
    ask   git push --receive x origin
    ask   git push "$(echo --exec=x)" .
    ask   git clone -qu x . copy
    ask   git submodule foreach x
    ask   git bisect run x
    ask   git config core.fsmonitor x
    ask   git config core.fsmonitor x --local
    ask   git config --global user.name x
    ask   sudo git grep -Ox y
    ask   rg --pre=echo x src
    ask   uv run rg --pre=x y
    ask   go test -exec x
    ask   rg -nz x src
    ask   rg "$X" src
    ask   grep --filter=ts:x y src
    ask   sort --compress-program=cat src/a.ts
    ask   sed -f x.sed src/a.ts
    ask   sed -n "$X" src/a.ts
    ask   sed 'v;e x' src/a.ts
    ask   awk -f x.awk src/a.ts
    ask   awk "$X" src/a.ts
    ask   awk -v a=1 -e 'BEGIN { system("x") }'
    ask   find . $X
    ask   find . -used -name -exec x ';'
    ask   curl -K options
    ask   tar -xf a.tar --to-command=x
    ask   tar xIf x a.tar
    ask   rsync -ae x src host:
    ask   ssh -o ProxyCommand=x host
    ask   ssh host -oproxycommand=x
    ask   scp -S x a host:
    ask   zip -T -TT x a.zip a
    ask   fd -x rm
    allow git log --oneline -5 --simplify-by-decoration
    allow git log --grep "$X" -- "$F"
    allow git grep -e -O src
    allow git commit -m "$X"
    allow git push -u origin "feature/$X"
    allow git config user.name x
    allow git config --list
    allow grep "$X" src/a.ts
    allow cat $F
    allow curl -X POST -d "$BODY" -o out.json https://example.test
    allow tar czf a.tgz src
    allow ssh -o BatchMode=yes host grep -F x
    `,
  );
});

describe("a * covers no write to a guarded file or outside the workspace", () => {
  under(
    everyProgram,
    `
    ask   git log -1 --format=x --output=.git/config
    ask   git log --decorate-refs -- --output=.git/config
    ask   git blame --output ../x src/a.ts
    ask   git -C src blame --output=docs/rc a.ts
    ask   git -C ../outside commit -m x
    ask   git archive -o ../a.tar HEAD
    ask   git clone https://example.test/a ~/a
    ask   sort -o ~/.bashrc src/a.ts
    ask   sort -o docs/rc src/a.ts
    ask   sort --random-source -k -o .env src/a.ts
    ask   sed -i p out/a
    ask   sed -n 'w .husky/pre-commit' src/a.ts
    ask   find . -fprint ~/.profile
    ask   find -L out -delete
    ask   find -H out -delete
    ask   tree -L1o ../x
    ask   curl --etag-save ~/.bashrc https://example.test
    ask   curl --output-dir .git -O https://example.test/config
    ask   curl -OJ https://example.test/a
    ask   curl -w '%output{../x}' https://example.test
    ask   cp -b -S .yaml src/a.ts holdpoint
    ask   cp src/a.ts ..
    ask   rm -r ../outside
    ask   rm -r build
    ask   mkdir -p ../n/../ws/x
    ask   install -d ../x
    ask   tar -xf a.tar -C ~
    ask   unzip a.zip -d ~
    ask   go build -o ~/.bashrc
    ask   npx eslint -o ~/.bashrc src
    ask   pytest --basetemp ../outside
    ask   pytest --junitxml=.git/config
    allow npx eslint -o report.txt src
    allow git log --output=log.txt
    allow git -C pkg commit -m x
    allow git add .husky/pre-commit
    allow sort -o docs/sorted ../outside/a
    allow cp ../outside/a src
    allow rm -r src
    allow unzip -o ../outside/a
    allow go build -o ./bin/app
    allow sort -o ~/notes/a src/a.ts
    allow go build -o ~/notes/app
    `,
    ["Write(~/notes/**)"],
  );
});

describe("a * covers no variable that a recipe may run", () => {
  under(
    ["make *", "just *", "nproc"],
    `
    ask   make SHELL=./x
    ask   make test CC=./x
    ask   make 'X!=touch m'
    ask   make test 'ARGS=$(shell touch m)'
    ask   make test 'ARGS=; touch m'
    ask   make test $X
    ask   make -f ../outside/a
    ask   just cc=./x test
    ask   make -j$N
    allow make -j$(nproc) test V=1
    allow make -f docs/Makefile test ARGS='-k cart' PKG=./src/...
    `,
  );
});

describe("a * covers no likely write or launch by a program whose flags are not listed", () => {
  under(
    ["tool *", "git *", "less *", "tar *", "docker *", "python *", "gzip *"],
    `
    ask   tool --save-to ../outside/a
    ask   tool -o../outside/a
    ask   tool --in-place ../outside/a
    ask   tool --anything=.git/config
    ask   tool src/a.ts ../new.json
    ask   tool --pager=./x
    ask   gzip ~/.bashrc
    ask   git read-tree --index-output=.git/config HEAD
    ask   git fast-export --export-marks=../x HEAD
    ask   less '+!touch m' src/a.ts
    ask   less -o ~/.bashrc src/a.ts
    ask   tar -cf a.tar --remove-files ../outside
    allow tool --no-pager ../outside/a /api/users ./new.json
    allow tool --in-place src/a.ts
    allow less +G src/a.ts
    allow docker exec web ls /etc/absent
    allow python .claude/skills/a/run.py
    `,
  );
});

describe("a rule covers what it spells out", () => {
  under(
    [
      "git -c color.ui=never *",
      "git diff --ext-diff *",
      "git config pull.rebase *",
      "sed -f x.sed *",
      "tee -a ~/.bashrc",
      "touch ../outside/*",
      "touch docs/*",
      "cp * ../outside",
      "rm -r build *",
      "find . *",
      "find ~ *",
      "sed -i * .husky/*",
    ],
    `
    allow git -c color.ui=never log
    allow git diff --ext-diff HEAD
    allow git config pull.rebase true
    allow sed -f x.sed src/a.ts
    allow tee -a ~/.bashrc
    allow touch ../outside/new
    allow cp src/a.ts ../outside
    allow rm -r build
    allow sed -i p .husky/pre-commit
    ask   git -c color.ui=never -c core.pager=x log
    ask   git diff --ext-diff --textconv
    ask   sed -f x.sed -f y.sed src/a.ts
    ask   touch ../outside/.bashrc
    ask   touch docs/rc
    ask   rm -r build .git
    ask   find . -fprint .git/config
    ask   find ~ -fprint ~/x
    `,
  );
});

it("says why the rule did not apply", async () => {
  const { verdict } = await judged({ allow: "Shell(sort *)" }, "Bash", "sort -o ../x src/a.ts");
  expect(verdict.findings[0].reason).toBe(
    'The * of "allow: Shell(sort *)" does not cover this: it is outside the workspace',
  );
});

it("leaves to the mode what a * does not cover", async () => {
  expect(await level({ mode: "open", allow: "Shell(git *)" }, "git diff --ext-diff --output=../x")).toBe("allow");
});
