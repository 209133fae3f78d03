// A coding agent may put an ordinary ask to its user in its own prompt, and runs the call itself on a yes. This only
// records that. The call never becomes `ready` here, so what the agent reports can start nothing and grant nothing.
import { HoldpointError } from "../../core/errors.js";
import type { PromptAnswer } from "../../core/ledger.js";
import { markDelivered } from "./attempt.js";
import type { Draft } from "./draft.js";
import { waitsForPause } from "./pauses.js";
import { closeRequest } from "./requests.js";
import { type CallState, openRequestOf } from "./state.js";
import { requirementsOf } from "./votes.js";

export type PromptCommand = { type: "hostPrompt" } & PromptAnswer;

function closeOpenRequest(draft: Draft, call: CallState, by: string, answer: PromptAnswer["answer"]): void {
  const request = openRequestOf(draft.round);
  if (!request) return;
  const about = { round: draft.round.id, request: request.id };
  if (answer === "asked") {
    closeRequest(draft, request, "cancelled", { reason: "It is asked in the coding agent's own prompt." });
    draft.record({ type: "request.cancelled", ...about, cause: "prompted" });
    return;
  }
  closeRequest(draft, request, "decided", { by });
  const [approved, denied] = answer === "yes" ? [[call.id], []] : [[], [call.id]];
  draft.record({ type: "request.decided", ...about, by, approved, denied });
}

export function hostPrompt(draft: Draft, { host, answer }: PromptCommand): void {
  const { round } = draft;
  const [call, ...others] = round.calls;
  if (!call || others.length > 0 || !round.identity || round.requests.length === 0 || requirementsOf(call).length > 0)
    throw new HoldpointError(
      "forbidden",
      "Only a hook's single call, held by an ordinary ask, goes to a host's prompt.",
    );
  const { status } = call.phase;
  const by = `prompt:${host}`;
  const isOpen = status === "waiting" || status === "ready";
  if (answer === "asked" && status !== "waiting")
    throw new HoldpointError("already_decided", "The request was answered meanwhile. Make the call again.");
  if (answer === "shown" || answer === "asked") {
    // A yes there starts the call without a claim, so this is the last moment at which a pause can hold it.
    if (round.paused || waitsForPause(draft)) return;
    call.promptedAt = draft.now;
    if (answer === "shown") return;
  }

  // A yes is recorded even after an answer from elsewhere, because the call ran whatever that answer was.
  const shouldRecord = isOpen || (answer === "yes" && call.attempts.length === 0);
  if (!shouldRecord || call.promptAnswered) return;
  if (answer !== "asked") {
    call.promptAnswered = answer === "yes" || undefined;
    draft.record({ type: "call.answered", ...draft.eventFields(call), by, answer });
  }
  if (!isOpen) return;
  closeOpenRequest(draft, call, by, answer);
  if (answer === "no") draft.end(call, { cause: status === "waiting" ? "refused" : "withdrawn", by });
  else draft.end(call, { cause: answer === "yes" ? "released" : "prompted", by });
  // The host has told its model, so a retry is a new call.
  markDelivered(round);
}
