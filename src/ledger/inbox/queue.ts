import { summaryOf } from "../../card/words.js";
import { mayBeId } from "../../core/ids.js";
import type { Queue, QueueEntry } from "../../core/queue.js";
import type { ApprovalRequest } from "../../core/request.js";
import { RISKS } from "../../core/tool.js";
import type { Viewer } from "../../store/audiences.js";
import { roundsOfRequests } from "../../store/rounds.js";
import { clip } from "../../text/visible.js";
import type { LedgerContext } from "../context.js";
import { callOf, requestOf, undecidedCalls } from "../machine/state.js";
import { decode } from "../storage/encoding.js";
import { searchTextOf, searchWords } from "../storage/indexes.js";
import { rosterReader } from "../storage/roster.js";
import { sweep } from "../storage/rounds.js";
import { requestView } from "../views/card.js";
import { backlogOf } from "./queries.js";
import { cardOptionsFor, sees } from "./visibility.js";

const MAX_ENTRIES = 5000;

function entryOf(request: ApprovalRequest): QueueEntry {
  const { id, fingerprint, createdAt, expiresAt, owner, thread, agents, cwd, calls } = request;
  const isVoided = calls.some((call) => call.you?.voided);
  return {
    ...{ id, fingerprint, createdAt, expiresAt, owner, thread, agents, cwd },
    tools: calls.map((call) => call.tool),
    risk: RISKS.findLast((risk) => calls.some((call) => call.risk === risk)) ?? "medium",
    summary: clip(calls.map((call) => summaryOf(call, request)).join(" · "), 200),
    vote: calls.every((call) => call.you?.approved) ? "approved" : isVoided ? "voided" : undefined,
    unmeetable: calls.some((call) => call.outstanding?.some((each) => each.unmeetable)) || undefined,
  };
}

/** The requests that wait for a person, of those that the viewer sees. A search reads what the history's does. */
export async function queueOf(context: LedgerContext, viewer: Viewer, search = ""): Promise<Queue> {
  const { store } = context;
  await sweep(store);
  // Asking for the open ones uses their index.
  const { rows, now } = await roundsOfRequests(store, viewer, { status: "open", limit: MAX_ENTRIES });
  const [words, roster] = [searchWords(search), rosterReader(store)];
  const [entries, found]: [QueueEntry[], string[]] = [[], []];
  for (const row of rows) {
    const round = (await decode(store, row, now))?.state;
    if (!round) continue;
    const { members } = await roster(undecidedCalls(round));
    const request = requestView(round, requestOf(round, row.request), cardOptionsFor(viewer, members));
    request.calls = request.calls.filter(({ id }) => sees(viewer, round, callOf(round, id)));
    // One that automatic approvers are still looking at needs nobody yet.
    if (request.status !== "waiting" || request.calls.length === 0) continue;
    entries.push(entryOf(request));
    if (words.length === 0) continue;
    const text = request.calls.map(({ id }) => searchTextOf(round, callOf(round, id))).join(" ");
    if (words.every((word) => text.includes(word) || (mayBeId(word) && request.id.startsWith(word))))
      found.push(request.id);
  }
  const unlisted = rows.length < MAX_ENTRIES ? 0 : (await backlogOf(context, viewer)).openRequests - rows.length;
  return { entries, total: entries.length + Math.max(unlisted, 0), found: words.length > 0 ? found : undefined };
}
