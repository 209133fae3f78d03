import type { Viewer } from "../../store/audiences.js";
import { type Backlog, countBacklog } from "../../store/history.js";
import type { LedgerContext } from "../context.js";

/** How much of what the viewer sees is waiting for a person. */
export function backlogOf({ store }: LedgerContext, viewer: Viewer): Promise<Backlog> {
  return store.read((tx) => countBacklog(tx, viewer));
}
