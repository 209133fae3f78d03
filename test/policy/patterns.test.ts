import { expect, it } from "vitest";
import { offerPatterns, patternCovers } from "../../src/policy/grant-patterns.js";
import { makeWorkspace } from "./workspace.js";

const { judged } = makeWorkspace();
const policy = { ask: "Shell(git push --force *)" };

async function offer(input: string, tool = "Bash") {
  const { call, verdict } = await judged(policy, tool, input);
  return offerPatterns(call, verdict);
}

it.each([
  ["git commit -m x", ["git commit *"]],
  ["CI=1 timeout 9 git -C pkg commit", ["git commit *"]],
  ["git push origin main", ["git push origin main *", "git push origin *", "git push *"]],
  ["npm run build && git status", ["npm run build *"]],
  ["git add . && git commit -m x", ["git add *, git commit *"]],
  ["pytest tests/a.py", ["pytest *"]],
  ["uv run --frozen python -m pytest -q", ["uv run --frozen python -m pytest *"]],
  ["npx prisma generate", ["npx prisma generate *"]],
  ["pnpm --filter api test", ["pnpm --filter api test *"]],
  ["docker compose exec web pytest -q", ["docker compose exec web pytest *"]],
  ["deploy s3cr3t0k3n", ["deploy *"]],
  ["echo x > src/deep/a.ts", ["Write(src/deep/a.ts)", "Write(src/deep/**)", "Write(**)"]],
  ["cat .env", ["Read(.env)"]],
  ["cat ~/notes", [expect.stringMatching(/\/notes\)$/)]],
  ["curl https://a.test/x?token=1", ["Fetch(a.test)"]],
])("offers for %s, narrowest first", async (command, labels) => {
  expect((await offer(command)).patterns.map(({ label }) => label)).toEqual(labels);
});

it.each([
  ["python3.12 x.py", "Interpreters"],
  ["sudo make install", "Interpreters"],
  ["git config core.pager x", "another program"],
  ["git push --receive-pack=x origin", "another program"],
  ["uv run python x.py", "Interpreters"],
  ["pnpm node x.js", "Interpreters"],
  ["uv run cat a", "Interpreters"],
  ["docker run alpine", "Interpreters"],
  ["grep -r x .", "secret file"],
  ["grep x .env", "secret file"],
  ["kubectl -n x get pods", "no subcommand"],
  ["rm -r src", "deletes recursively"],
  ["A=1 make all", "variable"],
  ["$X", "only known when it runs"],
  ["rm holdpoint.yaml", "ordinary ask"],
])("offers none for %s, and says why", async (command, why) => {
  expect(await offer(command)).toEqual({ patterns: [], whyNone: expect.stringContaining(why) });
});

it.each([
  ["git commit -m x", "git commit --amend && git log", true],
  ["git commit -m x", "git commit -m x && git push", false],
  ["git commit -m x", "git commit -m x > log", false],
  ["git commit -m x", 'git commit -m "$(touch m)"', false],
  ["git commit -m x", "git -c core.editor=x commit", false],
  ["git commit -m x", "GIT_EDITOR=x git commit", false],
  ["git commit -m x", "git -C out commit", false],
  ["git commit -m x", "./git commit", false],
  ["git push", "git push --force", false],
  ["git push", "git push origin :main", false],
  ["git reset --soft", "git reset --hard", false],
  ["git reset --soft", "git reset $how", false],
  ["gh pr view 1", "gh pr list", true],
  ["gh pr view 1", "gh pr merge 1", false],
  ["gh api user", "gh api https://a.test", false],
  ["uv run pytest", "uv run pytest -k a", true],
  ["uv run pytest", "uv run pytest --basetemp=src", false],
  ["uv run git reset", "uv run git reset --hard", false],
  ["docker container stop a", "docker container run alpine", false],
  ["touch src/a", "touch docs/b", true],
  ["touch src/a", "touch src/.env", false],
  ["touch src/a", "touch .git/config", false],
  ["touch src/a", "touch out/a", false],
  ["touch src/a", "rm -r src", false],
  ["curl https://a.test", "curl https://a.test:444", false],
])("the widest pattern for %s covers %s: %s", async (granted, later, covered) => {
  const stored = JSON.parse(JSON.stringify((await offer(granted)).patterns.at(-1)));
  const { call, verdict } = await judged(policy, "Bash", later);
  expect(verdict.level).toBe("ask");
  expect(patternCovers(stored, call, verdict)).toBe(covered);
});

it.each([
  ["git clean -fdx", false],
  ["git add .", true],
])("a stored pattern that names no kinds covers %s: %s", async (command, covered) => {
  const stored = { label: "git *", data: { families: [{ kind: "command", prefix: ["git"] }], rules: [] } };
  const { call, verdict } = await judged({}, "Bash", command);
  expect(patternCovers(stored, call, verdict)).toBe(covered);
});

it("no pattern for a dry run of git clean covers a real one", async () => {
  const dryRun = await judged({ ask: "Shell(git clean *)" }, "Bash", "git clean -n");
  const { patterns } = offerPatterns(dryRun.call, dryRun.verdict);
  const covers = async (command: string) => {
    const { call, verdict } = await judged({ ask: "Shell(git clean *)" }, "Bash", command);
    return patterns.some((pattern) => patternCovers(pattern, call, verdict));
  };
  expect([await covers("git clean -nd"), await covers("git clean -fdx")]).toEqual([true, false]);
});
