import { describeEarlier } from "../../card/earlier.js";
import { shortId } from "../../core/ids.js";
import type { JsonObject } from "../../core/json.js";
import type { ApprovalRequest, CallCard } from "../../core/request.js";
import { isOpen } from "../../core/states.js";
import { osUser } from "../../runtime/process.js";
import { formatDuration } from "../../text/duration.js";
import { clip, visible } from "../../text/visible.js";
import { describeBudgetCall, describeCardBudget } from "../../wording/budgets.js";
import { mergeNotes } from "../../wording/footprints.js";
import { describeOutstanding, describeReason, describeRequirement } from "../../wording/holds.js";
import { sourceLine } from "../../wording/sources.js";
import { fitsOnLine, renderText, renderValue } from "./render-value.js";
import type { Style } from "./style.js";

const LABEL_WIDTH = 11;
const VALUE_INDENT = " ".repeat(LABEL_WIDTH);
/** The arguments say everything. The footprint and the reasons only explain them, so those may be cut. */
const MAX_EXPLAINING_LINES = 12;
const SCREENFUL = 20;

/** Lines that are drawn already, the first of them behind a label. */
function labelled(label: string, lines: string[], style: Style): string[] {
  const lead = style.dim(`  ${label}`.padEnd(LABEL_WIDTH));
  return lines.map((line, index) => (index === 0 ? lead + line.slice(LABEL_WIDTH) : line));
}

function field(label: string, texts: (string | undefined)[], style: Style): string[] {
  const given = texts.filter((text) => text !== undefined);
  const shown = given.slice(0, MAX_EXPLAINING_LINES).flatMap((text) => {
    const line = VALUE_INDENT + visible(text);
    return fitsOnLine(line, style) ? [line] : renderText(text, VALUE_INDENT, style);
  });
  const hidden = given.length - MAX_EXPLAINING_LINES;
  return labelled(label, hidden > 0 ? [...shown, `${VALUE_INDENT}and ${hidden} more (see --json)`] : shown, style);
}

function commandLines({ commands }: CallCard, style: Style): string[] {
  const { does, scripts } = mergeNotes(commands);
  return [
    ...field("does", does, style),
    ...scripts.flatMap(({ name, file, text }) => [
      ...field("script", [`${name} in ${file}`], style),
      ...renderText(text, VALUE_INDENT, style),
    ]),
  ];
}

function argumentLines(args: JsonObject, commandArgument: string | undefined, style: Style): string[] {
  const lines = Object.entries(args).flatMap(([name, value]) =>
    name === commandArgument && typeof value === "string"
      ? [`${VALUE_INDENT}${visible(name)}:`, ...renderText(value, `${VALUE_INDENT}  `, style)]
      : renderValue(name, value, VALUE_INDENT, style),
  );
  return lines.length > 0 ? lines : [`${VALUE_INDENT}(none)`];
}

function approvalLines({ requirements, approvedBy, outstanding = [], you }: CallCard, style: Style): string[] {
  const yours = { decide: undefined, deny: "may deny it, but not approve it", nothing: "have no say in it" };
  return [
    ...field("needs", requirements.map(describeRequirement), style),
    ...field("approved", approvedBy.length > 0 ? [`by ${approvedBy.join(", ")}`] : [], style),
    ...field("awaits", outstanding.map(describeOutstanding), style),
    ...field("stuck", [...new Set(outstanding.map(({ unmeetable }) => unmeetable))], style).map(style.yellow),
    ...field("you", [you?.approved ? "have approved it" : you && yours[you.may]], style),
  ];
}

function sourceLines({ sources = [] }: CallCard, style: Style): string[] {
  const lines = (vouched: boolean): string[] =>
    sources.filter((each) => each.vouched === vouched).map((each) => sourceLine(each, osUser()));
  return [...field("check", lines(false), style).map(style.yellow), ...field("vouched", lines(true), style)];
}

export function renderCall(call: CallCard, title: string, style: Style): string[] {
  const { edit, ending, commandArgument } = call;
  const risk = `${call.risk} risk`;
  const traits = `${call.effect}, ${call.risk === "high" || call.risk === "critical" ? style.red(risk) : risk}`;
  const args = argumentLines(call.args, commandArgument, style);
  const ended =
    ending && `${call.status}${ending.by ? ` by ${ending.by}` : ""}${ending.reason ? `: ${ending.reason}` : ""}`;
  return [
    `${style.bold(`${title}${visible(call.tool)}`)}  ${traits}`,
    ...field("about", [call.description && clip(call.description, 300)], style),
    ...(edit ? labelled("was", argumentLines(edit.originalArgs, commandArgument, style), style) : []),
    ...field("edited", [edit && `by ${edit.by}`], style),
    ...labelled("args", args, style),
    ...(call.preview ? labelled("preview", renderText(call.preview, VALUE_INDENT, style), style) : []),
    ...sourceLines(call, style),
    ...commandLines(call, style),
    ...field(
      "effects",
      call.footprint.map((part) => clip(part.text, 200)),
      style,
    ),
    ...field("held by", [...new Set(call.reasons.map(describeReason))], style),
    ...(call.budgets ?? []).flatMap((budget) =>
      field(
        "budget",
        [
          describeCardBudget(budget),
          ...(budget.calls ?? []).map((each) => `  ${describeBudgetCall(each, Date.now())}`),
        ],
        style,
      ),
    ),
    ...field(
      "earlier",
      (call.earlier ?? []).map((each) => describeEarlier(each).text),
      style,
    ),
    ...approvalLines(call, style),
    ...field("outcome", [ended], style),
    ...(args.length > SCREENFUL
      ? [style.yellow(`  The arguments take ${args.length} lines. Scroll up to read them all.`)]
      : []),
  ];
}

/** The whole card. Whatever came from a model or a user is inert, with its hidden characters spelt out. */
export function renderRequest(request: ApprovalRequest, style: Style): string[] {
  const { agents, owner, outcome, expiresAt, calls } = request;
  const asker = agents.length > 0 ? `${agents.join(" > ")}, for ${owner}` : owner;
  const timeLeft = expiresAt && isOpen(request.status) ? formatDuration(Date.parse(expiresAt) - Date.now()) : undefined;
  const said = request.messages?.findLast((message) => message.role === "user")?.content;
  const permissions = Object.keys(request.permissions).length > 0 ? JSON.stringify(request.permissions) : undefined;
  return [
    `${style.bold(`Request ${shortId(request.id)}`)}  ${request.status}${outcome?.by ? ` by ${visible(outcome.by)}` : ""}`,
    ...field("from", [asker], style),
    ...field("thread", [request.thread === request.cwd ? undefined : request.thread], style),
    ...field("folder", [request.cwd], style),
    ...field("may use", [permissions], style),
    ...field("asked", [said && clip(said.replace(/\s+/g, " "), 300)], style),
    ...field("expires", [timeLeft && `in ${timeLeft}`], style),
    ...field("note", [request.note], style),
    ...calls.flatMap((call, index) => ["", ...renderCall(call, calls.length > 1 ? `${index + 1}. ` : "", style)]),
  ];
}
