import type { VNode } from "preact";
import { describeChange } from "../../src/wording/access.js";
import { admin } from "../api/admin.js";
import { Empty, Pending } from "../ui/empty.js";
import { Text } from "../ui/text.js";
import { Moment } from "../ui/time.js";
import { useListing } from "./use-listing.js";

const SHOWN = 200;

export function ChangesView(): VNode {
  const { value, problem, reload } = useListing(() => admin.changes(SHOWN));
  if (!value) return <Pending what="list" problem={problem} retry={reload} />;
  if (value.changes.length === 0) return <Empty icon="clock" title="Nothing has been changed" />;
  return (
    <>
      <ol class="entries changes">
        {value.changes.map((change) => {
          const { deed, fields } = describeChange(change);
          return (
            <li>
              <div>
                <strong>
                  <Text>{change.by}</Text>
                </strong>{" "}
                <Text>{deed}</Text>
                <p class="muted">
                  <Text>{fields.join(" · ")}</Text>
                </p>
              </div>
              <Moment at={change.at} />
            </li>
          );
        })}
      </ol>
      {value.changes.length === SHOWN && (
        <p class="muted">
          For earlier ones: <code>holdpoint users changes --last 1000</code>
        </p>
      )}
    </>
  );
}
