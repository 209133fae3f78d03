import { undeliveredRounds } from "../../store/rounds.js";
import type { Store } from "../../store/store.js";
import { changeRound } from "../storage/rounds.js";

/** Makes each approval in a backup's copy of the store wait for a person again. See `reaskApprovals`. */
export async function voidApprovals(copy: Store): Promise<void> {
  const { rows } = await undeliveredRounds(copy, {});
  await Promise.all(rows.map(({ id }) => changeRound(copy, id, { type: "backedUp" })));
}
