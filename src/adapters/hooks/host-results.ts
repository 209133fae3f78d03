// Recording what a host says of a call afterwards.
import { describeError } from "../../core/errors.js";
import { type HostOutcome, reportOutcome } from "../../gate/hosted.js";
import { clip } from "../../text/visible.js";
import { contentKey, idKey, idOf } from "./call-keys.js";
import type { HostCall } from "./dialect.js";
import type { HookGate } from "./host-calls.js";

/** Nothing replays a host's result, and every file that it reads would otherwise be kept whole. */
const RESULT_CHARACTERS = 4000;

function shortened(outcome: HostOutcome): HostOutcome {
  if (outcome.status === "failed") return { ...outcome, error: clip(describeError(outcome.error), RESULT_CHARACTERS) };
  const text = typeof outcome.output === "string" ? outcome.output : (JSON.stringify(outcome.output) ?? "");
  return text.length > RESULT_CHARACTERS ? { ...outcome, output: clip(text, RESULT_CHARACTERS) } : outcome;
}

/** Records how a call ended. Gives what the model has yet to be told about it. */
export async function recordOutcome(gate: HookGate, call: HostCall, outcome: HostOutcome): Promise<string | undefined> {
  const { dependencies, run, notes, host } = gate;
  const report = (id: string): Promise<boolean> => reportOutcome(dependencies, run, id, shortened(outcome));
  const note = notes.take(idKey(call));
  // That the call ran is the only sign of a yes in the host's prompt.
  if (note?.state === "prompted") await dependencies.ledger.recordPrompt({ round: note.round, host, answer: "yes" });
  await report(note?.callId ?? idOf(call));
  // A request to leave the host's sandbox is a call of its own, without an id.
  const escalation = notes.read(contentKey(call));
  if (escalation?.state === "released" && escalation.hostId === undefined) {
    notes.take(contentKey(call));
    await report(escalation.callId);
  }
  const hint = outcome.status === "failed" ? note?.hint : undefined;
  return [note?.editMessage, hint].filter(Boolean).join("\n") || undefined;
}

/** Withdraws the requests of a conversation whose waiting hooks the host has killed. */
export async function withdrawWaiting({ dependencies, notes }: HookGate): Promise<void> {
  for (const { round } of notes.takeAll("waiting")) await dependencies.ledger.cancelRound(round);
}
