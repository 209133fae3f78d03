import type { InputBlock, KnownBlock, ModalView, PlainTextOption } from "@slack/types";
import type { JsonObject } from "../../core/json.js";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import type { ApprovalRequest, CallCard } from "../../core/request.js";
import { clip, visible } from "../../text/visible.js";
import { line, noteBlock, plain, richText } from "./blocks.js";
import { argumentLines, callBlock, callSummary, effectLines, titleOf } from "./call-blocks.js";
import { type Field, fieldsOf, INPUT_CHARACTERS } from "./fields.js";
import { requestBlocks } from "./message.js";
import { shownOf, writeShown } from "./shown.js";

/** What a modal's inputs hold, by the id of their block. */
export type Entries = Readonly<Record<string, string>>;

/** The arguments that an edit changes, as the ledger has understood it. */
export interface Change {
  was: JsonObject;
  /** The call as it would be. */
  call: CallCard;
  now: JsonObject;
}

export const REASON = "reason";

function textInput(id: string, label: string, text: string, characters: number, multiline: boolean): InputBlock {
  const element = { action_id: "value", initial_value: text || undefined, max_length: characters, multiline };
  return {
    type: "input",
    block_id: id,
    label: plain(label),
    optional: true,
    element: { type: "plain_text_input", ...element },
  };
}

function reasonInput(label: string, entries: Entries): InputBlock {
  const input = textInput(REASON, label, entries[REASON] ?? "", DEFAULT_LIMITS.reasonCharacters, true);
  return { ...input, hint: plain("The agent is told this, as your words.") };
}

function fieldInput({ id, name, form, initial }: Field, entries: Entries): InputBlock {
  const label = `${clip(visible(name), 100) || '""'}${form === "json" ? " (JSON)" : ""}`;
  return textInput(id, label, entries[id] ?? initial, INPUT_CHARACTERS, initial.length > 60 || initial.includes("\n"));
}

/** Neither is chosen beforehand, so that no call is approved by being overlooked. */
function choiceInput({ id }: CallCard, entries: Entries): InputBlock {
  const options: PlainTextOption[] = [
    { text: plain("Approve"), value: "approve" },
    { text: plain("Deny"), value: "deny" },
  ];
  const chosen = options.find(({ value }) => value === entries[id]);
  return {
    type: "input",
    block_id: id,
    label: plain("Your answer"),
    element: { type: "radio_buttons", action_id: "value", options, initial_option: chosen },
  };
}

function modal(title: string, blocks: KnownBlock[], more: Partial<ModalView> = {}): ModalView {
  return { type: "modal", title: plain(title), blocks, ...more };
}

export function noteModal(text: string): ModalView {
  return modal("Holdpoint", [noteBlock(text)], { close: plain("Close") });
}

export function denyModal(request: ApprovalRequest, entries: Entries = {}): ModalView {
  return modal("Deny", [callSummary(request.calls), reasonInput("Reason", entries)], {
    callback_id: "deny",
    submit: plain("Deny"),
    private_metadata: writeShown({ ...shownOf(request), calls: [] }),
  });
}

function changeBlock({ was, call, now }: Change, calls: CallCard[]): KnownBlock {
  const index = calls.findIndex(({ id }) => id === call.id);
  return richText(
    titleOf(call, index, calls),
    line("Was"),
    ...argumentLines(was, call.commandArgument),
    line("Will be"),
    ...argumentLines(now, call.commandArgument),
    ...effectLines(call),
  );
}

/** With `check`, it spells out the edits above the inputs, and submitting the same again confirms them. */
export function editModal(
  request: ApprovalRequest,
  entries: Entries = {},
  check?: { changes: Change[]; digest: string },
): ModalView {
  const { calls } = request;
  const several = calls.length > 1;
  const changes = check?.changes.map((change) => changeBlock(change, calls)) ?? [];
  const blocks: KnownBlock[] = [
    ...(check ? [noteBlock("Nothing is decided yet. Check what changes, and confirm."), ...changes] : []),
    ...calls.flatMap((call, index): KnownBlock[] => [
      ...(check || index > 0 ? [{ type: "divider" } as const] : []),
      callBlock(call, index, request),
      ...(several ? [choiceInput(call, entries)] : []),
      ...fieldsOf(call).map((field) => fieldInput(field, entries)),
    ]),
    ...(several ? [reasonInput("Reason for a denial", entries)] : []),
    ...requestBlocks({ ...request, calls: [] }),
  ];
  return modal(check ? "Check your edit" : several ? "Answer each call" : "Edit and approve", blocks, {
    callback_id: "edit",
    submit: plain(check ? "Confirm" : several ? "Submit" : "Approve"),
    private_metadata: writeShown({ ...shownOf(request), confirming: check?.digest }),
  });
}
