// A request as a message in a channel.
import type { Button, KnownBlock } from "@slack/types";
import type { AuditEvent } from "../../core/events.js";
import { shortId } from "../../core/ids.js";
import type { ApprovalRequest } from "../../core/request.js";
import { isOpen } from "../../core/states.js";
import { clip, inertJson } from "../../text/visible.js";
import { clippedLine, fitsIn, line, noteBlock, plain, richText } from "./blocks.js";
import { callBlock, callSummary } from "./call-blocks.js";
import { type Shown, shownOf, writeShown } from "./shown.js";

export interface Message {
  /** For notifications. Slack parses it, so it holds only letters, digits and our own words. */
  text: string;
  blocks: KnownBlock[];
}

const HEADINGS = {
  reviewing: "Approval needed",
  waiting: "Approval needed",
  aborted: "Aborted",
  expired: "Expired",
  cancelled: "Cancelled",
};

function headingOf({ status, calls }: ApprovalRequest): string {
  if (status !== "decided") return HEADINGS[status];
  const denied = calls.filter((call) => call.status === "denied").length;
  return denied === 0 ? "Approved" : denied === calls.length ? "Denied" : "Partly approved";
}

function header(text: string): KnownBlock {
  return { type: "header", text: plain(text) };
}

function summaryOf(request: ApprovalRequest): string {
  const tools = new Set(request.calls.map((call) => call.tool.replace(/[^A-Za-z0-9_-]+/g, " ")));
  return clip(`${headingOf(request)}: ${[...tools].join(", ")}`, 150);
}

function originLines({ agents, owner, thread, cwd, note, status, outcome }: ApprovalRequest) {
  return [
    ...(status === "aborted"
      ? [...clippedLine("By", [outcome?.by]), ...clippedLine("Reason", [outcome?.reason], 500)]
      : []),
    ...clippedLine("From", [agents.length > 0 ? `${agents.join(" > ")}, for ${owner}` : owner]),
    ...clippedLine("Thread", [thread === cwd ? undefined : thread]),
    ...clippedLine("Note", [note]),
  ];
}

/** All that the fingerprint binds a decision to. */
export function requestBlocks(request: ApprovalRequest): KnownBlock[] {
  const { cwd, permissions, calls } = request;
  const mayUse = Object.keys(permissions).length > 0 ? [line("May use", inertJson(permissions))] : [];
  return [
    ...calls.map((call, index) => callBlock(call, index, request)),
    richText(...originLines(request), line("Folder", cwd), ...mayUse),
  ];
}

function button(action: string, label: string, more: Partial<Button>): Button {
  return { type: "button", action_id: action, text: plain(label), ...more };
}

function buttonsOf({ calls }: ApprovalRequest, shown: Shown): Button[] {
  const value = writeShown(shown);
  const deny = button("deny", calls.length > 1 ? "Deny all…" : "Deny…", { value, style: "danger" });
  if (shown.calls.length === 0) return [deny];
  const approve = button("approve", calls.length > 1 ? "Approve all" : "Approve", { value, style: "primary" });
  if (calls.length > 1) return [approve, deny, button("edit", "Answer each…", { value })];
  return calls[0]?.editable.length ? [approve, deny, button("edit", "Edit…", { value })] : [approve, deny];
}

function footer(request: ApprovalRequest, buttons: Button[], link: string | undefined): KnownBlock[] {
  const { id, status, expiresAt } = request;
  const elements = [...(isOpen(status) ? buttons : []), ...(link ? [button("card", "Open card", { url: link })] : [])];
  // Slack writes the time in each reader's own zone.
  const seconds = expiresAt && isOpen(status) && Math.floor(Date.parse(expiresAt) / 1000);
  const expiry = seconds ? ` · expires <!date^${seconds}^{date_short_pretty} at {time}|${expiresAt}>` : "";
  return [
    ...(elements.length > 0 ? [{ type: "actions", elements } as const] : []),
    { type: "context", elements: [{ type: "mrkdwn", verbatim: true, text: `Request ${shortId(id)}${expiry}` }] },
  ];
}

/** Undefined where the calls do not fit. Such a request cannot be approved from Slack. */
export function wholeMessage(request: ApprovalRequest, link: string | undefined): Message | undefined {
  // Megabytes of arguments are turned away before they are drawn.
  if (!request.calls.every(({ args, preview }) => fitsIn("message", [args, preview]))) return undefined;
  const buttons = buttonsOf(request, shownOf(request));
  const blocks = [header(headingOf(request)), ...requestBlocks(request), ...footer(request, buttons, link)];
  return fitsIn("message", blocks) ? { text: summaryOf(request), blocks } : undefined;
}

export function briefMessage(request: ApprovalRequest, link: string | undefined): Message {
  const where = isOpen(request.status) ? ", so it can be approved only on its card" : "";
  const blocks = [
    header(headingOf(request)),
    callSummary(request.calls),
    richText(...originLines(request)),
    noteBlock(`This is too long to show here${where}.`),
    ...footer(request, buttonsOf(request, { ...shownOf(request), calls: [] }), link),
  ];
  return { text: summaryOf(request), blocks };
}

/** Takes the place of calls that this channel may no longer show. */
export function withdrawnMessage(request: ApprovalRequest | undefined, event: AuditEvent): Message {
  const ended = event.type === "request.cancelled" ? "Cancelled" : "Closed";
  const [text, detail] = request
    ? ["Nothing to answer here", "These calls were denied, or an edit has sent them to other approvers."]
    : [ended, "The request has been erased."];
  return { text, blocks: [header(text), noteBlock(detail)] };
}
