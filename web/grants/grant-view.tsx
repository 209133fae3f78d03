import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../src/card/words.js";
import type { Grant } from "../../src/core/inbox.js";
import { api } from "../api/routes.js";
import { Value } from "../call/value.js";
import type { LiveList, Row } from "../state/live-list.js";
import { go, isWide } from "../state/route.js";
import { useAction } from "../state/use-action.js";
import { Button, useArmed } from "../ui/button.js";
import { BarRemark, DetailPane, type Remark } from "../ui/detail-pane.js";
import { Dialog } from "../ui/dialog.js";
import { Fact } from "../ui/facts.js";
import { Code, Text } from "../ui/text.js";
import { Moment } from "../ui/time.js";
import { toast } from "../ui/toast.js";
import { afterRevoking } from "./after-revoking.js";

export function toolsOfGrant({ tool, match, byFootprint }: Grant): string {
  return match === "pattern" && byFootprint ? `${tool} and tools like it` : tool;
}

function Allowed({ grant: { match, label } }: { grant: Grant }): VNode {
  try {
    if (match === "exact" && label !== "{}") return <Value value={JSON.parse(label)} />;
  } catch {
    // The label of long arguments is cut, and so is no longer JSON.
  }
  return <Code text={label} />;
}

export function GrantView({ row: { item: grant, gone }, grants }: { row: Row<Grant>; grants: LiveList<Grant> }): VNode {
  const { id, owner, thread, expiresAt } = grant;
  const [confirming, setConfirming] = useState(false);
  const action = useAction();
  const armed = useArmed(id);
  const ofThread = (grants.items.value ?? []).filter((each) => each.owner === owner && each.thread === thread);

  const revoke = async (call: () => Promise<{ grants: Grant[] }>): Promise<void> => {
    // Read afresh and first, so that a failure here revokes nothing and the confirmation is about the grants as they are.
    const all = (await api.grants()).items;
    const { grants: revoked } = await call();
    const ids = revoked.map((each) => each.id);
    const next = grants.neighbourOf(id);
    toast(`Revoked ${counted(ids.length, "grant")}. ${afterRevoking(revoked, all)}`);
    go("grants", isWide() && next && !ids.includes(next) ? next : undefined, "replace");
    grants.remove(...ids);
  };
  const remark = (): Remark | undefined => {
    if (gone && !action.busy) return { tone: "plain", text: "This grant has been revoked, or has run out." };
    return action.problem && { tone: "bad", text: <Text>{action.problem.message}</Text> };
  };
  const bar = (
    <>
      <BarRemark remark={remark()} />
      <div class="bar-row">
        <div class="buttons even">
          <Button kind="quiet" off={ofThread.length === 0 || action.busy} onPress={() => setConfirming(true)}>
            Revoke all of this thread…
          </Button>
          <Button
            kind="danger"
            off={gone || action.busy}
            arming={!armed}
            onPress={() => action.run(() => revoke(() => api.revoke(id)))}
          >
            Revoke
          </Button>
        </div>
      </div>
    </>
  );
  return (
    <DetailPane title={<Text>{`Always allow ${toolsOfGrant(grant)}`}</Text>} bar={bar}>
      <article class="call">
        <div class="passage">
          <h3>
            {grant.match === "exact"
              ? "With exactly these arguments"
              : `Every call${grant.byFootprint ? ", of any tool," : ""} that matches`}
          </h3>
          <Allowed grant={grant} />
        </div>
        <dl class="facts grounds">
          <Fact label="Applies in">
            <Text>{grant.scope === "owner" ? `All of ${owner}’s threads` : `${owner}’s thread ${thread}`}</Text>
          </Fact>
          <Fact label="Expires">{expiresAt ? <Moment at={expiresAt} /> : "Never"}</Fact>
          <Fact label="Granted by">
            <Text>{`${grant.by}, in thread ${thread}`}</Text>
          </Fact>
          <Fact label="Granted on">
            <Moment at={grant.createdAt} />
          </Fact>
        </dl>
      </article>
      {confirming && (
        <Dialog
          title={`Revoke ${counted(ofThread.length, "grant")}?`}
          confirm={{ label: "Revoke all", onPress: () => revoke(() => api.revokeThread(owner, thread)) }}
          onClose={() => setConfirming(false)}
        >
          <p>
            Every grant that was made in <Text>{`${owner}’s thread ${thread}`}</Text> will end.{" "}
            <Text>{afterRevoking(ofThread, grants.items.value ?? [])}</Text>
          </p>
        </Dialog>
      )}
    </DetailPane>
  );
}
