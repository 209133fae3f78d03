import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { createGate } from "../../src/index.js";
import { shellTool } from "../../src/tools/index.js";
import { scratchFolder } from "../support/scratch.js";

export function lay(folder, files) {
  for (const [name, content] of Object.entries<string>(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content.startsWith("-> ")) symlinkSync(content.slice(3), path);
    else writeFileSync(path, content);
  }
}

export function setVariable(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** A `sleep` that no other process has in its command line, and a count of the processes that do. */
export function sleeper() {
  const seconds = `9999.${String(Math.random()).slice(2)}`;
  const isOne = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return { sleep: `sleep ${seconds}`, count: () => readdirSync("/proc").filter(isOne).length };
}

/** A scratch home with a workspace, `~/ws`, and a gate in `sandbox` mode. */
export async function newShell({
  files = {},
  policy = {},
  options = {},
  tool = undefined,
  store = "../state/h.db",
} = {}) {
  const home = scratchFolder();
  const cwd = join(home, "ws");
  setVariable("HOME", home);
  lay(cwd, { "holdpoint.yaml": JSON.stringify({ mode: "sandbox", ...policy }), ...files });
  async function open(given = tool ?? shellTool(options)) {
    const gate = await createGate({ store: join(cwd, store), policy: join(cwd, "holdpoint.yaml"), tools: [given] });
    onTestFinished(() => gate.close());
    return gate;
  }
  const gate = await open();
  const submit = (command, more = {}, how = {}) =>
    gate.run({ cwd }).execute([{ tool: tool?.name ?? "shell", args: { command, ...more } }], { waitMs: 0, ...how });
  return {
    home,
    cwd,
    gate,
    open,
    submit,
    has: (name) => existsSync(join(cwd, name)),
    read: (name) => readFileSync(join(cwd, name), "utf8"),
    git: (...args) => execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" }),
    /** Runs a script that the policy cannot see into, so that only the sandbox stands in its way. */
    async unseen(script) {
      lay(cwd, { "script.sh": script });
      return (await submit("bash script.sh")).results[0].output;
    },
    async approved(command, more = {}) {
      const { id, request } = await submit(command, more);
      await gate.inbox.approve(request.id, { by: "ana" });
      return (await gate.resume(id)).results[0];
    },
  };
}
