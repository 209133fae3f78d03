// A round learns of a pause when one of its calls would start. It then offers none to claim, until that pause ends.
import type { PauseScope } from "../../core/agent-pause.js";
import type { RunLink } from "../../core/ledger.js";
import type { Draft } from "./draft.js";
import type { RoundState } from "./state.js";

/** The names by which a pause can mean this round. A run chooses its agent's name, but not its key's. */
export function agentsOf({ run, agentKey }: RoundState, claimant: RunLink[] = []): string[] {
  return [...run.lineage, ...claimant, { agent: agentKey }].flatMap(({ agent }) => agent ?? []);
}

export function covers({ owner, agent }: PauseScope, round: RoundState, claimant?: RunLink[]): boolean {
  return (
    (owner ?? round.run.owner) === round.run.owner && (agent === undefined || agentsOf(round, claimant).includes(agent))
  );
}

/** Whether a pause keeps a call from starting. If none does, the commit checks that none has come since. */
export function waitsForPause(draft: Draft, claimant?: RunLink[]): boolean {
  const { round, facts, effects } = draft;
  const pause = facts.pauses.find((each) => covers(each, round, claimant));
  if (!pause) {
    effects.unpaused = agentsOf(round, claimant);
    return false;
  }
  const { owner, agent, by, reason, since } = pause;
  round.paused = { owner, agent, by, reason, since };
  draft.record({ type: "round.paused", round: round.id, by, reason });
  return true;
}

/** Another pause may cover the round too, which its next claim will find. */
export function unpause(draft: Draft, { scope }: { scope: PauseScope }): void {
  const { round } = draft;
  if (!round.paused || round.paused.owner !== scope.owner || round.paused.agent !== scope.agent) return;
  round.paused = undefined;
  draft.record({ type: "round.unpaused", round: round.id });
}
