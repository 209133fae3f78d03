// Runs the built CLI in the test's own process, which takes a tenth of the time that a new one does.
// Its modules are those of dist/, so it shares no cache with the gates that tests make from src/.
import { createRequire } from "node:module";
import { Readable, Writable } from "node:stream";
import { onTestFinished } from "vitest";
import { built, cleanEnvironment, ROOT, SHIPPED_CLI, startCli } from "./processes.js";

/** These deal in signals and child processes, or load a user's module, which cannot be unloaded. */
const needsProcess = (args) => ["exec", "mcp", "serve"].includes(args[0]) || args.includes("--module");

function replaceEnvironment(variables) {
  for (const name of Object.keys(process.env)) if (variables[name] === undefined) delete process.env[name];
  for (const [name, value] of Object.entries(variables))
    if (value !== undefined && process.env[name] !== value) process.env[name] = value;
}

/** Makes this process look as a new one would, and gives the function that undoes it. */
function disguise(args, { cwd, env, input }, output) {
  const writer = (name) =>
    new Writable({
      write(bytes, _, done) {
        output[name] += bytes;
        done();
      },
    });
  const startedAt = performance.now();
  const properties = {
    argv: [process.execPath, SHIPPED_CLI, ...args],
    stdin: Readable.from([Buffer.from(input)], { objectMode: false }),
    stdout: writer("stdout"),
    stderr: writer("stderr"),
    uptime: () => (performance.now() - startedAt) / 1000,
  };
  const warn = ({ name, message }) => properties.stderr.write(`${name}: ${message}\n`);
  const descriptors = Object.keys(properties).map((name) => [name, Object.getOwnPropertyDescriptor(process, name)]);
  const before = { cwd: process.cwd(), env: { ...process.env }, exitCode: process.exitCode };
  process.chdir(cwd);
  replaceEnvironment(cleanEnvironment(env));
  for (const [name, value] of Object.entries(properties)) Object.defineProperty(process, name, { value });
  process.exitCode = 0;
  process.on("warning", warn);
  return () => {
    process.off("warning", warn);
    process.exitCode = before.exitCode;
    Object.defineProperties(process, Object.fromEntries(descriptors));
    replaceEnvironment(before.env);
    process.chdir(before.cwd);
  };
}

const BUILD = { digest: Buffer.from("in process"), require: createRequire(`${ROOT}dist/cli/hook/bundle/`) };

/** What run-hook.ts does, less what is about its process: signals, time-outs and a host that has gone. */
async function runHook([host, ...args], input) {
  const { answerFault, respond } = built("cli/hook/respond.js");
  const state = {
    dialect: built("adapters/hooks/hosts.js").DIALECTS[host],
    stage: "before",
    answered: false,
    cancel: new AbortController(),
    send: (answer) => answer && process.stdout.write(`${JSON.stringify(answer)}\n`),
    failAfter() {},
  };
  try {
    await respond(host, args, built("cli/hook/read-payload.js").parsePayload(Buffer.from(input)), BUILD, state);
  } catch (error) {
    const complaint = answerFault(state, error);
    if (complaint) process.stderr.write(`${complaint}\n`);
  }
}

// A process has one folder and one environment, so commands take turns.
let lastTurn = Promise.resolve();

/**
 * Runs `holdpoint ARGS` to its end, and gives its code and output. A second command waits for the first: to race two,
 * or to signal one, start real processes. HOLDPOINT_TEST_PROCESSES=1 makes every command a real process.
 */
export function holdpoint(args, { cwd = ROOT, env = {}, input = "" } = {}) {
  if (needsProcess(args) || process.env.HOLDPOINT_TEST_PROCESSES) return startCli(args, { cwd, env, input }).ended;
  // A command that a failed test leaves waiting must give the process back.
  const testOver = new Promise((resolve) =>
    onTestFinished(() => {
      resolve();
      return turn.catch(() => {});
    }),
  );
  const turn = lastTurn.then(async () => {
    const output = { stdout: "", stderr: "" };
    const undo = disguise(args, { cwd, env, input }, output);
    try {
      const running = args[0] === "hook" ? runHook(args.slice(1), input) : built("cli/program.js").runProgram(args);
      await Promise.race([running, testOver]);
      // Warnings are emitted on the next tick.
      await new Promise((resolve) => process.nextTick(resolve));
      return { code: process.exitCode, signal: null, ...output };
    } finally {
      undo();
    }
  });
  lastTurn = turn.catch(() => {});
  return turn;
}
