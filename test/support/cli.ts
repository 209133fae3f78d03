import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import pty from "@lydell/node-pty";
import { expect, onTestFinished } from "vitest";
import { createGate } from "../../src/index.js";
import { holdpoint } from "./in-process.js";
import { CLI, cleanEnvironment, startCli } from "./processes.js";
import { scratchFolder } from "./scratch.js";
import { testTools } from "./tools.mjs";

export const CLI_ACTOR = `cli:${userInfo().username}`;

/** A program under a real pseudo-terminal. */
export function startInTerminal(program, args, { env, ...options }) {
  const terminal = pty.spawn(program, args, {
    name: "xterm",
    cols: 120,
    rows: 40,
    env: cleanEnvironment(env),
    ...options,
  });
  let raw = "";
  let seen = 0;
  let over = false;
  terminal.onData((data) => {
    raw += data;
  });
  const ended = new Promise((resolve) => terminal.onExit(resolve)).finally(() => {
    over = true;
  });
  onTestFinished(() => over || terminal.kill("SIGKILL"));
  const text = () => stripVTControlCharacters(raw);
  /** Waits for text that comes after whatever was last waited for. */
  const shows = async (expected) => {
    await expect.poll(() => text().slice(seen)).toContain(expected);
    seen = text().indexOf(expected, seen) + expected.length;
  };
  const answer = async (prompt, keys) => {
    await shows(prompt);
    terminal.write(keys);
  };
  return { ended, shows, answer, text, raw: () => raw, type: (keys) => terminal.write(keys) };
}

/** The built CLI, in a scratch folder with a store of its own, and a gate on that store. */
export async function newCli() {
  const folder = scratchFolder();
  const cwd = join(folder, "workspace");
  mkdirSync(cwd);
  const env = { HOLDPOINT_HOME: join(folder, "home") };
  const store = join(env.HOLDPOINT_HOME, "holdpoint.db");
  const effectsFile = join(folder, "effects.jsonl");
  const gate = await createGate({ store, policy: {}, tools: testTools(effectsFile) });
  onTestFinished(() => gate.close());
  const here = (options) => ({ cwd, ...options, env: { ...env, ...options?.env } });
  const runWith = (args, options) => holdpoint(args, here(options));
  const run = (...args) => runWith(args);
  const step = (calls, key = "step") =>
    gate.run({ owner: "ana", agent: "support", thread: "t", cwd }).execute(calls, { key, waitMs: 0 });
  return {
    folder,
    cwd,
    env,
    store,
    gate,
    /** As a real process. */
    spawn: (args, options) => startCli(args, here(options)),
    run,
    /** With another `cwd`, more `env`, or an `input`. */
    runWith,
    step,
    json: async (...args) => JSON.parse((await run(...args, "--json")).stdout),
    terminal: (args, more) => startInTerminal(process.execPath, [CLI, ...args], { cwd, env: { ...env, ...more } }),
    has: (name) => existsSync(join(cwd, name)),
    read: (name) => readFileSync(join(cwd, name), "utf8"),
    async requests(count = 1) {
      await expect.poll(() => gate.inbox.list()).toHaveLength(count);
      return gate.inbox.list();
    },
  };
}
