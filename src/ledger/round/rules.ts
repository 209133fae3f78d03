import { digest } from "../../core/fingerprint.js";
import type { Bindings, WatchedPath } from "../../core/footprint.js";
import type { RunLink } from "../../core/ledger.js";
import type { PolicySource } from "../../core/policy.js";
import { footprintTerms, type Layer } from "../../policy/judge.js";
import { layersOf } from "../../policy/layers.js";
import { parsePolicy } from "../../policy/parse-policy.js";
import type { Policy } from "../../policy/policy.js";
import { loadPolicy, savePolicy } from "../../store/policies.js";
import type { RoundChange } from "./round-change.js";

/** The ledger's policy together with all that a chain of runs adds to it. */
export interface Rules {
  policy: Policy;
  layers: Layer[];
  bindings: Bindings;
  watched: WatchedPath[];
}

const MOST_CACHED = 200;
const parsed = new Map<string, Promise<Policy>>();
const digests = new WeakMap<PolicySource, string>();

function parseOnce(source: PolicySource): Promise<Policy> {
  const key = JSON.stringify(source);
  const policy = parsed.get(key) ?? parsePolicy(source);
  if (parsed.size >= MOST_CACHED) parsed.clear();
  parsed.set(key, policy);
  return policy;
}

export async function rulesFor(policy: Policy, lineage: RunLink[]): Promise<Rules> {
  const policies = await Promise.all(lineage.map((link) => link.policy && parseOnce(link.policy)));
  const layers = layersOf(policy, lineage, policies);
  return { policy, layers, ...footprintTerms(layers) };
}

/** Keeps the policy with the round, so that any inbox can judge an edit by it. */
export async function keepPolicy(change: RoundChange, { source }: Policy): Promise<void> {
  const id = digests.get(source) ?? digest(JSON.stringify(source));
  digests.set(source, id);
  if (change.round.policy !== id) await savePolicy(change.tx, id, source);
  change.round.policy = id;
}

export async function keptRules({ tx, round }: Pick<RoundChange, "tx" | "round">): Promise<Rules> {
  const source = await loadPolicy(tx, round.policy ?? "");
  if (!source) throw new Error(`Round ${round.id} has a request but no policy.`);
  return rulesFor(await parseOnce(source), round.run.lineage);
}
