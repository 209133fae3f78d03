import type { ApproverContext } from "../../core/approver.js";
import { describeError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import type { CallCard } from "../../core/request.js";
import { parseJsonText } from "../../schema/plain-json.js";
import { inertJson, visible } from "../../text/visible.js";
import { editInEditor } from "./external-editor.js";
import { type Keyboard, NoAnswer } from "./keyboard.js";
import type { Screen } from "./screen.js";

export interface DialogContext extends ApproverContext {
  keyboard: Keyboard;
  screen: Screen;
}

/** A call as the approver has it so far. */
export interface EditedCall {
  card: CallCard;
  /** The edit as typed, which may hold a secret that the card masks. */
  args?: JsonObject;
  /** Text that was refused, kept so that the next try starts from it. */
  refused?: string;
}

/** Lets the approver change the arguments: in place for a one-line command, else as JSON in their editor. */
export async function editCall(
  { keyboard, screen, signal, tryEdit }: DialogContext,
  draft: EditedCall,
): Promise<EditedCall> {
  const { card, args: current = card.args } = draft;
  const name = card.commandArgument;
  const command = name && card.editable.includes(name) ? current[name] : undefined;
  const inline = name && typeof command === "string" && visible(command) === command ? { name, command } : undefined;
  let text: string | undefined;
  try {
    text = inline
      ? await keyboard.line("$ ", draft.refused ?? inline.command)
      : await keyboard.withoutRawMode(() => editInEditor(draft.refused ?? `${inertJson(current, 2)}\n`, signal));
    if (!text?.trim()) return { ...draft, refused: undefined };
    // The ledger applies the real limits.
    const unlimited = { ...DEFAULT_LIMITS, argumentBytes: Infinity, argumentDepth: 1000 };
    const args = inline ? { ...current, [inline.name]: text } : (parseJsonText(text, unlimited) as JsonObject);
    return { card: await tryEdit({ call: card.id, args }), args };
  } catch (error) {
    if (error instanceof NoAnswer || signal.aborted) throw new NoAnswer();
    await screen.print(screen.style.red(visible(describeError(error))), "The call is as it was before this edit.");
    return { ...draft, refused: text ?? draft.refused };
  }
}
