// A request as a chat's user may see it. It is built up field by field, so that nothing new on a card leaks by default.
import type { ChatCall, ChatRequest } from "../../card/chat.js";
import { isJsonObject, type Json, type JsonObject, mapValues } from "../../core/json.js";
import type { RoundView } from "../../core/ledger.js";
import type { ApprovalRequest, CallCard } from "../../core/request.js";
import { callIdsOf } from "../../core/round.js";
import { isOpen } from "../../core/states.js";
import { isBackground } from "../shared/conversation.js";
import { entryOf } from "../shared/options.js";

export type Editable = Record<string, readonly string[]>;

/** The keywords that a form reads. The others include descriptions and examples, which were written for the model. */
function formSchema(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(formSchema);
  if (!isJsonObject(schema)) return schema;
  const kept = Object.entries(schema).flatMap(([key, value]): [string, Json][] => {
    if (["type", "enum", "const", "required", "$ref"].includes(key)) return [[key, value]];
    if (["items", "prefixItems", "additionalProperties", "anyOf", "oneOf"].includes(key))
      return [[key, formSchema(value)]];
    const isMap = ["properties", "$defs", "definitions"].includes(key) && isJsonObject(value);
    return isMap ? [[key, mapValues(value, formSchema)]] : [];
  });
  return Object.fromEntries(kept);
}

function chatCall(round: RoundView, card: CallCard, userCard: CallCard | undefined, allowed: Editable): ChatCall {
  const { id, callId, tool, args, status, effect, risk, secrets } = card;
  const mayDecide = userCard?.you?.may === "decide";
  const editable = mayDecide ? card.editable.filter((name) => entryOf(allowed, tool)?.includes(name)) : [];
  return {
    ...{ id, callId, tool, args, status, effect, risk, secrets, editable },
    toolCallIds: round.calls.filter((call) => call.id === id).flatMap(callIdsOf),
    edited: card.edit !== undefined,
    schema: editable.length > 0 && card.schema ? (formSchema(card.schema) as JsonObject) : undefined,
    you: userCard?.you,
    earlier: userCard?.earlier,
    remember: { exact: mayDecide && card.remember.exact, patterns: [] },
    ...{ footprint: [], reasons: [], requirements: [], approvedBy: [] },
  };
}

/** `userRequest` is the open request in the user's own inbox, if it is there. */
export function chatRequest(
  round: RoundView,
  request: ApprovalRequest,
  userRequest: ApprovalRequest | undefined,
  editable: Editable,
): ChatRequest {
  const { id, fingerprint, status, note } = request;
  const ownCard = (card: CallCard): CallCard | undefined => userRequest?.calls.find((each) => each.id === card.id);
  const calls = request.calls.map((card) => chatCall(round, card, ownCard(card), editable));
  const isAsked = calls.some(({ you }) => you?.may === "decide" && !you.approved);
  const named = request.calls.flatMap(({ outstanding = [] }) => outstanding.flatMap(({ approvers = [] }) => approvers));
  return {
    id,
    round: round.id,
    fingerprint,
    state: !isOpen(status) ? "closed" : isAsked ? "asking" : "waiting",
    waitingFor: [...new Set(named)],
    background: isBackground(round),
    reopened: note !== undefined,
    calls,
  };
}
