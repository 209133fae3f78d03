import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { holdpoint } from "../support/in-process.js";
import { scratchFolder } from "../support/scratch.js";

const POLICY =
  "mode: standard\nallow: Shell(npm test *)\nrequire: refund\ndeny:\n  - { rule: Read(.env), reason: No secrets. }\n";

function policyCommand(args: string[], files: Record<string, string> = { "holdpoint.yaml": POLICY }, input = "") {
  const cwd = scratchFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  return holdpoint(["policy", ...args], { cwd, input, env: { HOLDPOINT_HOME: join(cwd, "state") } });
}

it("check explains each part with its rule and line, and keeps escapes inert", async () => {
  const { stdout, code } = await policyCommand(["check", "--", "npm test '\u001b[2J' < .env"]);
  expect(code).toBe(0);
  expect(stdout.split("\n").map((line) => line.trim().replace(/ +/g, " "))).toEqual([
    "deny",
    expect.stringMatching(/^deny reads \/.*\/\.env$/),
    "deny: Read(.env) (holdpoint.yaml:5) - No secrets.",
    "allow runs npm test '<U+001B>[2J'",
    "allow: Shell(npm test *) (holdpoint.yaml:2)",
    "",
  ]);
});

it.each([
  ["deny: Bash", [], "deny"],
  ["allow: Bash", [], "allow"],
  ["deny: exec", [], "deny"],
  ["deny: exec\nallow: Bash", ["--tool", "exec"], "deny"],
  ["deny: Shell(make)\ntools: { run: { shell: script } }", ["--tool", "run"], "deny"],
])("check counts the rules that name a shell tool: %j %j", async (policy, flags, verdict) => {
  const { stdout } = await policyCommand(["check", ...flags, "--", "make"], { "holdpoint.yaml": policy });
  expect(stdout.split("\n")[0]).toBe(verdict);
});

it("check says when another shell tool would get another verdict", async () => {
  const said = async (policy: string) => (await policyCommand(["check", "make"], { "holdpoint.yaml": policy })).stderr;
  expect(await said("allow: Bash\ndeny: exec")).toContain("For exec it is deny");
  expect(await said("deny: [Bash, exec]")).toBe("");
});

it("check --jsonl answers every line, good or bad, in order", async () => {
  const calls = [
    { tool: "Bash", args: { command: "npm test" } },
    { tool: "refund", args: {} },
    { tool: "lookup", args: { text: "one\u2028line" }, effect: "read" },
    { tool: "Read", args: { file_path: "state/holdpoint.db" } },
    { tool: "refund", args: null },
    { tool: "lookup", args: { text: "x".repeat(512 * 1024) }, effect: "read" },
    { tool: "lookup", args: { text: "x".repeat(511 * 1024) }, effect: "read" },
  ];
  const input = `\ufeff${calls.map((call) => JSON.stringify(call)).join("\r\n")}\n\n{oops`;
  const { stdout } = await policyCommand(["check", "--jsonl"], undefined, input);
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { verdict: "allow" },
    { verdict: "ask", required: true },
    { verdict: "allow" },
    { verdict: "deny" },
    { verdict: "deny", error: expect.stringContaining("args") },
    { verdict: "deny", error: expect.stringContaining("argumentBytes") },
    { verdict: "allow" },
    { verdict: "deny", error: expect.stringContaining("JSON") },
  ]);
});

it("check --mode is a run's mode, which a policy file can cap", async () => {
  const args = ["check", "--mode", "edit", "--", "touch", "a b"];
  expect((await policyCommand(args, {})).stdout).toMatch(/^allow\n/);
  expect(await policyCommand(args)).toMatchObject({
    stdout: expect.stringMatching(/^ask\n/),
    stderr: expect.stringContaining("modes"),
  });
});

it("check gives no verdict under a broken policy", async () => {
  const ended = await policyCommand(["check", "--", "ls"], { "holdpoint.yaml": "dney: []" });
  expect(ended).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining('holdpoint.yaml:1: "dney"') });
});

it("test reports every failure", async () => {
  const tests = ["allow", "deny", "ask"].map(
    (level) => `  - { tool: Bash, args: { command: npm test }, expect: ${level} }\n`,
  );
  const { stdout, code } = await policyCommand(["test"], { "holdpoint.yaml": `${POLICY}tests:\n${tests.join("")}` });
  expect(code).toBe(1);
  expect(stdout).toMatch(/holdpoint\.yaml:8: .*expects deny.*holdpoint\.yaml:9: .*expects ask.*1 passed, 2 failed/s);
});

it("import prints the policy, and its notes on standard error", async () => {
  const settings = '\ufeff{ // ours\n"permissions": { "allow": ["Bash(ls:*)", "Bash(a && b)",] } }';
  const { stdout, stderr, code } = await policyCommand(["import", "settings.json"], { "settings.json": settings });
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining("Bash(a && b): left out") });
  expect(stdout).toContain("allow:\n  - Shell(ls *)\n");
});
