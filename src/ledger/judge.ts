// Asking the policy about a call. It can be slow, so it happens before a step and under no lock.

import { posix } from "node:path";
import { digest, fingerprintCall, keyedDigest } from "../core/fingerprint.js";
import type { Bindings, Footprint, WatchedPath } from "../core/footprint.js";
import type { Json, JsonObject } from "../core/json.js";
import type { RunContext, RunLink } from "../core/ledger.js";
import { LEVELS, type PolicySource } from "../core/policy.js";
import { holdsSecret } from "../core/secrets.js";
import type { ToolDefinition } from "../core/tool.js";
import { isWithin } from "../footprint/path-pattern.js";
import { bindingFor, boundArguments } from "../footprint/read-footprint.js";
import { chargesOf, distinctCharges } from "../policy/budgets.js";
import { followsFootprint, offerPatterns } from "../policy/grant-patterns.js";
import { footprintTerms, type JudgedCall, judge, type Layer } from "../policy/judge.js";
import { agentOf, layersOf } from "../policy/layers.js";
import { parseLayer, parsePolicy } from "../policy/parse-policy.js";
import type { Policy } from "../policy/policy.js";
import { labelOf } from "../policy/sources.js";
import type { ThreadView } from "../policy/thread-memory.js";
import { extend } from "../runtime/extend.js";
import { listedKeys } from "../schema/listed-keys.js";
import { loadContents, SHARED } from "../store/contents.js";
import type { Store } from "../store/store.js";
import type { LedgerContext } from "./context.js";
import { type Assessment, earliest, type RoundState } from "./machine/state.js";
import { distinctRequirements } from "./machine/votes.js";

/** The ledger's policy together with all that a chain of runs adds to it. */
export interface Rules {
  policy: Policy;
  layers: Layer[];
  bindings: Bindings;
  watched: WatchedPath[];
  /** The server's key through which the runs came. */
  agentKey?: string;
}

/** A call with the policy's verdict on it. */
export interface Judgement {
  call: JudgedCall;
  rules: Rules;
  assessment: Assessment;
}

/** A policy as a round keeps it. */
export interface KeptPolicy {
  hash: string;
  source: PolicySource;
}

const MAX_CACHED = 200;
const parsed = new Map<string, Promise<Policy>>();
const kept = new WeakMap<Policy, KeptPolicy>();
const unanchored = new WeakMap<Policy, Promise<Policy>>();

function parseOnce(source: PolicySource): Promise<Policy> {
  const key = JSON.stringify(source);
  const policy = parsed.get(key) ?? parseLayer(source);
  if (parsed.size >= MAX_CACHED) parsed.clear();
  parsed.set(key, policy);
  return policy;
}

export async function rulesFor(policy: Policy, lineage: RunLink[], agentKey?: string): Promise<Rules> {
  const policies = await Promise.all(lineage.map((link) => link.policy && parseOnce(link.policy)));
  const layers = layersOf(policy, lineage, policies);
  return { policy, layers, agentKey, ...footprintTerms(layers) };
}

/**
 * A server's policy file is in the workspace only of an agent that works inside its folder. Anchored there for any
 * other, a rule such as `deny: Write(private/**)` would meet nothing, so its paths start from that agent's own folder.
 */
export function policyFor(policy: Policy, run: { lineage: RunLink[]; cwd?: string }): Policy | Promise<Policy> {
  const { file, text } = policy.source;
  if (file === undefined) return policy;
  const [folder, cwd] = [posix.dirname(file), run.lineage[0]?.cwd ?? run.cwd];
  // Everything is inside the root, which is where a container's settings are often put.
  if (cwd !== undefined && folder !== "/" && isWithin(folder, cwd)) return policy;
  const moved = unanchored.get(policy) ?? parsePolicy({ text });
  unanchored.set(policy, moved);
  return moved;
}

/** The rules that hold for this run now. */
export async function currentRules(context: LedgerContext, run: { lineage: RunLink[]; cwd?: string }): Promise<Rules> {
  const policy = await context.policy();
  return rulesFor(context.agent ? await policyFor(policy, run) : policy, run.lineage, context.agent?.name);
}

export function keptPolicyOf(policy: Policy): KeptPolicy {
  const known = kept.get(policy) ?? { hash: digest(JSON.stringify(policy.source)), source: policy.source };
  kept.set(policy, known);
  return known;
}

/** The rules under which the round last asked. The process that answers it may have another policy, or none. */
export async function keptRules(store: Store, { id, policy: hash = "", run, agentKey }: RoundState): Promise<Rules> {
  const source = (await loadContents(store, [SHARED], [hash])).get(hash);
  if (!source) throw new Error(`Round ${id} has a request but no policy.`);
  return rulesFor(await parseOnce(JSON.parse(source)), run.lineage, agentKey);
}

/** A digest under the store's key, so that it gives no argument away. `scope` is empty for the ledger's own policy. */
export function totalId(store: Pick<Store, "key">, name: string, by: string[], scope: string[] = []): string {
  return keyedDigest(["budget", scope, name, by], store.key).slice(0, 32);
}

/** A budget that a run brings has totals apart from the ledger's, and from other keys', so it cannot use theirs up. */
function chargesUnder(
  store: Pick<Store, "key">,
  { layers, agentKey = "" }: Rules,
  call: JudgedCall,
): Assessment["charges"] {
  return chargesOf(layers, call, (name, by, ownPolicy) => totalId(store, name, by, ownPolicy ? [] : [agentKey]));
}

export function assess(
  store: Pick<Store, "key" | "paths">,
  rules: Rules,
  run: RunContext,
  { tool, args, footprint, facts }: { tool: ToolDefinition; args: JsonObject; footprint?: Footprint; facts?: Json },
  memory?: ThreadView,
): Judgement {
  const { owner, thread, cwd, home, permissions } = run;
  const call: JudgedCall = {
    tool,
    args,
    footprint,
    facts,
    thread: memory,
    run: { owner, thread, agent: agentOf(run.lineage), cwd, home, permissions },
    storePaths: store.paths,
  };
  const fingerprint = fingerprintCall(tool, args, run, store.key);
  return {
    call,
    rules,
    assessment: {
      fingerprint,
      verdict: judge(rules.layers, call),
      footprint,
      charges: chargesUnder(store, rules, call),
      facts,
      label: labelOf(rules.layers, call),
    },
  };
}

/** The judgement, made as strict as other rules are too. It has the findings and the requirements of both. */
export function alsoJudgedBy(store: Pick<Store, "key">, rules: Rules, judgement: Judgement): Judgement {
  const [own, other] = [judgement.assessment.verdict, judge(rules.layers, judgement.call)];
  const distinct = new Map([...own.findings, ...other.findings].map((each) => [JSON.stringify(each), each]));
  const findings = [...distinct.values()].sort((a, b) => LEVELS.indexOf(b.level) - LEVELS.indexOf(a.level));
  const verdict = {
    level: findings[0]?.level ?? own.level,
    findings,
    requirements: distinctRequirements(own.requirements, other.requirements),
    expiresInMs: earliest(own.expiresInMs, other.expiresInMs),
    remindMs: earliest(own.remindMs, other.remindMs),
    ungrantable: own.ungrantable ?? other.ungrantable,
  };
  const charges = distinctCharges(
    [judgement.assessment.charges, chargesUnder(store, rules, judgement.call)].flatMap((each) => each ?? []),
  );
  const labels = [judgement.assessment.label, labelOf(rules.layers, judgement.call)];
  const label = labels.includes("untrusted") ? "untrusted" : (labels[0] ?? labels[1]);
  return { ...judgement, assessment: { ...judgement.assessment, verdict, label, charges: charges[0] && charges } };
}

/** The assessment of a call that a person will see: also what they may edit, and what they may always allow. */
export function withCard({ call, rules, assessment }: Judgement): Assessment {
  const { tool, args } = call;
  const binding = bindingFor(tool.name, rules.bindings);
  const bound = binding ? boundArguments(binding) : [];
  const checked = tool.schema || tool.opaqueSchema;
  const editable = checked ? [...new Set([...listedKeys(tool.schema ?? {}), ...Object.keys(args)])] : bound;
  const offer = bound.some((argument) => holdsSecret(argument, tool.secrets))
    ? { patterns: [], whyNone: "A pattern would give away a secret argument." }
    : offerPatterns(call, assessment.verdict);
  const { patterns, whyNone: whyNoPattern } = offer;
  const ownToolOnly =
    (patterns.length > 0 && !followsFootprint(rules.policy.bindings, tool, assessment.verdict)) || undefined;
  return extend(assessment, {
    card: { editable, commandArgument: binding?.shell, patterns, ownToolOnly, whyNoPattern },
  });
}
