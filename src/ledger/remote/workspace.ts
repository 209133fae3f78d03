import { posix } from "node:path";
import { isWithin } from "../../footprint/path-pattern.js";
import { parsePolicy } from "../../policy/parse-policy.js";
import type { Policy } from "../../policy/policy.js";
import type { LedgerContext } from "../context.js";

const unanchored = new WeakMap<Policy, Promise<Policy>>();

/**
 * A policy file's folder is the workspace only of an agent that works inside it. Anchored there for any other, a
 * rule such as `deny: Write(private/**)` would meet nothing, so its paths start from that agent's own folder.
 */
export function policyAt(policy: Policy, cwd: string | undefined): Policy | Promise<Policy> {
  const { file, text } = policy.source;
  if (file === undefined) return policy;
  const folder = posix.dirname(file);
  // Everything is inside the root, which is where a container's settings are often put.
  if (cwd !== undefined && folder !== "/" && isWithin(folder, cwd)) return policy;
  const moved = unanchored.get(policy) ?? parsePolicy({ text });
  unanchored.set(policy, moved);
  return moved;
}

/** The ledger as it judges an agent that works in this folder. */
export function contextAt(context: LedgerContext, cwd: string | undefined): LedgerContext {
  return { ...context, policy: async () => policyAt(await context.policy(), cwd) };
}
