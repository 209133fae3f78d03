import type { RichTextBlock, RichTextBlockElement } from "@slack/types";
import { describeEarlier } from "../../card/earlier.js";
import { type JsonObject, ownValue, sameJson } from "../../core/json.js";
import type { ApprovalRequest, CallCard } from "../../core/request.js";
import { clip, inertJson } from "../../text/visible.js";
import { describeCardBudget } from "../../wording/budgets.js";
import { mergeNotes } from "../../wording/footprints.js";
import { describeOutstanding, describeReason } from "../../wording/holds.js";
import { sourceLine } from "../../wording/sources.js";
import { clippedLine, framed, line, richText } from "./blocks.js";

const MAX_SCRIPTS = 4;
const MAX_SOURCES = 6;
const MAX_SCRIPT = 600;

/** All of them. JSON, so that `"50"` differs from `50`; a command, or text of several lines, as it stands. */
export function argumentLines(args: JsonObject, commandArgument?: string): RichTextBlockElement[] {
  const entries = Object.entries(args);
  const texts = entries.flatMap(([name, value]) => {
    const standsAlone = typeof value === "string" && (name === commandArgument || value.includes("\n"));
    // Blank space at either end would not be seen in a frame. Nor could a name pass for one of our own labels.
    return standsAlone && /^\S(.*\S)?\n?$/s.test(value) && /^\w+$/.test(name) ? [{ name, value }] : [];
  });
  const rest = entries.filter(([name]) => !texts.some((text) => text.name === name));
  return [
    ...(rest.length > 0 || texts.length === 0 ? [framed(inertJson(Object.fromEntries(rest), 2))] : []),
    ...texts.flatMap(({ name, value }) => [line("", `"${name}":`), framed(value)]),
  ];
}

/** These only explain the arguments, so they may be cut to leave room for them. */
export function effectLines({ commands, footprint }: CallCard): RichTextBlockElement[] {
  const { does, scripts } = mergeNotes(commands);
  const written = scripts.filter(({ text }) => text.trim() !== "");
  return [
    ...clippedLine("Does", does),
    ...written
      .slice(0, MAX_SCRIPTS)
      .flatMap(({ name, file, text }) => [
        ...clippedLine("Script", [`${name} in ${file}`]),
        framed(clip(text, MAX_SCRIPT)),
      ]),
    ...clippedLine(
      "More scripts",
      written.slice(MAX_SCRIPTS).map(({ name }) => name),
    ),
    ...clippedLine(
      "Effects",
      footprint.map((part) => part.text),
    ),
  ];
}

function sourceLines({ sources = [] }: CallCard): RichTextBlockElement[] {
  const more = sources.length - MAX_SOURCES;
  return [
    ...sources
      .slice(0, MAX_SOURCES)
      .flatMap((each) => clippedLine(each.vouched ? "Vouched" : "Check", [sourceLine(each)], 500)),
    ...clippedLine("", [more > 0 ? `And ${more} more, which the web inbox shows.` : undefined]),
  ];
}

export function titleOf(call: CallCard, index: number, calls: readonly unknown[]): RichTextBlockElement {
  const number = calls.length > 1 ? `${index + 1}. ` : "";
  return line(`${number}${call.tool}`, `${call.effect}, ${call.risk} risk`);
}

function describeEdit({ edit, args }: CallCard): string | undefined {
  if (!edit) return undefined;
  const was = Object.entries(edit.originalArgs).filter(([name, value]) => !sameJson(value, ownValue(args, name)));
  return was.length > 0 ? `${edit.by}, from ${inertJson(Object.fromEntries(was))}` : edit.by;
}

function standingOf(call: CallCard): RichTextBlockElement[] {
  const { status, ending, approvedBy, outstanding = [] } = call;
  if (status === "denied")
    return [...clippedLine("Denied by", [ending?.by]), ...clippedLine("Reason", [ending?.reason], 500)];
  return [
    ...clippedLine("Approved by", [approvedBy.join(", ")]),
    ...clippedLine("Still needs", outstanding.map(describeOutstanding)),
    ...clippedLine(
      "Cannot be met:",
      outstanding.map((each) => each.unmeetable),
    ),
  ];
}

/** The arguments and the preview are whole: they are what a person approves. */
export function callBlock(call: CallCard, index: number, { calls, createdAt }: ApprovalRequest): RichTextBlock {
  // Counted from when it was asked, since a message is not drawn again as time passes.
  const earlier = (call.earlier ?? []).map((each) => describeEarlier(each, Date.parse(createdAt)).text);
  return richText(
    titleOf(call, index, calls),
    ...argumentLines(call.args, call.commandArgument),
    ...clippedLine("Edited by", [describeEdit(call)]),
    ...(call.preview?.trim() ? [line("Preview"), framed(call.preview)] : []),
    ...earlier.flatMap((text) => clippedLine("Earlier", [text])),
    ...sourceLines(call),
    ...effectLines(call),
    ...clippedLine("Held by", call.reasons.map(describeReason), 1000),
    ...clippedLine("Budgets", (call.budgets ?? []).map(describeCardBudget), 1000),
    ...standingOf(call),
  );
}

/** The names of calls that there is no room to show, and how far they have come. */
export function callSummary(calls: readonly CallCard[]): RichTextBlock {
  const [only] = calls;
  const label = calls.length === 1 ? "1 call" : `${calls.length} calls`;
  const tools = calls.map((call) => call.tool);
  const reasons = calls.flatMap((call) => call.reasons.map(describeReason));
  return richText(
    ...clippedLine(label, tools),
    ...clippedLine("Held by", reasons),
    ...(only && calls.length === 1 ? standingOf(only) : []),
  );
}
