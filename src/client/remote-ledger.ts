import type { ApiReplies } from "../core/api.js";
import { HoldpointError } from "../core/errors.js";
import type { Ledger, RoundView, Submission } from "../core/ledger.js";
import type { ToolDefinition } from "../core/tool.js";
import { hold } from "../schema/slim-replies.js";
import { type Connection, pathOf } from "./connection.js";
import { RemoteRound, type RoundReply } from "./remote-round.js";
import { subscribe } from "./subscribe.js";

interface RoundPage {
  rounds: RoundReply[];
  next?: string;
}

interface Body {
  lineage?: object[];
  calls?: object[];
  [field: string]: unknown;
}

/** A server of revision 1 refuses `effectAssumed`, and a later one takes its absence for a client of revision 1. */
function toolBody({ effectAssumed = false, ...tool }: ToolDefinition, revision: number): object {
  return revision > 1 ? { effectAssumed, ...tool } : tool;
}

function submissionBody({ run, calls, state, ...rest }: Submission, revision: number): Body {
  return {
    calls: calls.map(({ callId, tool, ...call }) => ({ id: callId, tool: toolBody(tool, revision), ...call })),
    ...rest,
    ...run,
    state: state === undefined ? undefined : JSON.parse(state),
  };
}

/** A server refuses fields that it does not know. Without these, one of revision 1 does as it always did. */
function forRevision1({ lineage, calls, ...body }: Body): Body {
  return {
    ...without(body, "traceparent", "claim", "stillRunning", "turn", "facts"),
    calls: calls?.map((call) => without(call, "facts")),
    lineage: lineage?.map((link) => without(link, "parentPermissions", "handoff")),
  };
}

function without(object: object, ...keys: string[]): object {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

/**
 * The ledger of a server whose API has this `revision`. A write is repeated for up to `patienceMs` while the server
 * is away or busy, and a wait for ever.
 */
export function remoteLedger(connection: Connection, patienceMs: number, revision: number): Ledger {
  const rounds = new Map<string, WeakRef<RemoteRound>>();
  const collected = new FinalizationRegistry<string>((id) => rounds.get(id)?.deref() ?? rounds.delete(id));
  const roundOf = (id: string, fresh?: RemoteRound): RemoteRound => {
    const known = rounds.get(id)?.deref();
    if (known && !fresh) return known;
    const round = fresh ?? new RemoteRound(connection, patienceMs);
    rounds.set(id, new WeakRef(round));
    collected.register(round, id);
    return round;
  };

  const forServer = (body: Body): Body => (revision > 1 ? body : forRevision1(body));
  const post = <Reply>(path: string, body: Body): Promise<Reply> =>
    connection.send("POST", path, { body: forServer(body), patienceMs });
  const change = async (round: RemoteRound, path: string, body: Body): Promise<RoundView> =>
    (await round.send("POST", path, { body: forServer(body) })).view;

  return {
    terms: (lineage) => post("terms", { lineage }),
    async submit(submission) {
      const round = new RemoteRound(connection, patienceMs);
      for (const call of submission.calls)
        for (const field of ["args", "raw"] as const) hold(round.content, call, field);
      const view = await change(round, "rounds", submissionBody(submission, revision));
      roundOf(view.id, round);
      return view;
    },
    wait: async ({ round, version, waitMs }, signal) => roundOf(round).wait(round, version, waitMs, signal),
    async claim({ round, call, tool, ...claim }) {
      const { view, reply } = await roundOf(round).send("POST", pathOf("calls", call, "claim"), {
        body: forServer({ tool: toolBody(tool, revision), ...claim }),
      });
      const granted = reply.granted === true;
      // A server of revision 1 does not name the call in the round.
      if (granted) view.claimed = call;
      return { granted, round: view };
    },
    async renew({ round, ...body }) {
      // The next renewal is due in a third of the lease.
      const options = { body, patienceMs: Math.min(patienceMs, body.leaseMs / 3), urgent: true };
      return (await connection.send<ApiReplies["renew"]>("POST", pathOf("rounds", round, "renew"), options)).held;
    },
    async settle({ round: id, call, token, deliver, stillRunning, ending }) {
      const [round, { cause, reason, output, truncated }] = [roundOf(id), ending];
      hold(round.content, ending, "output");
      const body = { token, deliver, stillRunning, cause, reason, output, truncated };
      return change(round, pathOf("calls", call, "settle"), body);
    },
    async report({ ending: { cause, reason, output, truncated }, ...call }) {
      // Never repeated after a lost reply: a second might end an older call that has the same id.
      const options = { body: { ...call, cause, reason, output, truncated }, patienceMs, once: true };
      return (await connection.send<ApiReplies["report"]>("POST", "reports", options)).recorded;
    },
    recordPrompt: async ({ round, ...answer }) => change(roundOf(round), pathOf("rounds", round, "prompt"), answer),
    verify: async ({ round, call, ...finding }) => change(roundOf(round), pathOf("calls", call, "verify"), finding),
    leave: async ({ round, ...departure }) => change(roundOf(round), pathOf("rounds", round, "leave"), departure),
    cancelRound: async (round) => change(roundOf(round), pathOf("rounds", round, "cancel"), {}),
    cancelRun: (run) => post("runs/cancel", { ...run }),
    async resumable(gate) {
      const views: RoundView[] = [];
      let after = revision > 1 ? "start" : undefined;
      do {
        const page: RoundPage = await connection.send("GET", "rounds", { query: { gate, after }, patienceMs });
        for (const reply of page.rounds) views.push(new RemoteRound(connection, patienceMs).viewOf(reply));
        after = page.next;
      } while (after !== undefined);
      return views;
    },
    async turns(query) {
      if (revision < 2) {
        const message = "This server is too old to list a thread's turns. Upgrade it to this version of Holdpoint.";
        throw new HoldpointError("invalid_input", message, { details: { apiRevision: revision } });
      }
      const page: RoundPage = await connection.send("GET", "turns", { query: { ...query }, patienceMs });
      return page.rounds.map((reply) => new RemoteRound(connection, patienceMs).viewOf(reply));
    },
    resume: async ({ round, ...resumption }) => change(roundOf(round), pathOf("rounds", round, "resume"), resumption),
    deleteThread: (thread) => connection.send("DELETE", "threads", { query: { ...thread }, patienceMs }),
    subscribe: (gate, listener) => subscribe(connection, gate, listener),
  };
}
