import type { Ledger } from "../../core/ledger.js";
import { workspaceOf } from "../../policy/judge.js";
import type { LedgerContext } from "../context.js";
import { rulesFor } from "../round/rules.js";
import { cancelRound, cancelRun } from "./cancel.js";
import { claimCall } from "./claim.js";
import { deleteThread } from "./delete-thread.js";
import { leave } from "./leave.js";
import { renew } from "./renew.js";
import { report } from "./report.js";
import { resumable, resume } from "./resume.js";
import { settle } from "./settle.js";
import { submit } from "./submit.js";
import { subscribe } from "./subscribe.js";
import { verify } from "./verify.js";
import { wait } from "./wait.js";

/** The ledger as an agent sees it. */
export function agentLedger(context: LedgerContext): Ledger {
  return {
    async terms(lineage) {
      const { policy, bindings, watched, layers } = await rulesFor(await context.policy(), lineage);
      const workspaces = layers.flatMap((layer) => (layer.policy ? workspaceOf(layer.policy, layer.cwd ?? ".") : []));
      const { limits, store } = context;
      // Trust loosens, so no layer beneath the ledger's own policy can give it.
      return { bindings, watched, workspaces, trustHints: policy.trustHints, limits, storePaths: store.paths };
    },
    submit: (submission) => submit(context, submission),
    wait: (query, signal) => wait(context, query, signal),
    claim: (claim) => claimCall(context, claim),
    renew: (lease) => renew(context, lease),
    settle: (settlement) => settle(context, settlement),
    report: (hostReport) => report(context, hostReport),
    verify: (verification) => verify(context, verification),
    leave: (departure) => leave(context, departure),
    cancelRound: (round) => cancelRound(context, round),
    cancelRun: (run) => cancelRun(context, run),
    resumable: (gate) => resumable(context, gate),
    resume: (query) => resume(context, query),
    deleteThread: (thread) => deleteThread(context, thread),
    subscribe: (gate, listener) => subscribe(context, gate, listener),
  };
}
