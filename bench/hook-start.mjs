// What a coding agent pays for an allowed call, against a bare start of Node. Build first.
// Usage: node bench/hook-start.mjs [ROUNDS]
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const CLI = fileURLToPath(new URL("../dist/cli/main.cjs", import.meta.url));
const ROUNDS = Number(process.argv[2] ?? 41);
const RULES = `mode: standard
allow:
  - Shell(npm test *)
  - Shell(git commit *)
  - Write(src/**)
  - Fetch(*.example.com)
require:
  - { risk: critical }
deny:
  - { rule: Read(.env), reason: Secrets stay out of the transcript. }
  - Shell(git push --force *)
`;
const CONDITION = "ask:\n  - { tool: refund, when: args.amount > 100 }\n";

const folder = mkdtempSync(join(tmpdir(), "holdpoint-bench-"));
// NODE_EXTRA_CA_CERTS slows every start of Node, which would flatter the ratio.
const inherited = Object.entries(process.env).filter(([name]) => !/^(NODE_|HOLDPOINT_|CLAUDE_)/.test(name));
const env = { ...Object.fromEntries(inherited), HOLDPOINT_HOME: join(folder, "home") };

function timed(args, input, expected) {
  const started = performance.now();
  const { stdout, stderr, status } = spawnSync(process.execPath, args, { env, input, encoding: "utf8" });
  const ms = performance.now() - started;
  if (status !== 0 || stderr.trim() || !expected.test(stdout)) throw new Error(`Unexpected: ${stdout}${stderr}`);
  return ms;
}

function hook(name, policy, event, expected) {
  const cwd = join(folder, name);
  mkdirSync(cwd, { recursive: true });
  writeFileSync(join(cwd, "holdpoint.yaml"), policy);
  const call = { session_id: name, cwd, tool_name: "Bash", tool_input: { command: "npm test 2>&1 | tail -20" } };
  return (round) => {
    const input = JSON.stringify({ ...call, hook_event_name: event, tool_use_id: `call-${round}`, tool_response: {} });
    return timed([CLI, "hook", "claude-code", "--wait", "9m"], input, expected);
  };
}

const CASES = {
  "node -e 0": () => timed(["-e", "0"], "", /^$/),
  "an allowed call": hook("rules", RULES, "PreToolUse", /"allow"/),
  "recording its result": hook("rules", RULES, "PostToolUse", /^$/),
  "an allowed call, policy with a condition": hook("condition", RULES + CONDITION, "PreToolUse", /"allow"/),
};

try {
  // In turn, so that a change in the machine's load falls on all alike. The first round makes the store.
  const rounds = Array.from({ length: ROUNDS + 1 }, (_, round) => Object.values(CASES).map((run) => run(round)));
  const median = (index) =>
    rounds
      .slice(1)
      .map((times) => times[index])
      .sort((a, b) => a - b)[ROUNDS >> 1];
  console.log(`Node ${process.version}, ${cpus().length} cores, load ${loadavg()[0].toFixed(1)}; medians of ${ROUNDS}`);
  for (const [index, name] of Object.keys(CASES).entries())
    console.log(
      `${name.padEnd(42)}${median(index).toFixed(0).padStart(5)} ms  ${(median(index) / median(0)).toFixed(2)}x`,
    );
} finally {
  rmSync(folder, { recursive: true, force: true });
}
