import type { Agent, RunState, RunToolApprovalItem } from "@openai/agents";
import { isJsonObject } from "../../core/json.js";
import { refusal } from "../shared/answers.js";
import { awaitDecision, reattach, type TurnCall } from "../shared/turn.js";
import type { PausedTurn } from "./saved.js";
import { callKey, type HeldCall, type Scope } from "./scope.js";
import { toolNameOf } from "./transcript.js";

function callOf({ rawItem }: RunToolApprovalItem): TurnCall[] {
  if (rawItem.type !== "function_call") return [];
  return [{ id: rawItem.callId, args: rawItem.arguments, tool: toolNameOf(rawItem) }];
}

/** The SDK pauses at arguments that are no JSON object without asking the tool, so they are in no round. */
function isMalformed({ args }: TurnCall): boolean {
  try {
    return !isJsonObject(JSON.parse(args as string));
  } catch {
    return true;
  }
}

async function reattachTurn({ site, signal }: Scope, { round }: PausedTurn, calls: TurnCall[]): Promise<HeldCall> {
  const refused = await reattach(site, round, calls);
  if (refused) return { refused };
  return { round, waiting: (await awaitDecision(site, round, signal)).request !== undefined };
}

/**
 * Lets the SDK go on with each paused turn that no longer waits. To the SDK all of its calls are approved,
 * which only gets each tool invoked: the store decides whether it runs. Returns whether any call was malformed.
 */
export async function resumePausedTurns(scope: Scope, state: RunState<unknown, Agent>): Promise<boolean> {
  const { journal, heldCalls } = scope;
  const left = new Set(state.getInterruptions());
  for (const turn of journal.paused.splice(0)) {
    const items = turn.callIds.flatMap((callId) => {
      const item = [...left].find((each) => each.agent.name === turn.agent && callOf(each)[0]?.id === callId);
      return item && left.delete(item) ? [item] : [];
    });
    const heldCall = await reattachTurn(scope, turn, items.flatMap(callOf));
    for (const callId of turn.callIds) heldCalls.set(callKey(turn.path, callId), heldCall);
    if ("round" in heldCall && heldCall.waiting) journal.paused.push(turn);
    else for (const item of items) state.approve(item);
  }
  for (const item of left) {
    const [call] = callOf(item);
    if (!call) continue;
    if (isMalformed(call)) state.approve(item);
    else state.reject(item, { message: refusal(call.tool, "unrecorded").message });
  }
  return [...left].flatMap(callOf).some(isMalformed);
}
