import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished } from "vitest";
import { createGate } from "../../src/index.js";
import { BACKENDS } from "./backends.js";
import { bundled, start } from "./processes.js";
import { scratchFolder } from "./scratch.js";
import { testTools } from "./tools.mjs";

export const backendName = inject("backend") ?? "sqlite";

export const lookup = { id: "c-lookup", tool: "lookup", args: { order: "A1" } };
export const refund = { id: "c-refund", tool: "refund", args: { order: "A1", amount: 500 } };

export const statuses = (round) => round.results.map((result) => result.status);

/** The error that a promise rejects with. */
export function failureOf(promise) {
  return promise.then(
    (value) => expect.unreachable(`It should have been refused, but gave ${JSON.stringify(value)}`),
    (error) => error,
  );
}

export const codeOf = async (promise) => (await failureOf(promise)).code;

/** A decision with one answer for each call of the request, in order. */
export function decision(request, by, ...answers) {
  return {
    by,
    fingerprint: request.fingerprint,
    answers: answers.map((answer, i) => ({ call: request.calls[i].id, ...answer })),
  };
}

/** A fresh ledger, a workspace, and a file that counts real effects. */
export async function newWorld() {
  const folder = scratchFolder();
  const cwd = join(folder, "workspace");
  mkdirSync(cwd);
  const effectsFile = join(folder, "effects.jsonl");
  const backend = await BACKENDS[backendName]();
  const gates = [];
  onTestFinished(async () => {
    await Promise.all(gates.map((gate) => gate.close({ graceMs: 0 })));
    await backend.close();
  });
  const place = { owner: "ana", thread: "ticket-17", cwd };
  const inbox = backend.inbox();

  async function startProcess(job) {
    const agent = start(process.execPath, [
      bundled("test/support/agent-process.mjs"),
      JSON.stringify({ effectsFile, ...job }),
    ]);
    await agent.says("ready\n");
    const answer = async () => {
      const { stdout, stderr, code } = await agent.ended;
      expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
      return JSON.parse(stdout.trim().split("\n").at(-1));
    };
    return { ...agent, answer, go: () => void agent.child.stdin.end("go\n") };
  }

  return {
    folder,
    cwd,
    place,
    inbox,
    backend,

    /** A gate and a run on it. `changes` alters the test tools, by name. */
    async open({ changes, run: runOptions, tools = testTools(effectsFile, changes), ...options } = {}) {
      const gate = await createGate({ ...(await backend.connect({ policy: {}, ...options })), tools });
      gates.push(gate);
      const run = gate.run({ ...place, ...runOptions });
      // `step` never waits, and always names the same round.
      return { gate, run, step: (calls, more) => run.execute(calls, { key: "step", waitMs: 0, ...more }) };
    },

    /** An agent in another process, ready to `go()`. */
    async agent({ gate, run, ...job }) {
      return startProcess({ ...job, gate: await backend.connect({ policy: {}, ...gate }), run: { ...place, ...run } });
    },

    /** Another process, ready to `go()` and call one of the inbox's methods. */
    async decider(method, id, input) {
      return startProcess({ gate: await backend.decider(input.by), inbox: { method, args: [id, input] } });
    },

    /** Waits until exactly this many requests are open. */
    async requests(count = 1) {
      let open;
      const countOpen = async () => {
        open = await inbox.list();
        return open.length;
      };
      await expect.poll(countOpen).toBe(count);
      return open;
    },

    effects: () =>
      existsSync(effectsFile)
        ? readFileSync(effectsFile, "utf8")
            .split("\n")
            .slice(0, -1)
            .map((line) => JSON.parse(line))
        : [],
    ran() {
      return this.effects().map((effect) => effect.tool);
    },
    eventsOf: async (type) => (await inbox.events()).filter((event) => event.type === type),
  };
}
