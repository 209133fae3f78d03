import { hasCode } from "../core/errors.js";
import { Halt } from "../core/halt.js";
import type { Ledger, RoundView, Submission } from "../core/ledger.js";
import { pause } from "../core/pause.js";
import { type Connection, LONGEST_POLL_MS, pathOf } from "./connection.js";
import { LatestViews } from "./latest-views.js";
import { subscribe } from "./subscribe.js";

/** A server that is stopping answers a long poll at once. */
const POLL_AGAIN_MS = 100;

type RoundReply = Omit<RoundView, "state"> & { state?: unknown; results: unknown };

function submissionBody({ run, calls, state, ...rest }: Submission): object {
  return {
    calls: calls.map(({ callId, ...call }) => ({ id: callId, ...call })),
    ...rest,
    ...run,
    state: state === undefined ? undefined : JSON.parse(state),
  };
}

/** The ledger of a server. A write is repeated for up to `patienceMs` while it is away, and a wait for ever. */
export function remoteLedger(connection: Connection, patienceMs: number): Ledger {
  const latest = new LatestViews();
  const viewOf = ({ results: _, state, ...view }: RoundReply): RoundView =>
    latest.note({ state: state === undefined ? undefined : JSON.stringify(state), ...view });
  const post = <Reply>(path: string, body: object): Promise<Reply> =>
    connection.send("POST", path, { body, patienceMs });
  const change = async (path: string, body: object): Promise<RoundView> => viewOf(await post(path, body));

  const wait: Ledger["wait"] = async ({ round, version, waitMs }, signal) => {
    const path = pathOf("rounds", round);
    let view = latest.of(round);
    if (!view || waitMs <= 0) view = viewOf(await connection.send("GET", path, { patienceMs }));
    const deadline = performance.now() + waitMs;
    const over = new Halt(signal);
    try {
      while (view.version <= version && !over.aborted && performance.now() < deadline) {
        const remainingMs = deadline - performance.now();
        const query = { version, waitMs: Math.ceil(Math.min(remainingMs, LONGEST_POLL_MS)) };
        view = viewOf(await connection.send("GET", path, { query, patienceMs: remainingMs, signal: over }));
        if (view.version <= version) await pause(Math.min(POLL_AGAIN_MS, deadline - performance.now()), over);
      }
    } catch (error) {
      // The time or the signal ran out with the server away. For all that anybody knows, the round still waits.
      if (!hasCode(error, "store_unavailable")) throw error;
    } finally {
      over.abort();
    }
    return view;
  };

  return {
    wait,
    terms: (lineage) => post("terms", { lineage }),
    submit: async (submission) => change("rounds", submissionBody(submission)),
    async claim({ round: _, call, ...claim }) {
      const { granted, round } = await post<{ granted: boolean; round: RoundReply }>(
        pathOf("calls", call, "claim"),
        claim,
      );
      return { granted, round: viewOf(round) };
    },
    async renew({ round, ...body }) {
      // The next renewal is due in a third of the lease.
      const exchange = { body, patienceMs: Math.min(patienceMs, body.leaseMs / 3) };
      return (await connection.send<{ held: boolean }>("POST", pathOf("rounds", round, "renew"), exchange)).held;
    },
    settle: async ({ call, token, deliver, ending: { cause, reason, output, truncated } }) =>
      change(pathOf("calls", call, "settle"), { token, deliver, cause, reason, output, truncated }),
    async report({ ending: { cause, reason, output, truncated }, ...call }) {
      // Sent once: a second might end an older call that has the same id.
      const body = { ...call, cause, reason, output, truncated };
      return (await connection.send<{ recorded: boolean }>("POST", "reports", { body })).recorded;
    },
    verify: async ({ round: _, call, ...finding }) => change(pathOf("calls", call, "verify"), finding),
    leave: async ({ round, ...departure }) => change(pathOf("rounds", round, "leave"), departure),
    cancelRound: async (round) => change(pathOf("rounds", round, "cancel"), {}),
    cancelRun: (run) => post("runs/cancel", run),
    async resumable(gate) {
      const { rounds } = await connection.send<{ rounds: RoundReply[] }>("GET", "rounds", {
        query: { gate },
        patienceMs,
      });
      return rounds.map(viewOf);
    },
    resume: async ({ round, ...resumption }) => change(pathOf("rounds", round, "resume"), resumption),
    deleteThread: (thread) => connection.send("DELETE", "threads", { query: { ...thread }, patienceMs }),
    subscribe: (gate, listener) => subscribe(connection, gate, listener),
  };
}
