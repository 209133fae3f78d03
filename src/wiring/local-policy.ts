import type { Ledger, RunLink } from "../core/ledger.js";
import type { Policy } from "../policy/policy.js";

/** Sends this machine's policy with every run, as a layer that can only tighten the server's. */
export function withLocalPolicy(ledger: Ledger, policy: () => Promise<Policy>): Ledger {
  const tightened = async ([root, ...children]: RunLink[]): Promise<RunLink[]> =>
    root ? [{ ...root, policy: (await policy()).source }, ...children] : [];
  return {
    ...ledger,
    terms: async (lineage) => ledger.terms(await tightened(lineage)),
    submit: async ({ run, ...submission }) =>
      ledger.submit({ ...submission, run: { ...run, lineage: await tightened(run.lineage) } }),
    async claim(claim) {
      // A resumed round has no run of its own, and today's local policy must still judge it.
      const lineage = claim.lineage ?? (await ledger.wait({ round: claim.round, version: 0, waitMs: 0 })).run.lineage;
      return ledger.claim({ ...claim, lineage: await tightened(lineage) });
    },
  };
}
