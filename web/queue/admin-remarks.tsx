import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { describeNewcomers } from "../../src/wording/access.js";
import { describeShortfall } from "../../src/wording/holds.js";
import { useListing } from "../admin/use-listing.js";
import { admin } from "../api/admin.js";
import { api } from "../api/routes.js";
import { linkTo } from "../state/route.js";
import { me } from "../state/session.js";
import { Text } from "../ui/text.js";

const RELOAD_EVERY_MS = 30_000;

/** Where a host app signs people in, this server has no accounts. */
async function countNewcomers(): Promise<number> {
  return me().password ? (await admin.users()).newcomers.length : 0;
}

/** What waits on an admin: newcomers, and rules that lack people, whose requests the admin may not see. */
export function AdminRemarks(): VNode {
  const { value, reload } = useListing(() => Promise.all([countNewcomers(), api.shortfalls()]));
  const [newcomers, shortfalls] = value ?? [0, []];
  useEffect(() => {
    const timer = setInterval(reload, RELOAD_EVERY_MS);
    return () => clearInterval(timer);
  }, [reload]);
  return (
    <div class="admin-remarks">
      {newcomers > 0 && (
        <p class="remark warn">
          <a href={linkTo("admin")}>{describeNewcomers(newcomers)}</a>
        </p>
      )}
      {shortfalls.map((shortfall) => (
        <p class="remark warn">
          <Text>{describeShortfall(shortfall)}</Text>
        </p>
      ))}
    </div>
  );
}
