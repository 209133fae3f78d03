import { execFileSync, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, inject, onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A built module, loaded by Node itself: the test runner would take seconds to transform all that it imports. */
export const built = (path) => createRequire(import.meta.url)(join(ROOT, "dist", path));

/**
 * A file that Node runs in place of the script at this path in the project, in a fifth of the time: the same code, bundled,
 * with cached bytecode. HOLDPOINT_TEST_UNBUNDLED=1 gives the script itself, whose stack traces are easier to read.
 */
export function bundled(path) {
  const script = join(ROOT, path);
  if (process.env.HOLDPOINT_TEST_UNBUNDLED) return script;
  const launcher = join(inject("bundles"), path.replace(/\.mjs$/, ".cjs"));
  const build = [`${ROOT}test/support/bundle/build.mjs`, script, launcher];
  if (!existsSync(launcher)) execFileSync(process.execPath, build, { timeout: 240_000 });
  return launcher;
}

export const SHIPPED_CLI = `${ROOT}dist/cli/main.cjs`;
export const CLI = bundled("dist/cli/main.cjs");

/** The environment, less what would make a test depend on the settings of whoever runs it. */
export function cleanEnvironment(more = {}) {
  const personal = /^(HOLDPOINT_(?!TEST_)|FORCE_COLOR$|NO_COLOR$|VISUAL$|EDITOR$)/;
  return { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !personal.test(name))), ...more };
}

/** Starts a real process, which is killed if it outlives the test. With `input`, its stdin gets that and ends. */
export function start(program, args, { input, env, ...options } = {}) {
  // Its own session, so that it never reaches the terminal in which the tests run.
  const child = spawn(program, args, { detached: true, env: cleanEnvironment(env), ...options });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  child.stdin.on("error", () => {});
  if (input !== undefined) child.stdin.end(input);
  const ended = new Promise((resolve) => child.on("close", (code, signal) => resolve({ code, signal, ...output })));
  const kill = () => {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {}
    return ended;
  };
  onTestFinished(kill);
  return {
    child,
    ended,
    kill,
    output,
    says: (text) => expect.poll(() => output.stdout + output.stderr).toContain(text),
  };
}

/** `holdpoint ARGS` as a real process. */
export function startCli(args, options) {
  // The build has bundled the hook already, and a bundle cannot import a user's module.
  const script = args[0] === "hook" || args.includes("--module") ? SHIPPED_CLI : CLI;
  return start(process.execPath, [script, ...args], options);
}
