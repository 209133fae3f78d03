// What a step adds to its thread's memory: that an untrusted call has started, what a call wrote and returned, and the
// values that a person approved. A call has a label only under a policy that asks about sources.
import type { RunContext } from "../../core/ledger.js";
import type { ChatMessage } from "../../core/request.js";
import { scrubJson } from "../../core/secrets.js";
import {
  labelledCall,
  type Passage,
  passagesOfApproval,
  passagesOfMessages,
  passagesOfResult,
  passagesOfStart,
} from "../../policy/passages.js";
import { secretsOf } from "../secrets.js";
import type { Draft } from "./draft.js";
import { argsOf, type CallState, endingOf } from "./state.js";

/** A sub-agent's "user" is the model that started it, whose words vouch for nothing. */
export function userWords({ lineage }: RunContext, messages: readonly ChatMessage[] = []): Passage[] {
  return lineage.every(({ id, handoff }) => handoff || id === lineage[0]?.id) ? passagesOfMessages(messages) : [];
}

/** A yes in a host's own prompt is heard of only afterwards, if at all, so the call counts from when it is shown there. */
function startsOf(call: CallState | undefined): number {
  const wasPrompted = call && (call.promptedAt !== undefined || call.promptAnswered);
  return call?.attempts.length || Number(wasPrompted === true);
}

/** What the call has added since it was as `before`. */
export function passagesOfCall(call: CallState, before: CallState | undefined): Passage[] {
  const { tool, label, assessment, attempts, votes, phase } = call;
  if (!label) return [];
  const labelled = labelledCall({ tool, args: argsOf(call), footprint: assessment?.footprint }, label);
  const wasApproved = before
    ? ["waiting", "reviewing"].includes(before.phase.status) && phase.status === "ready"
    : attempts.length > 0;
  const passages =
    wasApproved && votes.some(({ actor }) => !actor.automatic)
      ? passagesOfApproval(tool.name, assessment?.sources)
      : [];
  if (startsOf(call) > startsOf(before)) passages.push(...passagesOfStart(labelled));
  const ending = endingOf(call);
  if (ending && ending !== (before && endingOf(before))) {
    const output = ending.output === undefined ? undefined : scrubJson(ending.output, secretsOf(call));
    passages.push(...passagesOfResult(labelled, { ...ending, output }));
  }
  return passages;
}

export function addPassages({ effects }: Draft, passages: Passage[]): void {
  if (passages.length > 0) effects.passages = [...(effects.passages ?? []), ...passages];
}

export function addPassagesOfCalls(draft: Draft, before: readonly CallState[]): void {
  for (const [index, call] of draft.round.calls.entries()) {
    const was = before[index];
    if (call.label && (call.phase !== was?.phase || startsOf(call) !== startsOf(was)))
      addPassages(draft, passagesOfCall(call, was));
  }
}
