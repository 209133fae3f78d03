// What a coding agent pays for an allowed call, against a bare start of Node.
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { CODING_POLICY } from "../coding-policy.mjs";
import { mediansOf, report, scratchFolder, shown } from "../measure.mjs";

const CLI = fileURLToPath(new URL("../../dist/cli/main.cjs", import.meta.url));
const COMMAND = "npm test 2>&1 | tail -20";

const askingAlso = (rule) => ({ ...CODING_POLICY, ask: [...CODING_POLICY.ask, rule] });
const OF_ANOTHER_TOOL = askingAlso({ tool: "refund", when: "args.amount > 100" });
const OF_THIS_CALL = askingAlso({ tool: "Bash", when: 'args.command.contains("production")' });

export default async function hook({ rounds = 41 }) {
  const folder = scratchFolder();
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

  function hookIn(name, policy, event = "PreToolUse", expected = /"allow"/) {
    const cwd = join(folder, name);
    mkdirSync(cwd, { recursive: true });
    writeFileSync(join(cwd, "holdpoint.yaml"), stringify(policy));
    const call = { session_id: name, cwd, tool_name: "Bash", tool_input: { command: COMMAND }, tool_response: {} };
    return (round) => {
      const input = JSON.stringify({ ...call, hook_event_name: event, tool_use_id: `call-${round}` });
      return timed([CLI, "hook", "claude-code", "--wait", "9m"], input, expected);
    };
  }

  const { bare, withCel, ...times } = await mediansOf(rounds, {
    bare: () => timed(["-e", "0"], "", /^$/),
    "the hook on an allowed call, 100 rules": hookIn("rules", CODING_POLICY),
    "recording its result": hookIn("rules", CODING_POLICY, "PostToolUse", /^$/),
    "allowed, with a condition on another tool": hookIn("other", OF_ANOTHER_TOOL),
    withCel: hookIn("own", OF_THIS_CALL),
  });
  const baseline = `${shown(bare, " ms")}, node -e 0`;
  for (const [what, ms] of Object.entries(times))
    report(what, { measured: shown(ms, " ms"), baseline, figure: ms / bare, atMost: 3 });
  report("allowed, with a condition on this call", {
    measured: shown(withCel, " ms"),
    baseline,
    figure: withCel / bare,
  });
}
