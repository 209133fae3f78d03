import { useSignalEffect } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { Grant } from "../../src/core/inbox.js";
import { api } from "../api/routes.js";
import { now } from "../state/clock.js";
import { LiveList, type Row } from "../state/live-list.js";
import { go, route } from "../state/route.js";
import { Empty } from "../ui/empty.js";
import { Tag } from "../ui/facts.js";
import { ListPane } from "../ui/list-pane.js";
import { Panes } from "../ui/panes.js";
import { RowLines } from "../ui/row-lines.js";
import { Age, TimeLeft } from "../ui/time.js";
import { GrantView, toolsOfGrant } from "./grant-view.js";

function grantRow({ item: grant, gone }: Row<Grant>): VNode {
  const tags = (
    <>
      {grant.expiresAt && <TimeLeft until={grant.expiresAt} />}
      <Tag>{grant.match === "exact" ? "Exact" : "Pattern"}</Tag>
    </>
  );
  return (
    <RowLines
      title={toolsOfGrant(grant)}
      corner={<Age at={grant.createdAt} />}
      summary={grant.label}
      from={grant.scope === "owner" ? `All of ${grant.owner}’s threads` : `${grant.thread}, for ${grant.owner}`}
      tags={gone ? <Tag>Ended</Tag> : tags}
    />
  );
}

const NO_GRANTS = (
  <Empty icon="shield" title="Nothing is always allowed">
    <p>When you tick “Always allow” on a request, the grant is listed here, and you can revoke it.</p>
  </Empty>
);

export function GrantsPage(): VNode {
  const grants = useMemo(
    () => new LiveList<Grant>({ load: api.grants, concerns: ({ type }) => /^(grant|thread)\./.test(type) }),
    [],
  );
  useEffect(() => grants.follow(), [grants]);
  // No event tells of a grant that runs out.
  useSignalEffect(() => {
    const time = now.value;
    const runOut = grants.items.peek()?.filter(({ expiresAt }) => expiresAt && Date.parse(expiresAt) <= time) ?? [];
    if (runOut.some(({ id }) => id === route.peek().id)) go("grants", undefined, "replace");
    if (runOut.length > 0) grants.remove(...runOut.map(({ id }) => id));
  });
  const row = grants.find(route.value.id);
  return (
    <Panes
      list={<ListPane section="grants" title="Grants" list={grants} empty={NO_GRANTS} row={grantRow} />}
      detail={row && <GrantView key={row.item.id} row={row} grants={grants} />}
      noun="grant"
      hasRows={grants.rows.value.length > 0}
    />
  );
}
