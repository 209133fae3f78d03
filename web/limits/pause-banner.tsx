import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Pause } from "../../src/core/agent-pause.js";
import { clip, visible } from "../../src/text/visible.js";
import { describePause, describeScope } from "../../src/wording/pauses.js";
import { limits } from "../api/limits.js";
import { route } from "../state/route.js";
import { me } from "../state/session.js";
import { useLoaded } from "../state/use-loaded.js";
import { Button } from "../ui/button.js";
import { Dialog } from "../ui/dialog.js";
import { Text } from "../ui/text.js";
import { Age } from "../ui/time.js";
import { toast } from "../ui/toast.js";

/** Only admins hear the event of a pause of everybody. Others learn of it from a round that meets it. */
const CONCERNS = ["pause.started", "pause.ended", "round.paused", "round.unpaused"];
const SHORT_REASON = 48;

/** Above every page, for as long as a pause lasts. */
export function PauseBanner(): VNode {
  const { value, reload } = useLoaded(limits.pauses, ({ type }) => CONCERNS.includes(type));
  const [ending, setEnding] = useState<Pause>();
  // A long reason would leave a phone no room for the card.
  const reasonLength = route.value.section === "limits" ? Infinity : SHORT_REASON;
  const unpause = (pause: Pause) => async (): Promise<void> => {
    await limits.unpause(pause).finally(reload);
    toast(`Unpaused ${describeScope(pause)}.`);
  };
  return (
    <>
      <div class="pauses" aria-live="polite">
        {value?.pauses.map((pause) => (
          <p key={describeScope(pause)} class="notice warn">
            <span>
              <strong>
                Paused <Age at={pause.since} phrase />.
              </strong>{" "}
              <Text>{describePause({ ...pause, reason: pause.reason && clip(pause.reason, reasonLength) })}</Text>
            </span>
            {(me().admin || pause.owner === me().name) && (
              <Button label={visible(`Unpause ${describeScope(pause)}`)} onPress={() => setEnding(pause)}>
                Unpause
              </Button>
            )}
          </p>
        ))}
      </div>
      {ending && (
        <Dialog
          title={visible(`Unpause ${describeScope(ending)}?`)}
          confirm={{ label: "Unpause", onPress: unpause(ending) }}
          onClose={() => setEnding(undefined)}
        >
          <p>Allowed and approved calls that wait for this pause may then start at once, unless another covers them.</p>
        </Dialog>
      )}
    </>
  );
}
