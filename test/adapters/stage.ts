// Two processes for one framework, and a conversation that passes between them through what it has saved.
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { afterAll, expect, inject } from "vitest";
import { newId } from "../../src/core/ids.js";
import { cleanEnvironment, ROOT } from "../support/processes.js";
import { newWorld } from "../support/world.js";

/** Started on first use, and again after it is killed. Frameworks are slow to load, so the tests share it. */
function worker({ driver, variant = "" }) {
  let current;
  const answers = new Map();
  async function started() {
    const env = cleanEnvironment({ LANGSMITH_TRACING: "false", LANGCHAIN_TRACING_V2: "false" });
    const child = fork(`${ROOT}test/adapters/drivers/worker.mjs`, [driver, variant], {
      env,
      execArgv: ["--disable-warning=HoldpointWarning", "--single-threaded", "--no-opt"],
    });
    child.on("message", ({ id, answer }) => answers.get(id)?.(answer));
    const died = once(child, "exit").then(() => ({ error: "The process ended." }));
    expect((await Promise.race([once(child, "message"), died]))[0]).toEqual({ ready: true });
    return { child, died };
  }
  const kill = async () => {
    const running = await current;
    current = undefined;
    running?.child.kill("SIGKILL");
    await running?.died;
  };
  afterAll(kill);
  return {
    kill,
    async perform(job, signal) {
      current ??= started();
      const { child, died } = await current;
      const id = newId();
      child.send({ id, job });
      signal?.addEventListener("abort", () => child.send({ id, abort: true }));
      return Promise.race([new Promise((resolve) => answers.set(id, resolve)), died]);
    },
  };
}

export const call = (id, tool, args) => ({ id, tool, args });

/** What a provider demands: ids that are unique and not empty, and each turn's results straight after it, in order. */
function expectAcceptable(conversation) {
  const ids = conversation.filter((item) => "call" in item).map((item) => item.call);
  expect(new Set(ids.filter(Boolean)).size).toBe(ids.length);
  const open = [];
  for (const item of conversation) {
    if ("call" in item) open.push(item.call);
    else if ("result" in item) expect(item.result).toBe(open.shift());
    else expect(open).toEqual([]);
  }
  expect(open).toEqual([]);
}

export const resultsIn = (conversation) => conversation.filter((item) => "result" in item).map(({ text }) => text);

/** Gives a function that begins a conversation, whose model follows `script`, in a world of its own. */
export function stageFor(framework) {
  const workers = [worker(framework), worker(framework)];
  return async (script, defaults = {}) => {
    const world = await newWorld();
    const common = {
      scripts: Array.isArray(script) ? { main: script } : script,
      conversation: newId(),
      effectsFile: join(world.folder, "effects.jsonl"),
      postgres: inject("postgres"),
    };
    /** Never throws: what went wrong is in `error`. */
    async function attempt({ on = 0, signal, ...changes } = {}) {
      const { gate, run, hold, ...job } = { ...defaults, ...changes };
      const connection = await world.backend.connect({ policy: {}, ...gate });
      const whole = {
        ...common,
        ...job,
        gate: connection,
        run: { ...world.place, ...run },
        hold: { waitMs: 0, ...hold },
      };
      return workers[on].perform(whole, signal);
    }
    async function step(changes) {
      const outcome = await attempt(changes);
      expect(outcome.error).toBeUndefined();
      for (const conversation of outcome.seen) expectAcceptable(conversation);
      if (outcome.transcript && !outcome.paused) expectAcceptable(outcome.transcript);
      return outcome;
    }
    return {
      ...world,
      attempt,
      start: step,
      /** In the other process, unless told otherwise. */
      resume: ({ saved }, changes) => step({ on: 1, saved, ...changes }),
      kill: (on) => workers[on].kill(),
      approve: async (more) => world.inbox.approve((await world.requests())[0].id, { by: "ana", ...more }),
      deny: async (more) => world.inbox.deny((await world.requests())[0].id, { by: "ana", ...more }),
    };
  };
}
