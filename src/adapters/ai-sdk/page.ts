// What a browser is sent. It gets a few plain words where the model gets Holdpoint's message, which may quote a rule
// or an approver, and its parts are kept in step with the store. prompt.ts gives the model the full words.
import type { StreamTextTransform, TextStreamPart, ToolCallPart, ToolSet } from "ai";
import * as ai from "ai";
import { CHAT_WORDS } from "../../card/chat.js";
import { newId } from "../../core/ids.js";
import type { JsonObject } from "../../core/json.js";
import type { RoundView } from "../../core/ledger.js";
import { hasCallId } from "../../core/round.js";
import { maskSecrets } from "../../core/secrets.js";
import type { ToolAnswer } from "../shared/answers.js";
import { entryOf } from "../shared/options.js";
import type { Generation, Page, ShownCall } from "./generation.js";

type Part = TextStreamPart<ToolSet>;

export function pageWords({ status }: ToolAnswer): string {
  return status ? CHAT_WORDS[status === "pending" ? "waiting" : status].text : "It was not run.";
}

function callPart({ toolCallId, toolName, providerOptions }: ToolCallPart, input: unknown, mark?: JsonObject) {
  const providerMetadata = mark ? { ...providerOptions, holdpoint: mark } : providerOptions;
  return { type: "tool-call", toolCallId, toolName, input, providerMetadata } as Extract<Part, { type: "tool-call" }>;
}

/** The turn still waits, so whatever was clicked, the page shows its question again, as the request has it now. */
export function askAgain(page: Page, { id: round, calls, request }: RoundView): void {
  page.idle = true;
  // An approver's edit of a secret must not reach the page, so such a request cannot be approved from there.
  const canShow = calls.every(({ edit, tool }) => !edit || tool.secrets.length === 0);
  for (const { part, approvalId } of page.shown.values()) {
    const stored = canShow ? calls.find((call) => hasCallId(call, part.toolCallId)) : undefined;
    const mark = stored && request && { round, fingerprint: request.fingerprint };
    const toolCall = callPart(part, stored ? structuredClone(stored.args) : part.input, mark);
    page.opening.push(toolCall, { type: "tool-approval-request", approvalId, toolCall });
  }
}

/** The paused turn cannot be taken up, so its parts must not go on asking. */
export function closeShown(page: Page): void {
  for (const { part, response } of page.shown.values()) {
    const { toolCallId, toolName, input } = part;
    page.opening.push(
      response?.approved === false
        ? { type: "tool-output-denied", toolCallId, toolName }
        : {
            type: "tool-error",
            toolCallId,
            toolName,
            input,
            error: new Error("This page is out of date. Nothing was run now."),
          },
    );
  }
}

/** The parts that mark a call as denied. Undefined where the SDK would not accept them. */
function denialParts(failed: Extract<Part, { type: "tool-error" }>, shown: ShownCall | undefined): Part[] | undefined {
  const { toolCallId, toolName, input } = failed;
  const denied = { type: "tool-output-denied", toolCallId, toolName } as const;
  if (shown?.response?.approved === false) return [denied];
  // Only version 7 lets a server answer an approval.
  if (!("isStepCount" in ai)) return undefined;
  const approval = {
    approvalId: shown?.approvalId ?? newId(),
    toolCall: callPart({ ...failed, type: "tool-call" }, input),
  };
  const asking: Part[] = shown ? [] : [{ type: "tool-approval-request", ...approval, isAutomatic: true }];
  return [...asking, { type: "tool-approval-response", ...approval, approved: false }, denied];
}

/** The approval response for a call that was decided elsewhere. The SDK counts a part with a result as valid only if its approval says yes. */
function approvalParts(shown: ShownCall | undefined): Part[] {
  if (!shown || shown.response?.approved === true || !("isStepCount" in ai)) return [];
  const toolCall = callPart(shown.part, shown.part.input);
  return [{ type: "tool-approval-response", approvalId: shown.approvalId, toolCall, approved: true }];
}

function forPage({ answers, site }: Generation, page: Page, part: Part): Part[] {
  if (part.type === "start") return [part, ...page.opening];
  // After an empty step, the page would no longer find the paused calls in its last one.
  if (part.type === "start-step" && page.idle) return [];
  if (part.type !== "tool-call" && part.type !== "tool-result" && part.type !== "tool-error") return [part];
  // An approver may have typed a secret.
  const secrets = entryOf(site.options.tools, part.toolName)?.secrets ?? [];
  const masked = (args: unknown): JsonObject => maskSecrets(args as JsonObject, [...secrets]);
  if (part.type === "tool-call") {
    return [secrets.length > 0 && page.edited.has(part.toolCallId) ? { ...part, input: masked(part.input) } : part];
  }
  const [answer, shown] = [answers.get(part.toolCallId), page.shown.get(part.toolCallId)];
  const edited = shown && answer?.edit ? [callPart(shown.part, masked(answer.edit))] : [];
  const isRefused = answer?.status === "denied" || answer?.status === "blocked";
  const isCalledOff = answer?.status === "cancelled" && shown?.response?.approved === false;
  const denied = part.type === "tool-error" && (isRefused || isCalledOff) ? denialParts(part, shown) : undefined;
  return [...edited, ...(denied ?? [...approvalParts(shown), part])];
}

export function pageTransform(generation: Generation, page: Page): StreamTextTransform<ToolSet> {
  return () =>
    new TransformStream({
      transform(part, out) {
        for (const each of forPage(generation, page, part)) out.enqueue(each);
      },
    });
}
