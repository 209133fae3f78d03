import type { ReadStream } from "node:tty";
import type { ApproverContext } from "../../core/approver.js";
import type { Answer } from "../../core/inbox.js";
import type { ApprovalRequest, CallCard } from "../../core/request.js";
import { visible } from "../../text/visible.js";
import { type DialogContext, type EditedCall, editCall } from "./edit-dialog.js";
import { Keyboard, NoAnswer } from "./keyboard.js";
import { renderCall, renderRequest } from "./render-card.js";
import type { Screen } from "./screen.js";

/** Keys typed before a card appears were not meant for it. */
const TYPE_AHEAD_MS = 100;
/** After a card is withdrawn, a key that was meant for it may still come, so input is dropped for longer. */
const REACTION_MS = 700;
let withdrawnAt = -Infinity;

const ACTIONS = {
  y: "yes",
  n: "no",
  r: "no, with a reason",
  e: "edit",
  a: "always",
  p: "always in this project",
  x: "abort",
} as const;
type Action = (typeof ACTIONS)[keyof typeof ACTIONS];

async function chooseAction({ keyboard, screen }: DialogContext, card: CallCard, title: string): Promise<Action> {
  const { style } = screen;
  const mayApprove = card.you?.may !== "deny";
  const limited: Partial<Record<Action, boolean>> = {
    yes: mayApprove,
    edit: mayApprove && card.editable.length > 0,
    always: card.remember.exact,
    "always in this project": card.remember.exact,
  };
  const offered = Object.entries(ACTIONS).filter(([, action]) => limited[action] ?? true);
  const legend = offered.map(([key, action]) => `${style.bold(`[${key}]`)} ${action}`).join("  ");
  await screen.write(`${legend}\n${style.bold(`Run ${title}${visible(card.tool)}?`)} `);
  const action = await keyboard.choose(
    Object.fromEntries(
      offered.flatMap(([key, each]) => [
        [key, each],
        [each, each],
      ]),
    ),
  );
  await screen.print(action as Action);
  return action as Action;
}

/** Shows what would be remembered, and lets the approver pick where there is a choice. */
async function chooseGrant(
  { keyboard, screen }: DialogContext,
  { remember }: CallCard,
  scope: "thread" | "project",
): Promise<Answer["remember"]> {
  const exact = scope === "thread" || { scope };
  if (remember.patterns.length === 0) {
    await screen.print(`Always allowing this exact call, in this ${scope}.`);
    return exact;
  }
  const options: [string, Answer["remember"]][] = [
    ["this exact call", exact],
    ...remember.patterns
      .slice(0, 8)
      .map((pattern): [string, Answer["remember"]] => [pattern, { match: "pattern", pattern, scope }]),
  ];
  await screen.print(...options.map(([label], index) => `  ${screen.style.bold(`[${index + 1}]`)} ${visible(label)}`));
  if (remember.anyTool) await screen.print(screen.style.dim("  A pattern also covers other tools that do the same."));
  await screen.write(`Always allow which, in this ${scope}? (Esc goes back) `);
  const numbered = Object.fromEntries(options.map((option, index) => [index + 1, option]));
  const [label, chosen] = await keyboard.choose<(typeof options)[number]>({ ...numbered, escape: ["back", undefined] });
  await screen.print(visible(label));
  return chosen;
}

async function answerCall(dialog: DialogContext, card: CallCard, title: string): Promise<Answer | "abort"> {
  const { keyboard, screen } = dialog;
  const call = card.id;
  let draft: EditedCall = { card };
  for (;;) {
    const action = await chooseAction(dialog, { ...draft.card, you: card.you }, title);
    if (action === "abort") return action;
    if (action === "no") return { call, decision: "deny" };
    if (action === "yes") return { call, decision: "approve", args: draft.args };
    if (action === "always" || action === "always in this project") {
      const remember = await chooseGrant(dialog, draft.card, action === "always" ? "thread" : "project");
      if (remember) return { call, decision: "approve", args: draft.args, remember };
    } else if (action === "edit") {
      const shown = draft.card;
      draft = await editCall(dialog, draft);
      if (draft.card !== shown) await screen.print("", ...renderCall(draft.card, title, screen.style), "");
    } else {
      const reason = await keyboard.line("Reason: ");
      if (reason !== undefined) return { call, decision: "deny", reason };
    }
  }
}

/** Asks about each call in turn. Nothing is submitted until the last has its answer. */
export async function keyDialog(
  input: ReadStream,
  screen: Screen,
  request: ApprovalRequest,
  context: ApproverContext,
): Promise<Answer[] | "abort" | "defer"> {
  const { signal, refusal } = context;
  const keyboard = new Keyboard(input, screen, signal);
  let shown = false;
  try {
    await keyboard.discardFor(withdrawnAt + REACTION_MS > performance.now() ? REACTION_MS : TYPE_AHEAD_MS);
    if (signal.aborted) return "defer";
    shown = true;
    await screen.print("", ...renderRequest(request, screen.style), "");
    if (refusal) await screen.print(screen.style.red(visible(refusal)));
    const answers: Answer[] = [];
    for (const [index, card] of request.calls.entries()) {
      if (card.you?.may === "nothing") continue;
      const title = request.calls.length > 1 ? `${index + 1}. ` : "";
      const answer = await answerCall({ ...context, keyboard, screen }, card, title);
      if (answer === "abort") return answer;
      answers.push(answer);
    }
    return answers;
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    withdrawnAt = performance.now();
    if (shown)
      await screen.print(
        screen.style.dim(signal.aborted ? "(answered elsewhere, or the wait is over)" : "(no answer)"),
      );
    return "defer";
  } finally {
    keyboard.release();
  }
}
