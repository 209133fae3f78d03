import type { Cause, Ending } from "../core/ending.js";
import { STATUS_OF } from "../core/ending.js";
import type { JsonObject } from "../core/json.js";
import { formatDuration } from "../text/duration.js";

/** What the model needs to know of a call, beside its ending. */
interface Circumstances {
  tool: string;
  /** Attempts started. */
  attempts: number;
  /** `args` has its secrets masked. */
  edit?: { automatic: boolean; args: JsonObject };
}

const NO_WAY_ROUND = "Do not look for another way to do the same thing.";
const BLOCKED = "did not run: the policy blocks it";

function because({ reason }: Ending, lead = "Reason"): string {
  return reason ? `\n${lead}: ${reason}` : "";
}

function result({ output, truncated }: Ending): string {
  if (output === undefined) return "";
  const text = typeof output === "string" ? output : JSON.stringify(output);
  return `\n${truncated ? "Its result could not be stored whole, so this copy was cut" : "Result"}: ${text}`;
}

function refusal(ending: Ending): string {
  if (ending.automatic) return `did not run: an automatic check denied it. ${NO_WAY_ROUND}${because(ending)}`;
  if (ending.reason) {
    return `did not run: a person denied it and gave a reason. Carry on from their words, and do not ask for this call again. ${NO_WAY_ROUND}${because(ending, "They said")}`;
  }
  return `did not run: a person denied it without saying why. Say what you were going to do and ask what they would prefer. ${NO_WAY_ROUND}`;
}

/** Each completes the sentence "The call to TOOL …". */
const WORDING: Record<Cause, (ending: Ending) => string> = {
  returned: (ending) => `ran and succeeded.${result(ending)}`,
  confirmed: (ending) => `ran. It was interrupted, but a later check confirmed that it took effect.${result(ending)}`,
  threw: (ending) => `ran and failed.${because(ending, "Error")}`,
  absent: () => "was started and interrupted. A later check found that it did not take effect.",
  interrupted: (ending) =>
    `was started, but its outcome is unknown: it may have happened. Do not repeat it. Tell the user that somebody needs to check.${because(ending, "Cause")}`,
  released: () => "may run, and was handed to the program that runs it.",
  prompted: () => "was left to the coding agent's own prompt, and runs if its user says yes there.",
  unreported: () =>
    "was handed over to be run once already, and no result came back: it may have happened. Do not repeat it. Tell the user that somebody needs to check.",
  refused: refusal,
  policy: (ending) => `${BLOCKED} (${ending.rule}). ${NO_WAY_ROUND}${because(ending)}`,
  invalid_arguments: (ending) =>
    `did not run: its arguments are invalid. Correct them and call it again.${because(ending, "Problem")}`,
  unknown_tool: (ending) => `did not run: that tool is unknown.${because(ending, "The tools are")}`,
  duplicate_id: () => "did not run: another call in this turn has the same id. Call it again with an id of its own.",
  precondition: (ending) => `did not run: its precondition does not hold.${because(ending)}`,
  unattended: () =>
    "did not run: it needs approval, and this run is unattended. Nobody refused it; nobody was there to answer. Go on with what you can do without it, and report that it is still to do.",
  unanswered: () =>
    "did not run: its request for approval expired. Nobody refused it; nobody answered in time. Tell the user that it still needs approval.",
  uncollected: () =>
    "did not run: it was approved, but the approval expired before it was used. Nobody refused it. Calling it again will ask afresh.",
  aborted: (ending) =>
    ending.automatic
      ? `did not run: an automatic check aborted this whole step. Stop, and wait for instructions.${because(ending)}`
      : `did not run: a person aborted this whole step. Stop, and wait for their instructions.${because(ending, "They said")}`,
  withdrawn: (ending) => `did not run: it was cancelled before it started. Nobody refused it.${because(ending)}`,
  waiter_gone: () => "did not run: it was cancelled because the program waiting for it went away. Nobody refused it.",
  thread_deleted: () => "did not run: it was cancelled because its conversation was deleted.",
  sibling_expired: () =>
    "did not run: it was cancelled because the approval for another call in this turn expired. Nobody refused it.",
  sibling_unknown: () =>
    "did not run: it was cancelled because the outcome of an earlier call in this turn is unknown. Nobody refused it.",
};

/** What the model is told: different for each ending, and always saying whether the tool ran. */
export function messageFor(ending: Ending, { tool, attempts, edit }: Circumstances): string {
  const started = ["succeeded", "failed", "unknown", "released"].includes(STATUS_OF[ending.cause]);
  const lines: string[] = [];
  if (edit) {
    const editor = edit.automatic ? "An automatic check" : "A person";
    const lead = started ? "These arguments ran in place of yours" : "Its arguments became";
    lines.push(`${editor} changed this call. ${lead}: ${JSON.stringify(edit.args)}`);
  }
  if (started ? ending.cause === "threw" && attempts > 1 : attempts > 0) {
    lines.push(
      "An earlier attempt at this call was interrupted and may have happened. What follows is about its retry.",
    );
  }
  lines.push(`The call to ${tool} ${WORDING[ending.cause](ending)}`);
  if (ending.budgetNote) lines.push(ending.budgetNote);
  return lines.join("\n");
}

/** Whether `messageFor` made this of a policy's denial. A hook, of whichever release, can answer with nothing but text. */
export function isPolicyDenial(message: string): boolean {
  return message.includes(BLOCKED);
}

/** A caller without ids has been given the result of an earlier call, which may no longer be true. */
export function replayNote(ageMs: number): string {
  return `Nothing was run now. This is the result of an identical earlier call, which ended ${formatDuration(ageMs)} ago with nobody there to receive it.`;
}
