// Pausing and unpausing agents, and withdrawing their open requests.
import type { Pause, PauseScope } from "../../core/agent-pause.js";
import { HoldpointError } from "../../core/errors.js";
import { SEES_ALL, type Viewer } from "../../store/audiences.js";
import { appendEvent } from "../../store/events.js";
import { allPauses, deletePause, lockPause, type PauseRecord, savePause } from "../../store/pauses.js";
import { roundsOfRequests, undeliveredRounds } from "../../store/rounds.js";
import type { Store } from "../../store/store.js";
import { isoTime } from "../../text/duration.js";
import { covers } from "../machine/pauses.js";
import { type Actor, openRequestOf, requestOf } from "../machine/state.js";
import { changeRound, decodeEach, ignoreNotFound, type Planner, sweep } from "../storage/rounds.js";

interface Action {
  actor: Actor;
  reason?: string;
}

function pauseView({ byAdmin: _, ...pause }: PauseRecord): Pause {
  return pause;
}

function requireRightTo({ admin, name, automatic }: Actor, { owner }: PauseScope, verb: string): void {
  if (!automatic && (admin || owner === name)) return;
  throw new HoldpointError(
    "forbidden",
    `Only an admin can ${verb} other people's agents. For your own, give the owner ${name}.`,
  );
}

/** A pause of one owner's agents is that owner's and the admins' to see. */
export async function listPauses(store: Store, viewer: Viewer): Promise<Pause[]> {
  const only = viewer.kind === "program" ? viewer.owner : viewer.admin ? undefined : viewer.name;
  const pauses = await allPauses(store);
  return pauses.filter(({ owner }) => only === undefined || owner === undefined || owner === only).map(pauseView);
}

export function pause(store: Store, scope: PauseScope, { actor, reason }: Action): Promise<Pause> {
  requireRightTo(actor, scope, "pause");
  const { owner, agent } = scope;
  return store.write(async (tx) => {
    const existing = await lockPause(tx, scope);
    const isRepeat = existing?.by === actor.label && existing.reason === reason;
    // An owner who replaced an admin's pause could then end it.
    if (existing && (isRepeat || (existing.byAdmin && !actor.admin))) return pauseView(existing);
    const record = {
      owner,
      agent,
      by: actor.label,
      reason,
      since: existing?.since ?? isoTime(tx.now),
      byAdmin: actor.admin,
    };
    await savePause(tx, record);
    await appendEvent(
      tx,
      { owner: owner ?? "", thread: "" },
      { type: "pause.started", agent, by: actor.label, reason },
    );
    return pauseView(record);
  });
}

/** The rounds that wait for it are woken in the same transaction, so that a crash cannot leave one waiting. */
export function unpause(store: Store, scope: PauseScope, actor: Actor): Promise<void> {
  requireRightTo(actor, scope, "unpause");
  return store.write(async (tx) => {
    const existing = await lockPause(tx, scope);
    if (!existing) return;
    if (existing.byAdmin && !actor.admin)
      throw new HoldpointError("forbidden", `Only an admin can end the pause by ${existing.by}.`);
    await deletePause(tx, scope);
    await appendEvent(
      tx,
      { owner: scope.owner ?? "", thread: "" },
      { type: "pause.ended", agent: scope.agent, by: actor.label },
    );
    for await (const stored of decodeEach(tx, await undeliveredRounds(tx, { paused: true }))) {
      await changeRound(tx, stored, { type: "unpause", scope }).catch(ignoreNotFound);
    }
  });
}

/** Gives the ids of the requests that it closed. */
export async function withdraw(
  store: Store,
  { key, ...scope }: PauseScope & { key?: string },
  { actor, reason }: Action,
): Promise<string[]> {
  requireRightTo(actor, scope, "withdraw the requests of");
  await sweep(store);
  const withdrawn: string[] = [];
  // Somebody may answer it meanwhile.
  const plan: Planner = (round) => ({
    command: openRequestOf(round) ? { type: "cancel", by: actor.label, reason } : { type: "tick" },
  });
  for await (const stored of decodeEach(store, await roundsOfRequests(store, SEES_ALL, { owner: scope.owner }))) {
    const { state, row } = stored;
    if (!covers(scope, state) || (key !== undefined && key !== state.agentKey)) continue;
    const after = await changeRound(store, stored, plan).catch(ignoreNotFound);
    if (after && requestOf(after, row.request).status === "cancelled") withdrawn.push(row.request);
  }
  return withdrawn;
}
