// Turns a chain of runs into the layers that judge its calls.
import type { RunLink } from "../core/ledger.js";
import type { Mode, OnAsk } from "../core/policy.js";
import type { JudgedCall } from "./judged-call.js";
import type { Policy } from "./policy.js";

/** What a condition would see differently if an ancestor had made the call. */
type Ancestor = Partial<Pick<JudgedCall["run"], "agent" | "cwd" | "permissions">>;

/** The first has the ledger's policy. Each later one is a child run's, or a local policy, and can only tighten. */
export interface Layer {
  policy?: Policy | undefined;
  mode?: Mode | undefined;
  /** The folder of the run that brought the policy. A child that moves elsewhere does not move its workspace. */
  cwd?: string | undefined;
  /** Settles this layer's own asks. */
  onAsk?: OnAsk | undefined;
  /** The caller's ancestors that this policy binds. It judges the call as each of them too, so a child cannot do more. */
  ancestors?: Ancestor[];
}

/** `policies` are the links' own policies, parsed, in the links' order. */
export function layersOf(policy: Policy, lineage: RunLink[], policies: (Policy | undefined)[]): Layer[] {
  const layers: Layer[] = [
    { policy, mode: lineage[0]?.mode, cwd: lineage[0]?.cwd, ancestors: ancestorsFrom(lineage, 0) },
  ];
  for (const [depth, { mode, onAsk, cwd }] of lineage.entries()) {
    const own = policies[depth];
    const ancestors = own && ancestorsFrom(lineage, depth);
    if (depth > 0) layers.push({ policy: own, mode, onAsk, cwd, ancestors });
    else if (own) layers.push({ policy: own, cwd, ancestors });
  }
  return layers;
}

/** The name of the last run. One run may have several links, and only its first has the name. */
export function agentOf(lineage: RunLink[]): string | undefined {
  const id = lineage.at(-1)?.id;
  return lineage.find((link) => link.id === id)?.agent;
}

function ancestorsFrom(lineage: RunLink[], start: number): Ancestor[] {
  const ancestors: Ancestor[] = [];
  for (let depth = start; depth < lineage.length - 1; depth++) {
    if (lineage[depth]?.id === lineage.at(-1)?.id) continue;
    const upTo = lineage.slice(0, depth + 1);
    const cwd = upTo.findLast((link) => link.cwd)?.cwd;
    const permissions = lineage.slice(depth + 1).find((link) => link.parentPermissions)?.parentPermissions;
    ancestors.push({ agent: agentOf(upTo), ...(cwd && { cwd }), ...(permissions && { permissions }) });
  }
  return ancestors;
}
