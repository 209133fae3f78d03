import { Command } from "commander";
import { linesOf } from "../../approvers/terminal/lines.js";
import { terminalApprover, terminalReleased } from "../../approvers/terminal/terminal-approver.js";
import type { Inbox } from "../../core/inbox.js";
import type { ApprovalRequest } from "../../core/request.js";
import { attend } from "../../ledger/approvers/attend.js";
import { CardQueue } from "../card-queue.js";
import { printNotice } from "../failure.js";
import { examples, type StoreFlags, storeOption } from "../flags.js";
import { withInbox } from "../with-inbox.js";

/** Resolves when the card is no longer open as it was, or the signal aborts. */
async function cardChanged(inbox: Inbox, card: ApprovalRequest, cursor: string, signal: AbortSignal): Promise<void> {
  for (let after = cursor; !signal.aborted; ) {
    const events = await inbox.events({ round: card.round, after, waitMs: Infinity, signal });
    after = events.at(-1)?.cursor ?? after;
    const now = await inbox.get(card.id).catch(() => undefined);
    if (now?.status !== "waiting" || now.fingerprint !== card.fingerprint) return;
  }
}

/** Runs two waits until the first ends, and gives its result. */
async function first<Result>(...waits: ((signal: AbortSignal) => Promise<Result>)[]): Promise<Result> {
  const over = new AbortController();
  const running = waits.map((wait) => wait(over.signal));
  try {
    return await Promise.race(running);
  } finally {
    over.abort();
    await Promise.allSettled(running);
  }
}

/** False if the input ended first. */
async function somethingHappens(inbox: Inbox, after: string): Promise<boolean> {
  const event = async (signal: AbortSignal): Promise<boolean> =>
    Boolean(await inbox.events({ after, limit: 1, waitMs: Infinity, signal }));
  if (process.stdin.isTTY) return process.stdin.readable && first(event);
  return first(event, async (signal) => (await linesOf(process.stdin).hasMore(signal)) && event(signal));
}

const BELL = "\x07";

async function answerAsTheyArrive(inbox: Inbox): Promise<void> {
  const approver = terminalApprover({ output: process.stdout });
  const cards = new CardQueue(inbox);
  let idle: boolean | undefined;
  for (;;) {
    const next = await cards.next();
    if (next) {
      // Not for a card that follows the last at once: whoever answered that one is still there.
      if (process.stdout.isTTY && idle !== false) process.stdout.write(BELL);
      await first(
        (signal) => attend(inbox, [approver], next.id, signal),
        (signal) => cardChanged(inbox, next, cards.cursor, signal),
      );
      await terminalReleased(process.stdin);
    } else {
      if (!idle && process.stdin.isTTY) printNotice("waiting for requests. Ctrl-C quits.");
      if (!(await somethingHappens(inbox, cards.cursor))) return;
    }
    idle = !next;
  }
}

export const command = new Command("inbox")
  .description("answer requests as they arrive")
  .addOption(storeOption())
  .addHelpText(
    "after",
    "\nCtrl-D passes over a request, which stays open. Without a terminal, each line of input answers one\ncall: y or yes approves it, and any other line denies it.",
  )
  .addHelpText("after", examples("holdpoint inbox"))
  .action((flags: StoreFlags) => withInbox(flags, answerAsTheyArrive));
