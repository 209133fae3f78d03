// What history says of a call, and what another policy would have said.

import type { Footprint } from "../core/footprint.js";
import { DEFAULT_LIMITS } from "../core/limits.js";
import { isWithin } from "../footprint/path-pattern.js";
import { bindingFor, readFootprint } from "../footprint/read-footprint.js";
import { assess, type Judgement, policyFor, type Rules, rulesFor } from "../ledger/judge.js";
import type { CallState, RoundState } from "../ledger/machine/state.js";
import { endingOf, lastRequestFor } from "../ledger/machine/state.js";
import type { Policy } from "../policy/policy.js";
import type { ThreadView } from "../policy/thread-memory.js";
import type { Store } from "../store/store.js";

/** Which part of history is meant. */
export interface Period {
  since?: number;
  /** Only calls that were made in this folder, or beneath it. */
  folder?: string;
}

export interface PastAnswer {
  answer: "approved" | "edited" | "denied" | "aborted";
  automatic: boolean;
}

export function isIn({ since = 0, folder }: Period, { createdAt, run }: RoundState): boolean {
  return createdAt >= since && (folder === undefined || isWithin(folder, run.cwd));
}

/** Undefined for a call that was not asked about, or not answered. */
export function answerTo(round: RoundState, call: CallState): PastAnswer | undefined {
  const { edit, votes } = call;
  const ending = endingOf(call);
  const request = lastRequestFor(round, call);
  if (!request) return undefined;
  if (edit) return { answer: "edited", automatic: edit.automatic };
  if (ending?.cause === "refused") return { answer: "denied", automatic: ending.automatic === true };
  if (ending?.cause === "aborted") return { answer: "aborted", automatic: ending.automatic === true };
  // An edit that was undone leaves only this trace, which does not say whose it was.
  if (request.revision > 1 && !round.calls.some((each) => each.edit)) return { answer: "edited", automatic: false };
  if (request.status !== "decided" || votes.length === 0) return undefined;
  return { answer: "approved", automatic: votes.every(({ actor }) => actor.automatic) };
}

/** The call as the model made it, before any edit. */
export function asSubmitted(call: CallState): CallState {
  const { edit } = call;
  return edit ? { ...call, assessment: edit.originalAssessment, edit: undefined } : call;
}

/** The stored footprint saw the agent's disk, so it is kept unless these rules bind the tool in another way. */
async function footprintUnder(rules: Rules, { run }: RoundState, call: CallState): Promise<Footprint | undefined> {
  const { bindings, watched } = rules;
  const tool = call.tool.name;
  const stored = call.assessment?.footprint;
  if (!bindingFor(tool, bindings)) return undefined;
  if (stored && !Object.hasOwn(bindings, tool)) return stored;
  const { cwd, home } = run;
  const fresh = await readFootprint({
    tool,
    args: call.input.args,
    cwd,
    home,
    bindings,
    watched,
    limits: DEFAULT_LIMITS,
  });
  const outline = (footprint: Footprint | undefined): string => {
    const own = footprint?.parts.filter(({ parent, guessed }) => parent === undefined && !guessed) ?? [];
    return [...new Set(own.map(({ argument, kind }) => `${kind} ${argument}`))].sort().join("\n");
  };
  return stored && outline(stored) === outline(fresh) ? stored : fresh;
}

/** Judges the call as it was submitted, under this policy and its own runs' modes and policies. */
export async function judgeAgain(
  store: Store,
  policy: Policy,
  round: RoundState,
  given: CallState,
  thread?: ThreadView,
): Promise<Judgement> {
  const { run } = round;
  const call = asSubmitted(given);
  const rules = await rulesFor(await policyFor(policy, run), run.lineage);
  const footprint = await footprintUnder(rules, round, call);
  return assess(
    store,
    rules,
    run,
    { tool: call.tool, args: call.input.args, footprint, facts: call.assessment?.facts },
    thread,
  );
}
