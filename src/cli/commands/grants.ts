import { Command } from "commander";
import { terminalActor } from "../../approvers/terminal/terminal-approver.js";
import { shortId } from "../../core/ids.js";
import type { Grant } from "../../core/inbox.js";
import { formatDuration } from "../../text/duration.js";
import { visible } from "../../text/visible.js";
import { byPrefix } from "../by-prefix.js";
import { type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { printData, table } from "../print.js";
import { withInbox } from "../with-inbox.js";

function rowOf({ id, owner, thread, scope, by, expiresAt, tool, label }: Grant): string[] {
  const expires = expiresAt ? `in ${formatDuration(Date.parse(expiresAt) - Date.now())}` : "never";
  return [shortId(id), owner, scope === "owner" ? "(any)" : thread, by, expires, `${tool} ${label}`];
}

function describeRevoked(grants: Grant[]): string[] {
  if (grants.length === 0) return ["That thread has no grants."];
  return grants.map(({ id, tool, label }) => visible(`Revoked ${shortId(id)}: ${tool} ${label}`));
}

const revoke: Command = new Command("revoke")
  .description("revoke one grant, or all that were made in a thread")
  .argument("[id]", "the grant's id, or its start")
  .option("--thread <name>", "revoke all of this thread's")
  .option("--owner <name>", "whose thread it is (default: yours)")
  .configureHelp({ showGlobalOptions: true })
  .addHelpText(
    "after",
    examples("holdpoint grants revoke 7be0", "holdpoint grants revoke --thread ticket-17 --owner ana"),
  )
  .action((id: string | undefined) => {
    const flags = revoke.optsWithGlobals<DataFlags & { thread?: string; owner?: string }>();
    const { thread, owner } = flags;
    if ((id === undefined) === (thread === undefined)) revoke.error("give either a grant's id or --thread");
    return withInbox(flags, async (inbox, me) => {
      const target =
        thread === undefined
          ? byPrefix(await inbox.grants(), id ?? "", "grant", "holdpoint grants").id
          : { owner: owner ?? me, thread };
      const revoked = await inbox.revoke(target, { by: terminalActor() });
      await printData(flags.json, revoked, () => describeRevoked(revoked));
    });
  });

export const command = new Command("grants")
  .description("list what is always allowed, or revoke it")
  .addOption(jsonOption())
  .addOption(storeOption())
  .addCommand(revoke)
  .addHelpText("after", examples("holdpoint grants", "holdpoint grants revoke 7be0"))
  .action((flags: DataFlags) =>
    withInbox(flags, async (inbox) => {
      const grants = await inbox.grants();
      const heads = ["ID", "OWNER", "THREAD", "BY", "EXPIRES", "ALLOWS"];
      await printData(flags.json, grants, () =>
        grants.length > 0 ? table(heads, grants.map(rowOf)) : ["There are no grants."],
      );
    }),
  );
