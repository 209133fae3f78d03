import type { VNode } from "preact";
import { address } from "../api/http.js";
import { route } from "../state/route.js";
import { Dialog } from "../ui/dialog.js";
import { Fact } from "../ui/facts.js";
import { Text } from "../ui/text.js";
import { historyQuery } from "./filters.js";

/** The file holds events, and the list holds calls, so only the filters that they share apply. */
export function ExportDialog({ onClose }: { onClose: () => void }): VNode {
  const { query } = route.value;
  const { since, until, owner, ...others } = historyQuery(query);
  const dates = [since && `from ${query.from}`, until && `up to and including ${query.to}`].filter(Boolean);
  const download = (
    <a class="button primary" href={address("audit.csv", { since, until, owner })} download="holdpoint-audit.csv">
      Download CSV
    </a>
  );
  return (
    <Dialog title="Export the audit trail" link={download} onClose={onClose}>
      <div class="form">
        <p>One row for each event that you may see: calls, edits, decisions, comments and outcomes.</p>
        <dl class="facts">
          <Fact label="Dates">{dates.join(", ") || "all"}</Fact>
          <Fact label="Owner">
            <Text>{owner || "any"}</Text>
          </Fact>
        </dl>
        {Object.values(others).some(Boolean) && (
          <p class="remark warn">
            Your other filters and your search do not narrow the file. Filter its columns instead.
          </p>
        )}
      </div>
    </Dialog>
  );
}
