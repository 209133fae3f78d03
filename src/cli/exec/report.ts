import type { Ending } from "../../core/ending.js";
import { shortId } from "../../core/ids.js";
import type { Round } from "../../core/round.js";
import { howToAnswer } from "../../wording/how-to-answer.js";
import { replayNote } from "../../wording/model-messages.js";
import { describePause } from "../../wording/pauses.js";
import { EXIT, printNotice } from "../failure.js";
import { describeExit, exitCodeOf, exitOf } from "./child.js";

export interface ExecRound {
  round: Round;
  /** How the command's call ended, as it is stored. */
  stored?: Ending;
  resultAgeMs?: number;
}

/** Says why the command did not run here, and gives the exit code for that. */
export function reportNotRunHere({ round, stored, resultAgeMs }: ExecRound): number {
  const { request, paused } = round;
  const [result] = round.results;
  if (paused) {
    printNotice(`not run yet. Run this again once the pause is over. ${describePause(paused)}`);
    return EXIT.waiting;
  }
  if (!result) {
    const open = request?.status === "waiting";
    printNotice(
      open
        ? `still waiting. Answer with ${howToAnswer(request.id)}; then run this again.`
        : "it is still running elsewhere.",
    );
    return EXIT.waiting;
  }
  if (resultAgeMs !== undefined) printNotice(replayNote(resultAgeMs));
  const { status, message } = result.resolution ?? result;
  if (status === "succeeded" || status === "failed") {
    const exit = stored && exitOf(stored);
    printNotice(exit === undefined ? message : `this ran earlier, and was not run again. ${describeExit(exit)}`);
    return exit === undefined ? EXIT.notRun : exitCodeOf(exit);
  }
  if (status === "unknown") {
    printNotice(
      `this was started earlier, and may or may not have happened. Check, then: holdpoint resolve ${shortId(result.id)}`,
    );
    return EXIT.unknown;
  }
  // The full message is worded for a model, which is who reads a pipe.
  const ending = process.stderr.isTTY ? request?.calls[0]?.ending : undefined;
  printNotice(
    ending
      ? `not run: ${status}${ending.by ? ` by ${ending.by}` : ""}${ending.reason ? `: ${ending.reason}` : ""}`
      : message,
  );
  return EXIT.notRun;
}
