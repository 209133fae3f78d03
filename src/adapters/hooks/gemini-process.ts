// Gemini CLI tells a hook neither its version nor whether it is headless, so both are read from its process.
import { statSync } from "node:fs";
import { isOlderThan, packageVersion } from "./host-version.js";

/** Earlier versions take the answer `ask` for an allow. */
const FIRST_THAT_ASKS = "0.37.0";
/** The hook's own PATH may have a folder of the workspace, where a command could have left a `ps`. */
const SYSTEM_PATH = "/usr/bin:/bin:/run/current-system/sw/bin";

/** Only Linux shows another process's input. */
function hasPipedInput(pid: number): boolean {
  try {
    return !statSync(`/proc/${pid}/fd/0`).isCharacterDevice();
  } catch {
    return false;
  }
}

/** False if it is too old to prompt, or is headless, where a prompt would end the run. A shell may lie between. */
export function geminiCanPrompt(pid: number, levels = 2): boolean {
  // Loading it with the hook would cost every call of every agent 3 ms.
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const args = ["-ww", "-o", "ppid=", "-o", "args=", "-p", String(pid)];
  const { stdout } = spawnSync("ps", args, { encoding: "utf8", env: { PATH: SYSTEM_PATH } });
  const [, parent, line = ""] = /^\s*(\d+) (.*)/.exec(stdout ?? "") ?? [];
  if (/gemini\S*\s(.*\s)?(-p|--prompt)[\s=]/.test(line)) return false;
  const program = line.split(" ").find((word) => /\/gemini(\.js|-cli\/dist\/index\.js)?$/.test(word));
  if (program && (hasPipedInput(pid) || isOlderThan(packageVersion(program, "@google/gemini-cli"), FIRST_THAT_ASKS)))
    return false;
  return parent === undefined || levels === 1 || geminiCanPrompt(Number(parent), levels - 1);
}
