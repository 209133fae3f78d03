// A user's turn that the app has named with a key. Its rounds are numbered under that key, so that a repeat of the
// turn finds them, though the model gives its calls other ids and may not make quite the same ones.
import { hasCode } from "../../core/errors.js";
import type { CallView, RoundView } from "../../core/ledger.js";
import type { Toolbox } from "../../gate/toolbox.js";
import { describeRound, type RefusalCause } from "./answers.js";
import type { CallSite, Conversation } from "./call-site.js";
import { hasSeen, roundsOf } from "./conversation.js";

/** The tools of those calls that do more than read. Only such calls need a key: a read can be made again. */
export function effectsOf(calls: { tool: string }[], toolbox: Toolbox): string[] {
  return calls.map(({ tool }) => tool).filter((name) => toolbox.get(name)?.definition.effect !== "read");
}

const ENDED_WITHOUT_RUNNING: readonly CallView["status"][] = ["denied", "blocked", "expired", "cancelled"];

function hasRunOrMayRun({ status, attempts }: CallView): boolean {
  return attempts > 0 || !ENDED_WITHOUT_RUNNING.includes(status);
}

/**
 * Calls `submit` with the key of the round that these calls repeat, or else with the turn's next key. Calls that
 * differ from an earlier answer's, but use a tool that it has run or may yet run, are refused: the model may only have
 * reworded them.
 */
export async function underTurnKey<Result>(
  site: CallSite,
  conversation: Conversation,
  effects: string[],
  submit: (key: string) => Promise<Result>,
): Promise<Result | { refused: RefusalCause }> {
  const { agent, key: turnKey } = conversation.mark;
  const listed = await roundsOf(site, conversation);
  const unseen: RoundView[] = [];
  for (let number = 0; ; number++) {
    const key = `turn-${agent}-${turnKey}-${number}`;
    const stored = listed.find((round) => round.key === key);
    if (stored && hasSeen(conversation, stored)) continue;
    const overlapping = unseen.filter(({ calls }) =>
      calls.some((call) => effects.includes(call.tool.name) && hasRunOrMayRun(call)),
    );
    if (!stored && overlapping.length > 0) return { refused: { repeats: overlapping.map(describeRound).join("\n") } };
    try {
      return await submit(key);
    } catch (error) {
      if (!hasCode(error, "round_conflict")) throw error;
      if (error.details.pruned)
        return { refused: { repeats: "That was so long ago that its record has been pruned." } };
      // It may have been made since the listing.
      const round = await site.dependencies.ledger.wait({ round: String(error.details.round), version: 0, waitMs: 0 });
      if (!hasSeen(conversation, round)) unseen.push(round);
    }
  }
}
