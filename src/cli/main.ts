#!/usr/bin/env node
// The build also writes this file as main.cjs, the package's command: Node starts CommonJS faster.
// It has no static import, since one that failed would end the hook with the exit code 1, which lets a call through.

function startHook(args: string[]): void {
  // Every host takes the exit code 2, with a reason on standard error, for a denial.
  process.exitCode = 2;
  try {
    const load = process.getBuiltinModule("node:module").createRequire(import.meta.filename);
    (load("./hook/bundle/start-hook.cjs") as typeof import("./hook/start-hook.js")).startHook(args);
  } catch (error) {
    const [cause] = String(error).split("\n");
    console.error(`Holdpoint could not start, so the call did not run. Reinstall it, on Node 20.20 or later. ${cause}`);
  }
}

async function runCommand(args: string[]): Promise<void> {
  const [{ reportFailure }, { runProgram }] = await Promise.all([import("./failure.js"), import("./program.js")]);
  // A reader such as `head` may go before we have finished.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    process.exit(error.code === "EPIPE" ? process.exitCode : reportFailure(error));
  });
  await runProgram(args);
}

const args = process.argv.slice(2);
if (args[0] === "hook" && args[1] !== "--help" && args[1] !== "-h") startHook(args.slice(1));
else void runCommand(args);
