// A grant is an approver's "always allow". It satisfies an ordinary ask, and nothing else.
import { HoldpointError } from "../../core/errors.js";
import { digest } from "../../core/fingerprint.js";
import { isRedirected, partKey } from "../../core/footprint.js";
import type { Grant } from "../../core/inbox.js";
import type { RunContext } from "../../core/ledger.js";
import type { RememberOffer } from "../../core/request.js";
import { maskSecrets } from "../../core/secrets.js";
import type { ToolDefinition } from "../../core/tool.js";
import { followsFootprint, patternCovers } from "../../policy/grant-patterns.js";
import { workspaceOf } from "../../policy/judge.js";
import type { Policy } from "../../policy/policy.js";
import type { GrantRecord } from "../../store/grants.js";
import { clip } from "../../text/visible.js";
import type { Judgement } from "../judge.js";
import type { Draft } from "./draft.js";
import { type Actor, type Assessment, argsOf, type CallState, type Vote } from "./state.js";
import { requirementsOf } from "./votes.js";

/** What an approver asks to have remembered. `expiresIn` is in milliseconds. */
export interface RememberOptions {
  match?: Grant["match"];
  pattern?: string;
  scope?: Grant["scope"];
  expiresIn?: number;
}

/**
 * Digests of all that a grant binds. An exact one has the call's fingerprint, which covers its tool and permissions.
 * A pattern is made under the first of `patterns`, and found under any.
 */
function lookupsOf(
  policy: Policy,
  { cwd, permissions }: Pick<RunContext, "cwd" | "permissions">,
  tool: ToolDefinition,
  assessment: Assessment,
): { exact: string; patterns: [string, ...string[]] } {
  const workspace = workspaceOf(policy, cwd);
  const own = digest([workspace, tool.name, tool.version ?? null, tool.schema ?? null, permissions]);
  return {
    exact: digest([workspace, assessment.fingerprint]),
    patterns: followsFootprint(policy.bindings, tool, assessment.verdict)
      ? [digest([workspace, "any tool", permissions]), own]
      : [own],
  };
}

const lookups = new WeakMap<Judgement, string[]>();

/** The lookups of the grants that could cover this call, exact before pattern. Empty if none may. */
export function grantLookups(judgement: Judgement): string[] {
  const { call, rules, assessment } = judgement;
  if (assessment.verdict.level !== "ask" || assessment.verdict.ungrantable) return [];
  let known = lookups.get(judgement);
  if (!known) {
    const { exact, patterns } = lookupsOf(rules.policy, call.run, call.tool, assessment);
    known = call.footprint ? [exact, ...patterns] : [exact];
    lookups.set(judgement, known);
  }
  return known;
}

function redirectsOf({ footprint }: Assessment): string[] {
  return (footprint?.parts ?? []).filter(isRedirected).map((part) => digest(partKey(part).toWellFormed()));
}

function grantFor({ facts, round }: Draft, judgement: Judgement): GrantRecord | undefined {
  if (facts.grants.length === 0) return undefined;
  const { call, assessment } = judgement;
  const covers = ({ scope, threadId, pattern, redirects }: GrantRecord): boolean =>
    (scope === "owner" || threadId === round.threadId) &&
    (pattern
      ? patternCovers(pattern, call, assessment.verdict)
      : redirectsOf(assessment).every((each) => redirects.includes(each)));
  return grantLookups(judgement)
    .flatMap((lookup) => facts.grants.filter((grant) => grant.lookup === lookup))
    .find(covers);
}

/** Notes on the call which grant covers it, if one does, and gives that grant's id. */
export function applyGrant(draft: Draft, call: CallState, judgement: Judgement): string | undefined {
  const grant = grantFor(draft, judgement);
  call.grant = grant && { id: grant.id, by: grant.by, pattern: grant.pattern?.label };
  return grant?.id;
}

export function rememberOffer(call: CallState): RememberOffer {
  const { verdict, card } = call.assessment ?? {};
  const never = requirementsOf(call).length > 0 ? "A rule requires a person every time." : verdict?.ungrantable;
  if (never || !card) return { exact: false, patterns: [], whyNot: never };
  const patterns = card.patterns.map((pattern) => pattern.label);
  const anyTool = (patterns.length > 0 && !card.ownToolOnly) || undefined;
  return { exact: true, patterns, anyTool, whyNot: card.whyNoPattern };
}

/** The grant that a vote may ask for, and a notice where that is less than was requested. The approval stands either way. */
export function toRemember(
  call: CallState,
  actor: Actor,
  options: RememberOptions,
): Pick<Vote, "remember"> & { notice?: string } {
  const offer = rememberOffer(call);
  const { name } = call.tool;
  if (actor.automatic) return { notice: `Nothing was remembered for ${name}. Only a person can make a grant.` };
  if (!offer.exact) return { notice: `Nothing was remembered for ${name}. ${offer.whyNot}` };

  const exact = { scope: options.scope ?? "thread", expiresInMs: options.expiresIn };
  if ((options.match ?? (options.pattern === undefined ? "exact" : "pattern")) === "exact") return { remember: exact };
  const patterns = call.assessment?.card?.patterns ?? [];
  const pattern = options.pattern === undefined ? patterns[0] : patterns.find(({ label }) => label === options.pattern);
  const tools = offer.anyTool ? `${name} and tools that do the same` : name;
  if (pattern) return { remember: { ...exact, pattern }, notice: `Remembered for ${tools}: ${pattern.label}` };
  if (options.pattern === undefined) {
    return { remember: exact, notice: `Only this exact call to ${name} was remembered. ${offer.whyNot ?? ""}`.trim() };
  }
  const offered = offer.patterns.join(", ") || "none";
  throw new HoldpointError("invalid_decision", `That pattern is not on offer for this call. On offer: ${offered}.`);
}

/** Makes the grant that a vote asked for, for the call as it was approved. `policy` is the one that asked. */
export function makeGrant(draft: Draft, policy: Policy, call: CallState, { actor, remember }: Vote): void {
  const { round, now } = draft;
  const { assessment, tool } = call;
  if (!remember || !assessment) return;
  const { pattern, scope, expiresInMs } = remember;
  const [id, by, match] = [draft.newId(), actor.label, pattern ? ("pattern" as const) : ("exact" as const)];
  const label = pattern?.label ?? clip(JSON.stringify(maskSecrets(argsOf(call), tool.secrets)), 1000);
  const { exact, patterns } = lookupsOf(policy, round.run, tool, assessment);
  draft.effects.grantsMade.push({
    id,
    owner: round.run.owner,
    thread: round.run.thread,
    threadId: round.threadId,
    scope,
    match,
    pattern,
    label,
    tool: tool.name,
    byFootprint: followsFootprint(policy.bindings, tool, assessment.verdict) || undefined,
    by,
    lookup: pattern ? patterns[0] : exact,
    redirects: redirectsOf(assessment),
    createdAt: now,
    expiresAt: expiresInMs === undefined ? undefined : now + expiresInMs,
  });
  call.grantsMade = [...(call.grantsMade ?? []), id];
  draft.record({ type: "grant.created", round: round.id, grant: id, by, tool: tool.name, label, scope });
}

export function revokeGrantsOf(draft: Draft, call: CallState): void {
  for (const { id, tool, label } of draft.facts.grants.filter((grant) => call.grantsMade?.includes(grant.id))) {
    draft.effects.grantsUsed.push(id);
    draft.effects.grantsRevoked.push(id);
    draft.record({ type: "grant.revoked", grant: id, tool, label });
  }
}
