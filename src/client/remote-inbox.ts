import type { ApiReplies, EventPage } from "../core/api.js";
import { describeError, HoldpointError, hasCode } from "../core/errors.js";
import type { AuditEvent, EventQuery } from "../core/events.js";
import type { Answer, Inbox, RequestQuery } from "../core/inbox.js";
import { isJsonObject } from "../core/json.js";
import { DEFAULT_LIMITS } from "../core/limits.js";
import type { ApprovalRequest } from "../core/request.js";
import { toPlainJson } from "../schema/plain-json.js";
import { type Connection, MAX_POLL_MS, pathOf, type RequestOptions } from "./connection.js";

/** Somebody is waiting for the answer, so a request is retried only briefly. */
const PATIENCE_MS = 2000;
const PAGE = 1000;
/** The server has the real limits. */
const LOOSE_LIMITS = { ...DEFAULT_LIMITS, argumentBytes: 2 ** 27, argumentDepth: 1000 };

/** JSON would turn `NaN` into null and a Map into `{}`, and that would then be approved. */
function plainAnswer<Given extends Partial<Answer>>(answer: Given): Given {
  if (answer?.args === undefined) return answer;
  if (answer.decision === "deny") return { ...answer, args: undefined };
  try {
    return { ...answer, args: toPlainJson(answer.args, LOOSE_LIMITS) };
  } catch (error) {
    if (hasCode(error, "limit_exceeded")) throw error;
    const issues = [{ path: [], message: describeError(error) }];
    throw new HoldpointError("invalid_edit", `The edit was refused: ${describeError(error)}`, { details: { issues } });
  }
}

/** The server takes who acts from the sign-in. */
function withoutBy(given: object): unknown {
  return isJsonObject(given) ? { ...given, by: undefined } : (given ?? null);
}

/** The inbox of a server, as whoever the connection's token belongs to. */
export function remoteInbox(connection: Connection): Inbox {
  const get = <Reply>(path: string, query: object = {}, more: RequestOptions = {}): Promise<Reply> =>
    connection.send("GET", path, { query: { ...query }, patienceMs: PATIENCE_MS, ...more });
  const answer = async <Reply>(id: string, action: string, given: object): Promise<Reply> =>
    connection.send("POST", pathOf("requests", id, action), { body: withoutBy(given), patienceMs: PATIENCE_MS });

  const act = async <Reply>(path: string, subject: object, given: object): Promise<Reply> =>
    connection.send("POST", path, { body: withoutBy({ ...given, ...subject }), patienceMs: PATIENCE_MS });

  async function list({ limit = Infinity, ...query }: RequestQuery = {}): Promise<ApprovalRequest[]> {
    const requests: ApprovalRequest[] = [];
    let { after } = query;
    do {
      const size = Math.min(limit - requests.length, PAGE);
      const page = await get<ApiReplies["listRequests"]>("requests", {
        ...query,
        after,
        limit: size,
      });
      requests.push(...page.requests);
      after = page.next;
    } while (after !== undefined && requests.length < limit);
    return requests;
  }

  async function events({
    waitMs = 0,
    signal,
    limit = Infinity,
    last,
    ...query
  }: EventQuery = {}): Promise<AuditEvent[]> {
    const deadline = performance.now() + waitMs;
    // More of the newest than a page holds can only be had by reading them all.
    const fromNewest = last !== undefined && last <= PAGE;
    let found: AuditEvent[] = [];
    for (let { after } = query; ; ) {
      const remainingMs = found.length > 0 || signal?.aborted ? 0 : Math.max(deadline - performance.now(), 0);
      const size = fromNewest ? { last } : { limit: Math.min(last ? PAGE : limit - found.length, PAGE) };
      const asked = { ...query, ...size, after, waitMs: Math.ceil(Math.min(remainingMs, MAX_POLL_MS)) };
      const page = await get<EventPage>(
        "events",
        asked,
        remainingMs > 0 ? { signal, patienceMs: remainingMs } : {},
      ).catch((error: unknown) => {
        if (!signal?.aborted) throw error;
      });
      if (!page) return found;
      found = [...found, ...page.events].slice(-(last ?? Infinity));
      after = page.cursor;
      const isShort = page.more && !fromNewest && (last !== undefined || found.length < limit);
      if (!isShort && (found.length > 0 || signal?.aborted || performance.now() >= deadline)) return found;
    }
  }

  return {
    list,
    events,
    get: async (id) => get(pathOf("requests", id)),
    decide: async (id, decision) =>
      answer(
        id,
        "decision",
        Array.isArray(decision?.answers) ? { ...decision, answers: decision.answers.map(plainAnswer) } : decision,
      ),
    approve: async (id, approval) => answer(id, "approve", plainAnswer(approval)),
    deny: (id, refusal) => answer(id, "deny", refusal),
    abort: (id, refusal) => answer(id, "abort", refusal),
    tryEdit: async (id, edit) => answer(id, "try-edit", plainAnswer(edit)),
    unknown: async (query) => (await get<ApiReplies["listUnknown"]>("unknown", query)).calls,
    // Sent once: without its attempt, a second `retry` could run the call a third time.
    resolve: async (call, resolution) =>
      connection.send("POST", pathOf("calls", call, "resolution"), { body: withoutBy(resolution) }),
    grants: async (query) => (await get<ApiReplies["listGrants"]>("grants", query)).grants,
    budgets: async (query) => (await get<ApiReplies["listBudgets"]>("budgets", query)).totals,
    // Sent once: a second reset would clear what has been used since the first.
    resetBudget: async (total, options) =>
      connection.send("POST", "budgets/reset", { body: withoutBy({ ...options, total }) }),
    pauses: async () => (await get<ApiReplies["listPauses"]>("pauses")).pauses,
    pause: (scope, options) => act("pause", scope, options),
    unpause: async (scope, options) => (await act<ApiReplies["unpause"]>("unpause", scope, options)).pauses,
    withdraw: async (scope, options) => (await act<ApiReplies["withdraw"]>("withdraw", scope, options)).requests,
    async revoke(target) {
      const [path, query] = typeof target === "string" ? [pathOf("grants", target), {}] : ["grants", { ...target }];
      return (await connection.send<ApiReplies["revokeGrant"]>("DELETE", path, { query })).grants;
    },
  };
}
