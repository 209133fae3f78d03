// How long a command waits to start in a large workspace, against listing that workspace once.
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createGate } from "../../dist/index.js";
import { shellTool } from "../../dist/tools/index.js";
import { mediansOf, report, scratchFolder, shown } from "../measure.mjs";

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

export default async function sandbox({ rounds = 5 }) {
  const cwd = largeWorkspace();
  const gate = await createGate({ store: ":memory:", policy: POLICY, tools: [shellTool()] });
  const call = { tool: "shell", args: { command: "date +%s%3N" } };
  const { listing, entering } = await mediansOf(rounds, {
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
  });
  await gate.close();
  const baseline = `${shown(listing, " ms")}, find`;
  report("entering, 130,000 files", { measured: shown(entering, " ms"), baseline, figure: entering / listing });
}
