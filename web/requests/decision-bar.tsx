import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { SEND, SEND_LABEL, useShortcuts } from "../state/shortcuts.js";
import { Button } from "../ui/button.js";
import { BarRemark, type Remark } from "../ui/detail-pane.js";
import { Dialog } from "../ui/dialog.js";
import { ReasonBox } from "./reason-box.js";

interface BarAction {
  label: ComponentChildren;
  off: boolean;
  run: () => void;
}

interface Props {
  remark?: Remark;
  reason: string;
  onReason: (reason: string) => void;
  armed: boolean;
  /** While there are arguments still to see, the key that approves shows them instead. */
  reveal?: () => void;
  /** Nothing more can be sent. */
  closed: boolean;
  /** Some calls are marked to be approved and some denied, so Enter in the reason box must not deny them all. */
  mixed?: boolean;
  approve: BarAction;
  deny: BarAction;
  abort?: Omit<BarAction, "label">;
}

export function DecisionBar(props: Props): VNode {
  const { remark, reason, onReason, armed, reveal, closed, mixed, approve, deny, abort } = props;
  const [confirming, setConfirming] = useState(false);
  const byKey = (action: BarAction) => (): void => {
    if (armed && !action.off) action.run();
  };
  useShortcuts({ [SEND]: reveal ?? byKey(approve) });
  return (
    <>
      <BarRemark remark={remark} />
      <div class="bar-row">
        <ReasonBox
          label="Reason for denying"
          value={reason}
          frozen={closed}
          onInput={onReason}
          onEnter={mixed ? undefined : byKey(deny)}
        />
        <div class="buttons">
          {abort && (
            <Button kind="quiet" off={abort.off} onPress={() => setConfirming(true)}>
              Abort…
            </Button>
          )}
          <Button kind="danger" off={deny.off} arming={!armed} onPress={deny.run}>
            {deny.label}
          </Button>
          <Button kind="primary" off={approve.off} arming={!armed} keys={SEND_LABEL} onPress={approve.run}>
            {approve.label}
          </Button>
        </div>
      </div>
      {confirming && abort && (
        <Dialog
          title="Abort the whole round?"
          confirm={{ label: "Abort round", onPress: abort.run }}
          onClose={() => setConfirming(false)}
        >
          <p>
            Nothing more in this turn of the agent will run, not even the calls that the policy allows. A denial refuses
            only the calls on this card.
          </p>
        </Dialog>
      )}
    </>
  );
}
