import type { Readable } from "node:stream";
import type { ApproverContext } from "../../core/approver.js";
import type { Answer } from "../../core/inbox.js";
import type { ApprovalRequest } from "../../core/request.js";
import { visible } from "../../text/visible.js";
import { linesOf } from "./lines.js";
import { renderRequest } from "./render-card.js";
import type { Screen } from "./screen.js";

/** One line for each call: only `y` or `yes` approves. */
export async function plainDialog(
  input: Readable,
  screen: Screen,
  request: ApprovalRequest,
  { signal, refusal }: ApproverContext,
): Promise<Answer[] | "defer"> {
  if (refusal) {
    // Asking again would use up a line that was meant for another request.
    await screen.print(visible(refusal));
    return "defer";
  }
  await screen.print("", ...renderRequest(request, screen.style), "");
  const answers: Answer[] = [];
  for (const call of request.calls.filter(({ you }) => you?.may !== "nothing")) {
    await screen.write(`Run ${visible(call.tool)}? [y/N] `);
    const line = await linesOf(input).next(signal);
    if (line === undefined) {
      await screen.print("no answer");
      return "defer";
    }
    const decision = /^y(es)?$/i.test(line.trim()) ? "approve" : "deny";
    await screen.print(decision === "approve" ? "yes" : "no");
    answers.push({ call: call.id, decision });
  }
  return answers;
}
