import { expect, test } from "vitest";
import { bundled, start } from "../support/processes.js";
import { scratchFolder } from "../support/scratch.js";
import { scratchStore } from "../support/stores.js";
import { entries } from "./journal.mjs";

const BOTH_RAN = { results: ["succeeded", "succeeded"], effects: [0, 1] };
const unknown = (effects) => ({ asked: false, results: ["unknown", "cancelled"], effects });

/**
 * A round of two held calls is killed at each point. "Written" is inside the transaction, and "committed" is before
 * its caller hears. Beside each is what a new process then finds, and which calls took effect in all.
 */
const POINTS = {
  "submit: written": { asked: true, ...BOTH_RAN },
  "submit: committed": { asked: true, ...BOTH_RAN },
  "decide: written": { asked: true, ...BOTH_RAN },
  "decide: committed": { asked: false, ...BOTH_RAN },
  "claim: written": { asked: false, ...BOTH_RAN },
  "claim: committed": unknown([]),
  "tool: before its effect": unknown([]),
  "tool: after its effect": unknown([0]),
  "settle: written": unknown([0]),
  "settle: committed": { asked: false, ...BOTH_RAN },
  "tool: after its effect, again": { asked: false, results: ["succeeded", "unknown"], effects: [0, 1] },
  "settle: committed, again": { asked: false, ...BOTH_RAN },
};

const WITH_VERIFY = {
  "tool: before its effect": { asked: false, results: ["failed", "succeeded"], effects: [1] },
  "tool: after its effect": { asked: false, ...BOTH_RAN },
  "verify: written": { asked: false, ...BOTH_RAN },
  "verify: committed": { asked: false, ...BOTH_RAN },
};

// The last settlement delivers the results, and after that an identical call is new: it needs its own approval.
const WITHOUT_IDS = { ...POINTS, "settle: committed, again": { asked: true, effects: [0, 1] } };

test.each([
  ["a round with a key", { tool: "pay", key: "step" }, POINTS],
  ["a tool that can verify", { tool: "pay_and_verify", key: "step" }, WITH_VERIFY],
  ["a caller without ids", { tool: "pay" }, WITHOUT_IDS],
])(
  "%s, killed at each fault point, is recovered by a new process with no effect twice",
  async (_, caller, expected) => {
    const place = { store: scratchStore(), folder: scratchFolder() };
    const run = (job) =>
      start(process.execPath, [bundled("test/proof/crash-process.mjs"), JSON.stringify({ ...place, ...job })]).ended;
    const scenarios = Object.keys(expected).map((point) => ({ ...caller, point, thread: point }));
    for (const victim of scenarios)
      expect(await run({ victim }), victim.point).toMatchObject({ signal: "SIGKILL", stderr: "" });

    const { stdout, stderr } = await run({ recover: scenarios });
    expect(stderr).toBe("");
    const effectsAt = (point) =>
      entries(`${place.folder}/effects`).flatMap(({ thread, slot }) => (thread === point ? [slot] : []));
    const found = JSON.parse(stdout).map((outcome, i) => [
      scenarios[i].point,
      { ...outcome, effects: effectsAt(scenarios[i].point) },
    ]);
    expect(Object.fromEntries(found)).toEqual(expected);
  },
);
