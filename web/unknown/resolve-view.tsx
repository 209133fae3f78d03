import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { NO_DRAFT } from "../../src/card/draft.js";
import type { Resolution, UnknownCall } from "../../src/core/inbox.js";
import { isSafeToRepeat } from "../../src/core/tool.js";
import { api } from "../api/routes.js";
import { CallView } from "../call/call-view.js";
import { OriginView } from "../call/origin-view.js";
import { describeEvent } from "../history/describe-event.js";
import { Timeline, useCallEvents } from "../history/timeline.js";
import { draftFor, saveDraft } from "../requests/drafts.js";
import { ReasonBox } from "../requests/reason-box.js";
import { unknownCalls } from "../state/lists.js";
import type { Row } from "../state/live-list.js";
import { go, isWide, route } from "../state/route.js";
import { describeFailure, useAction } from "../state/use-action.js";
import { Button, useArmed } from "../ui/button.js";
import { BarRemark, DetailPane, type Remark } from "../ui/detail-pane.js";
import { Dialog } from "../ui/dialog.js";
import { Icon } from "../ui/icon.js";
import { Text } from "../ui/text.js";
import { toast } from "../ui/toast.js";

const CONFIRMATIONS: Record<Resolution["outcome"], string> = {
  happened: "Recorded that it happened.",
  absent: "Recorded that it did not happen.",
  retry: "It will run again when its agent next picks it up.",
};

const ASKED_AGAIN = "It has not run. It waits in a new request, for the other approvals that it needs.";

/** The first approval was spent on the attempt that may have happened. Asking for another counts as one new vote. */
function describeRetry({ requirements }: UnknownCall): string {
  if (requirements.length > 1)
    return "will run once more with the same arguments, if your approval meets all of its rules. Otherwise it waits for the others in a new request.";
  if (requirements.some(({ quorum }) => quorum > 1))
    return "needs several approvers. This counts as your approval, and it then waits for the others in a new request.";
  return "will run once more with the same arguments, without another approval.";
}

export function ResolveView({ row: { item: latest, gone } }: { row: Row<UnknownCall> }): VNode {
  // The answer names the attempt on screen, so that it is never recorded for a later one.
  const [seen, show] = useState(latest);
  const [confirming, setConfirming] = useState(false);
  const { id, tool, attempt } = seen;
  const events = useCallEvents(seen);
  const draft = draftFor(id);
  const action = useAction();
  const armed = useArmed(String(attempt));
  const superseded = latest.attempt !== attempt;
  const off = gone || superseded || action.busy;

  const resolve = (outcome: Resolution["outcome"]) => (): void =>
    action.run(async () => {
      const { status } = await api.resolve(id, { outcome, attempt, reason: draft.reason.trim() || undefined });
      saveDraft(id, NO_DRAFT);
      toast(`${tool}: ${status === "waiting" ? ASKED_AGAIN : CONFIRMATIONS[outcome]}`);
      if (route.value.id === id) go("unknown", isWide() ? unknownCalls.neighbourOf(id) : undefined, "replace");
      unknownCalls.remove(id);
    });

  const remark = (): Remark | undefined => {
    if (action.busy) return undefined;
    if (gone) {
      const all = events.value ?? [];
      const [unknown, next] = all.slice(all.findLastIndex((event) => event.type === "call.unknown"));
      return {
        tone: "plain",
        text: <Text>{`Resolved elsewhere. ${next ? describeEvent(next, id, unknown).text : ""}`}</Text>,
      };
    }
    if (superseded) {
      const text = (
        <>
          It was run again, and that outcome is unknown too.{" "}
          <Button kind="quiet" onPress={() => show(latest)}>
            Show attempt {latest.attempt}
          </Button>
        </>
      );
      return { tone: "warn", text };
    }
    return action.problem && { tone: "bad", text: <Text>{describeFailure(action.problem)}</Text> };
  };
  const bar = (
    <>
      <BarRemark remark={remark()} />
      <div class="bar-row">
        <ReasonBox
          label="What you found"
          value={draft.reason}
          frozen={gone}
          onInput={(reason) => saveDraft(id, { ...draft, reason })}
        />
        <div class="buttons even">
          <Button kind="quiet" off={off} onPress={() => setConfirming(true)}>
            Run again…
          </Button>
          <Button off={off} arming={!armed} onPress={resolve("absent")}>
            It did not happen
          </Button>
          <Button off={off} arming={!armed} onPress={resolve("happened")}>
            It happened
          </Button>
        </div>
      </div>
    </>
  );
  return (
    <DetailPane title={<Text>{`Did ${tool} happen?`}</Text>} bar={bar}>
      <p class="remark warn">
        <Icon name="warning" />
        <span>
          {attempt > 1 ? `Attempt ${attempt} at this call` : "This call"} started, and may have taken effect. Look in
          the system that it acts on, and say what you find.
        </span>
      </p>
      <OriginView origin={seen} />
      <CallView call={seen} withoutEdit />
      <Timeline call={id} events={events} />
      {confirming && (
        <Dialog
          title="Run it again?"
          confirm={{ label: "Run again", onPress: resolve("retry") }}
          onClose={() => setConfirming(false)}
        >
          <p>
            <Text>{tool}</Text> {describeRetry(seen)}{" "}
            {isSafeToRepeat(seen.effect)
              ? "The tool says that this is safe."
              : "If the earlier attempt did take effect, it will have happened twice."}
          </p>
        </Dialog>
      )}
    </DetailPane>
  );
}
