// What the bar under an open request says.
import type { Answer } from "../../src/core/inbox.js";
import type { ApprovalRequest, CallCard } from "../../src/core/request.js";
import { isOpen } from "../../src/core/states.js";
import type { Edit } from "../edit/use-edits.js";
import { type Action, describeFailure } from "../state/use-action.js";
import { Button } from "../ui/button.js";
import type { Remark } from "../ui/detail-pane.js";
import { Text } from "../ui/text.js";
import { describeChange, describeOutcome, hasChanged } from "./standing.js";
import type { Unseen } from "./use-unseen.js";

/** An instruction such as "only half of it" must not be dropped while the whole is approved. */
export const REASON_WITHOUT_DENIAL = "The model is told a reason only with a denial. Clear it to approve.";

export function approveLabel(answers: Answer[]): string {
  const approved = answers.filter((answer) => answer.decision === "approve");
  const denied = answers.length - approved.length;
  if (denied > 0) return approved.length > 0 ? `Approve ${approved.length}, deny ${denied}` : `Deny ${denied}`;
  if (answers.length > 1) return answers.length === 2 ? "Approve both" : `Approve all ${answers.length}`;
  if (approved[0]?.remember) return "Approve always";
  return approved[0]?.args ? "Approve edit" : "Approve";
}

/** Why these answers cannot be sent yet. Empty where it will pass too soon to be worth saying. */
export function obstacleTo(
  answers: Answer[],
  calls: CallCard[],
  edits: Map<string, Edit>,
  reason: string,
): string | undefined {
  const approved = calls.filter(({ id }) =>
    answers.some(({ call, decision }) => call === id && decision === "approve"),
  );
  const states = approved.map(({ id }) => edits.get(id)?.state);
  if (answers.length === 0) return "This request is for somebody else to decide.";
  if (approved.some((call) => call.you?.may === "deny")) return "Somebody other than its owner must approve.";
  if (states.includes("refused")) return "Mend or discard the edit to approve.";
  if (reason.trim() && approved.length === answers.length) return REASON_WITHOUT_DENIAL;
  const isNew = ({ call, decision, args }: Answer): boolean =>
    decision === "deny" || args !== undefined || !calls.find(({ id }) => id === call)?.you?.approved;
  if (states.includes("checking")) return "";
  return answers.some(isNew) ? undefined : "You have approved, and it waits for others. You may still deny or edit it.";
}

interface Situation {
  seen: ApprovalRequest;
  latest: ApprovalRequest;
  deleted: boolean;
  action: Action;
  obstacle?: string;
  unseen?: Unseen;
  show: (request: ApprovalRequest) => void;
}

export function remarkOn({ seen, latest, deleted, action, obstacle, unseen, show }: Situation): Remark | undefined {
  const offering = (text: string, label: string): Remark["text"] => (
    <>
      <Text>{text}</Text>{" "}
      <Button kind="quiet" onPress={() => show(latest)}>
        {label}
      </Button>
    </>
  );
  if (action.busy) return undefined;
  if (deleted) return { tone: "plain", text: "This request has been deleted, or is no longer yours to see." };
  if (!isOpen(latest.status)) {
    const { tone, text } = describeOutcome(latest);
    const tooLate = action.problem && action.problem.code !== "unreachable";
    const said = tooLate ? `Your answer came too late. ${text}` : text;
    return { tone: tooLate ? "warn" : tone, text: offering(said, "Show the outcome") };
  }
  if (hasChanged(seen, latest)) return { tone: "warn", text: offering(describeChange(latest), "Show it as it is now") };
  if (action.problem && action.problem.code !== "stale_fingerprint") {
    return { tone: "bad", text: <Text>{describeFailure(action.problem)}</Text> };
  }
  if (obstacle) return { tone: "plain", text: obstacle };
  if (unseen) return unseen.remark;
  const voters = [...new Set(latest.calls.flatMap((call) => call.approvedBy))];
  if (voters.length === 0) return undefined;
  // Whoever is told that others will follow them reads less carefully.
  const needsOthers = latest.calls.some((call) => call.outstanding?.some(({ more }) => more > 1));
  const rest = needsOthers ? "It still needs others." : "Yours may be the last approval that it needs.";
  return { tone: "good", text: <Text>{`Approved so far by ${voters.join(" and ")}. ${rest}`}</Text> };
}
