import { Command } from "commander";
import { renderRequest } from "../../approvers/terminal/render-card.js";
import { styleFor } from "../../approvers/terminal/style.js";
import { terminalActor } from "../../approvers/terminal/terminal-approver.js";
import type { ApprovalRequest } from "../../core/request.js";
import { isOpen } from "../../core/states.js";
import { visible } from "../../text/visible.js";
import { requestByPrefix } from "../by-prefix.js";
import { type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { printData } from "../print.js";
import { withInbox } from "../with-inbox.js";

/** What `approve` may need to be given. */
function footer({ calls, fingerprint }: ApprovalRequest): string[] {
  const patterns = calls.flatMap(({ remember }) =>
    remember.patterns.map((each) => `Pattern on offer${remember.anyTool ? ", for any tool" : ""}: ${visible(each)}`),
  );
  return ["", ...patterns, `Fingerprint: ${fingerprint}`];
}

export const command = new Command("show")
  .description("show a request with all its arguments")
  .argument("<id>", "the request's id, or its start")
  .addOption(jsonOption())
  .addOption(storeOption())
  .addHelpText("after", examples("holdpoint show 3f2a", "holdpoint show 3f2a --json"))
  .action((id: string, flags: DataFlags) =>
    withInbox(flags, async (inbox) => {
      const listed = await requestByPrefix(inbox, id);
      // Its JSON is the same as in a listing. A person is also told what they may do.
      const request = flags.json ? listed : await inbox.get(listed.id, { by: terminalActor() });
      const style = styleFor(process.stdout);
      await printData(flags.json, request, () => [
        ...renderRequest(request, style),
        ...(isOpen(request.status) ? footer(request).map(style.dim) : []),
      ]);
    }),
  );
