// How long a command waits to start in a large workspace, against listing that workspace once.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createGate } from "../../dist/index.js";
import { shellTool } from "../../dist/tools/index.js";
import { mediansOf, report, scratchFolder, shown } from "../measure.mjs";

const CLI = fileURLToPath(new URL("../../dist/cli/main.cjs", import.meta.url));
const COMMAND = "date +%s%3N";
const POLICY = { mode: "sandbox", deny: ["Read(*.secret)", "Read(private/**)"], ask: ["Write(**/migrations/**)"] };

/** 130,000 files in 13,000 folders, of which a quarter are the project's own. */
function largeWorkspace() {
  const workspace = scratchFolder();
  for (let n = 0; n < 13_000; n++) {
    const folder = join(workspace, n % 4 ? "node_modules" : "packages", `package-${n % 500}`, "lib", `part-${n}`);
    mkdirSync(folder, { recursive: true });
    for (let file = 0; file < 10; file++) writeFileSync(join(folder, `module-${n % 2000}-${file}.js`), "");
  }
  return workspace;
}

/** As Claude Code does it: asks the hook, and runs the line that comes back. Gives the time until the command starts. */
function throughHook(cwd, home, round) {
  const env = { PATH: process.env.PATH, HOME: home };
  const call = { session_id: "s", cwd, tool_name: "Bash", tool_use_id: `${round}`, tool_input: { command: COMMAND } };
  const started = Date.now();
  const { stdout } = spawnSync(process.execPath, [CLI, "hook", "claude-code"], { env, input: JSON.stringify(call) });
  const { command } = JSON.parse(stdout).hookSpecificOutput.updatedInput;
  return Number(execFileSync("bash", ["-c", command], { cwd, env })) - started;
}

export default async function sandbox({ rounds = 5 }) {
  const cwd = largeWorkspace();
  const home = scratchFolder();
  writeFileSync(join(cwd, "holdpoint.yaml"), JSON.stringify(POLICY));
  const gate = await createGate({ store: ":memory:", policy: POLICY, tools: [shellTool()] });
  const call = { tool: "shell", args: { command: COMMAND } };
  const { listing, entering, hooked } = await mediansOf(rounds, {
    listing() {
      const started = performance.now();
      spawnSync("find", [cwd, "-name", "none"]);
      return performance.now() - started;
    },
    async entering() {
      const started = Date.now();
      const { results } = await gate.run({ cwd, unattended: true }).execute([call]);
      return Number(results[0].output.stdout) - started;
    },
    hooked: (round) => throughHook(cwd, home, round),
  });
  await gate.close();
  const baseline = `${shown(listing, " ms")}, find`;
  for (const [what, ms] of Object.entries({ "entering, 130,000 files": entering, "the same through a hook": hooked }))
    report(what, { measured: shown(ms / listing, "×"), baseline, figure: ms, unit: " ms", atMost: 1000 });
}
