// The ledger as an agent sees it. Most operations are one command of the state machine.
import { newId } from "../../core/ids.js";
import type { HostReport, Ledger } from "../../core/ledger.js";
import { workspaceOf } from "../../policy/judge.js";
import { roundsAwaitingReport } from "../../store/rounds.js";
import type { LedgerContext } from "../context.js";
import { currentRules } from "../judge.js";
import { holdsLease } from "../machine/attempt.js";
import { changeRound, ignoreNotFound, SWEEP_EVERY_MS, sweep } from "../storage/rounds.js";
import { roundView } from "../views/round-view.js";
import { claimCall } from "./claim.js";
import { changeOwnRound } from "./ownership.js";
import { resumable, resume, turns } from "./resume.js";
import { submit } from "./submit.js";
import { cancelRun, deleteThread } from "./threads.js";
import { wait } from "./wait.js";

export function agentLedger(context: LedgerContext): Ledger {
  const { store, feed, limits } = context;
  return {
    async terms(lineage) {
      const { policy, bindings, watched, layers } = await currentRules(context, { lineage });
      const workspaces = layers.flatMap((layer) => (layer.policy ? workspaceOf(layer.policy, layer.cwd ?? ".") : []));
      // `trustHints` allows more, so only the ledger's own policy can set it.
      return {
        bindings,
        watched,
        workspaces,
        mode: policy.mode,
        hasSources: layers.some((layer) => layer.policy?.sources),
        trustHints: policy.trustHints,
        limits,
        storePaths: store.paths,
      };
    },
    submit: (submission) => submit(context, submission),
    wait: (query, signal) => wait(context, query, signal),
    claim: (claim) => claimCall(context, claim, () => claim),
    renew: async ({ round, holder, leaseMs }) =>
      holdsLease(await changeOwnRound(context, { round }, { type: "renew", holder, leaseMs }), holder),
    settle: async (settlement) => roundView(await changeOwnRound(context, settlement, { type: "settle", settlement })),
    report: (hostReport) => report(context, hostReport),
    recordPrompt: async (answer) => roundView(await changeOwnRound(context, answer, { type: "hostPrompt", ...answer })),
    verify: async (verification) =>
      roundView(await changeOwnRound(context, verification, { type: "verify", verification })),
    leave: async ({ round, waiter, deliver }) =>
      roundView(await changeOwnRound(context, { round }, { type: "leave", waiter, deliver })),
    cancelRound: async (round) => roundView(await changeOwnRound(context, { round }, { type: "cancel" })),
    cancelRun: (run) => cancelRun(context, run),
    resumable: (gate) => resumable(context, gate),
    turns: (query) => turns(context, query),
    resume: (query) => resume(context, query),
    deleteThread: (thread) => deleteThread(context, thread),
    subscribe(gate, listener) {
      const subscription = feed.subscribe(undefined, (stored) => {
        if (stored.gate === gate || stored.gate === null) listener(stored.event);
      });
      // An expiry is an event only once somebody has noticed it. A sweep that fails is made again.
      const timer = setInterval(() => void sweep(store).catch(() => {}), SWEEP_EVERY_MS).unref();
      return {
        catchUp: () => feed.catchUp(),
        stop() {
          clearInterval(timer);
          subscription.stop();
        },
      };
    },
  };
}

/** A host may give two calls one id. Each report ends the newest of them that no other report has ended. */
async function report({ store }: LedgerContext, given: HostReport): Promise<boolean> {
  const id = newId();
  for (const round of await roundsAwaitingReport(store, given, given.callId)) {
    const state = await changeRound(store, round, { type: "report", id, report: given }).catch(ignoreNotFound);
    if (state?.calls.some(({ resolution }) => resolution === id)) return true;
  }
  return false;
}
