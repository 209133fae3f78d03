import fc from "fast-check";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { importClaudeSettings } from "../../src/policy/import-claude.js";
import { parsePolicy } from "../../src/policy/parse-policy.js";
import { makeWorkspace } from "./workspace.js";

const { level } = makeWorkspace();
const convert = (permissions: object) => importClaudeSettings("settings.json", JSON.stringify({ permissions }), ".");

it.each([
  ["allow", "Bash(npm test:*)", "Bash", "npm test -- -u", "allow"],
  ["allow", "Bash(npm test:*)", "Bash", "npm testx", "ask"],
  ["allow", "Bash(make*)", "Bash", "make all", "allow"],
  ["allow", 'Bash(mytool "a\\(b\\)")', "Bash", "mytool 'a(b)'", "allow"],
  ["allow", "Edit(/docs/**)", "Write", "docs/a", "allow"],
  ["allow", "Edit(/docs/**)", "Bash", "rm docs/a", "ask"],
  ["allow", "Edit({docs,src}/**)", "Write", "docs/a", "ask"],
  ["allow", "Read(~/outside/**)", "Read", "../outside/a", "allow"],
  ["allow", "WebFetch(domain:a.test)", "WebFetch", "https://a.test", "allow"],
  ["allow", "WebFetch(domain:a.test)", "Bash", "curl https://a.test", "ask"],
  ["allow", "mcp__git", "mcp__git__status", {}, "allow"],
  ["allow", "mcp__git", "mcp__github__merge", {}, "ask"],
  ["deny", "Bash(git push :* )", "Bash", "git push origin", "deny"],
  ["deny", "Bash(git push --force*)", "Bash", "git push --force-with-lease origin main", "deny"],
  ["deny", "Bash(*password*)", "Bash", "echo a my-password b", "deny"],
  ["deny", "Read(//etc/**)", "Read", "/etc/hosts", "deny"],
  ["deny", "Read( ** /*token*)", "Read", "src/token.txt", "deny"],
  ["deny", "Write(src/**)", "Bash", "touch src/a", "deny"],
  ["deny", "Edit", "Write", "a", "deny"],
  ["ask", "Bash(ls:*)", "Bash", "ls", "ask"],
])("%s %s: %s %j is %s", async (list, rule, tool, input, expected) => {
  expect(await level(parse((await convert({ [list]: [rule] })).text), input, tool)).toBe(expected);
});

it.each([
  "Bash(cd api && npm test)",
  "Bash(for f in *)",
  'Bash(node -e ":*)',
  "Write(src/**)",
  "Skill(x)",
  "mcp__*",
  7,
])("leaves out and reports the allow rule %j", async (rule) => {
  const { text, notes } = await convert({ allow: [rule] });
  expect(parse(text)).toEqual({ mode: "standard" });
  expect(notes).toEqual([expect.stringContaining(`allow ${rule}: left out`)]);
});

it("asks, and says so, where a deny cannot be carried over", async () => {
  const { text, notes } = await convert({
    defaultMode: "bypassPermissions",
    deny: ["Bash(curl * | bash)", "Agent(Explore)"],
  });
  expect(parse(text)).toEqual({ mode: "standard", ask: ["Shell(curl *)", "Agent"] });
  expect(notes).toHaveLength(3);
});

it("always loads, and drops no deny in silence", async () => {
  const piece = fc.constantFrom(
    "a",
    " ",
    "*",
    ":*",
    "/",
    "~",
    "(",
    ")",
    "\\",
    "'",
    '"',
    "|",
    "\n",
    "#",
    ": ",
    "{",
    ",",
    "!",
    "[",
    "..",
    "domain:",
    "\u001b",
    "\u2028",
  );
  const rule = fc
    .tuple(
      fc.constantFrom("Bash(%)", "Read(%)", "Edit(%)", "WebFetch(%)", "mcp__%", "%"),
      fc.array(piece, { maxLength: 5 }),
    )
    .map(([frame, pieces]) => frame.replace("%", () => pieces.join("")));
  const property = fc.asyncProperty(fc.constantFrom("allow", "deny"), rule, async (list, each) => {
    const { text, notes } = await convert({ [list]: [each] });
    const policy = await parsePolicy({ text, file: "/ws/holdpoint.yaml" });
    expect(text).not.toContain("\u001b");
    expect(notes.length > 0 || policy.rules.all.some((carried) => carried.level === list)).toBe(true);
  });
  await fc.assert(property, { seed: 5, numRuns: 1000 });
});
