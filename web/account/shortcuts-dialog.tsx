import type { VNode } from "preact";
import { SEND_LABEL } from "../state/shortcuts.js";
import { Dialog } from "../ui/dialog.js";

const SHORTCUTS: [what: string, ...keys: string[]][] = [
  ["Next and previous", "J", "K"],
  ["Approve", SEND_LABEL],
  ["Deny, with or without a reason", "D", "↵"],
  ["Edit", "E"],
  ["Select, to answer several together", "X"],
  ["Select all from the last selected", "Shift X"],
  ["Search the inbox", "F"],
  ["Leave a text box, or close the card", "Esc"],
  ["Inbox, unknown, history, grants, insights, limits", "1", "2", "3", "4", "5", "6"],
  ["Search the history", "/"],
  ["This list", "?"],
];

export function ShortcutsDialog({ onClose }: { onClose: () => void }): VNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl class="shortcuts">
        {SHORTCUTS.map(([what, ...keys]) => (
          <div key={what}>
            <dt>{what}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
