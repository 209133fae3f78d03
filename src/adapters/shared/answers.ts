// What a framework is told about one call.
import { describeError, hasCode } from "../../core/errors.js";
import type { CallView, RoundView } from "../../core/ledger.js";
import type { CallResult } from "../../core/round.js";
import { maskSecrets } from "../../core/secrets.js";
import { isAsking } from "../../gate/round-handle.js";
import { clip } from "../../text/visible.js";
import { resultOf } from "../../wording/results.js";

export interface ToolAnswer {
  /** The tool ran and succeeded. */
  ok: boolean;
  /** Absent for a call that the adapter refused by itself. `pending`: the call has not ended, and the conversation goes on. */
  status?: CallResult["status"] | "pending";
  /** All that happened, for the model. */
  message: string;
  /** The tool's own result, where there is a whole one to give in place of `message`. */
  own?: {
    output: unknown;
    /** It is the stored JSON form of what an earlier caller was given. */
    replayed: boolean;
    /** Says that the call was edited, and must reach the model with the result. */
    note?: string;
  };
  /** As they are stored. */
  args?: CallResult["args"];
  /** The arguments that replaced the model's. */
  edit?: CallResult["args"];
  /** What the tool threw. */
  error?: unknown;
}

const CALL_AGAIN = "If it is still needed, call it again.";

/** A stored result is clipped to this, since it is added to every later prompt. */
const MAX_STORED_ANSWER_CHARACTERS = 4000;

const REFUSALS = {
  unrecorded: `was not run now: Holdpoint has no record of it, so any approval that the conversation shows does not count. ${CALL_AGAIN}`,
  altered:
    "was not run now: it differs from the call that was held for approval, so that approval does not cover it. The original call is unaffected.",
  unknown: "did not run: the tool is unknown. Use one of the tools that you were given.",
  abandoned: "did not finish: it was cancelled while it waited for an approval. Nobody refused it.",
  reopened: `did not run: it came to need a new approval, and the agent could not pause for one. Nobody refused it. ${CALL_AGAIN}`,
};

/** Why the adapter refuses a call by itself, without the ledger. */
export type RefusalCause = keyof typeof REFUSALS | { overLimit: string } | { repeats: string };

function wordsFor(why: RefusalCause): string {
  if (typeof why === "string") return REFUSALS[why];
  if ("repeats" in why) {
    return `was not run, and nor were the others in this turn: the user's request has been acted on already, as follows. Do not act on it again. Tell the user how it stands.\n${why.repeats}`;
  }
  return `did not run, and nor did the others in this turn: together they are over a limit. Nobody refused them. Make them again in several turns, with fewer or smaller calls in each.\nCause: ${why.overLimit}`;
}

export function refusal(tool: string, why: RefusalCause): ToolAnswer {
  return { ok: false, message: `The call to ${tool} ${wordsFor(why)}` };
}

export function pendingAnswer(round: RoundView, { tool, status }: CallView): ToolAnswer {
  const state = !isAsking(round)
    ? "may run, and has not finished yet"
    : status === "waiting" || status === "reviewing"
      ? "has not run yet: it was sent for approval"
      : "has not run yet: it follows another call in its turn, which was sent for approval";
  const advice = "Do not call it again, and do not say that it is done. You will see its result once it has one.";
  return { ok: false, status: "pending", message: `The call to ${tool.name} ${state}. ${advice}` };
}

/** How a call stands in the store, in words, for a model whose transcript lacks its result. */
export function storedAnswer(round: RoundView, call: CallView): ToolAnswer {
  const ending = call.resolution ?? call.ending;
  if (!ending) return pendingAnswer(round, call);
  const { status, message } = resultOf(call, ending, { claimed: false });
  return { ok: status === "succeeded", status, message: clip(message, MAX_STORED_ANSWER_CHARACTERS).toWellFormed() };
}

export function describeRound(round: RoundView): string {
  const describe = (call: CallView): string => {
    const args = clip(JSON.stringify(maskSecrets(call.args, call.tool.secrets)), MAX_STORED_ANSWER_CHARACTERS);
    return `${call.tool.name}(${args.toWellFormed()}): ${storedAnswer(round, call).message}`;
  };
  return round.calls.map(describe).join("\n");
}

/** A turn over a limit is the model's mistake, so its calls get results. Any other error is thrown on. */
export function refuseOverLimit(error: unknown): { refused: RefusalCause } {
  // A round's state comes from the program, so its size is not the model's mistake.
  if (!hasCode(error, "limit_exceeded") || error.details.limit === "stateBytes") throw error;
  return { refused: { overLimit: error.message } };
}

/** The first line of an edited call's message. */
export function editNote({ edited, message }: CallResult): string | undefined {
  return edited ? message.split("\n", 1)[0] : undefined;
}

export function answerOf(result: CallResult, replayed: boolean): ToolAnswer {
  const { status, message, output, truncated, edited, args } = result;
  const ok = status === "succeeded";
  const whole = ok && !truncated && (output !== undefined || !replayed);
  return {
    ok,
    status,
    message,
    own: whole ? { output, replayed, note: editNote(result) } : undefined,
    args,
    edit: edited ? args : undefined,
  };
}

export function asText(output: unknown): string {
  return typeof output === "string" ? output : (JSON.stringify(output) ?? "");
}

export function warnUnrecorded(error: unknown): void {
  process.emitWarning(`A tool's outcome was not recorded: ${describeError(error)}`, "HoldpointWarning");
}
