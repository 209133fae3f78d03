// What the bar under an open request says.
import { type Answering, describeOtherApprovals } from "../../src/card/answering.js";
import { describeChange, describeOutcome, hasChanged } from "../../src/card/outcome.js";
import type { ApprovalRequest } from "../../src/core/request.js";
import { isOpen } from "../../src/core/states.js";
import { type Action, describeFailure } from "../state/use-action.js";
import { Button } from "../ui/button.js";
import type { Remark } from "../ui/detail-pane.js";
import { Text } from "../ui/text.js";
import type { Unseen } from "./use-unseen.js";

const GONE = "This request is no longer in your inbox. It has gone to other approvers, or its thread was deleted.";

interface Situation {
  seen: ApprovalRequest;
  latest: ApprovalRequest;
  deleted: boolean;
  answering: Answering[];
  action: Action;
  obstacle?: string;
  unseen?: Unseen;
  show: (request: ApprovalRequest) => void;
}

export function remarkOn(situation: Situation): Remark | undefined {
  const { seen, latest, deleted, answering, action, obstacle, unseen, show } = situation;
  const offering = (text: string, label: string): Remark["text"] => (
    <>
      <Text>{text}</Text>{" "}
      <Button kind="quiet" onPress={() => show(latest)}>
        {label}
      </Button>
    </>
  );
  if (action.busy) return undefined;
  if (deleted) return { tone: "plain", text: GONE };
  if (!isOpen(latest.status)) {
    const { tone, text } = describeOutcome(latest);
    const tooLate = action.problem && action.problem.code !== "unreachable";
    const outcome = tooLate ? `Your answer came too late. ${text}` : text;
    return { tone: tooLate ? "warn" : tone, text: offering(outcome, "Show the outcome") };
  }
  if (hasChanged(seen, latest)) return { tone: "warn", text: offering(describeChange(latest), "Show it as it is now") };
  if (action.problem && action.problem.code !== "stale_fingerprint") {
    return { tone: "bad", text: <Text>{describeFailure(action.problem)}</Text> };
  }
  if (obstacle) return { tone: "plain", text: <Text>{obstacle}</Text> };
  if (unseen) return unseen.remark;
  const approvals = describeOtherApprovals(answering);
  return approvals && { tone: approvals.tone, text: <Text>{approvals.text}</Text> };
}
