import { isoTime } from "../../core/duration.js";
import { digest } from "../../core/fingerprint.js";
import { isRedirected, partKey } from "../../core/footprint.js";
import { newId } from "../../core/ids.js";
import type { Grant } from "../../core/inbox.js";
import type { RunContext } from "../../core/ledger.js";
import { maskSecrets } from "../../core/secrets.js";
import type { ToolDefinition } from "../../core/tool.js";
import { clip } from "../../core/visible.js";
import { workspaceOf } from "../../policy/judge.js";
import { patternCovers } from "../../policy/patterns.js";
import { appendEvents } from "../../store/events.js";
import { deleteGrant, findGrants, type GrantFilter, holdGrant, insertGrant } from "../../store/grants.js";
import type { Assessment, CallRecord, GrantRecord, Vote } from "../../store/records.js";
import type { Transaction } from "../../store/store.js";
import type { Judgement } from "./assess.js";
import type { RoundChange } from "./round-change.js";
import type { Rules } from "./rules.js";

/** A digest of all that a grant binds. A call's fingerprint already covers its tool and permissions. */
function lookupFor(
  match: Grant["match"],
  rules: Rules,
  run: RunContext,
  tool: ToolDefinition,
  fingerprint: string,
): string {
  const workspace = workspaceOf(rules.policy, run.cwd);
  if (match === "exact") return digest([workspace, fingerprint]);
  return digest([workspace, tool.name, tool.version ?? null, tool.schema ?? null, run.permissions]);
}

function redirectsOf({ footprint }: Assessment): string[] {
  return (footprint?.parts ?? []).filter(isRedirected).map((part) => digest(partKey(part).toWellFormed()));
}

/** A grant satisfies an ordinary ask, and nothing else. */
export async function grantFor({ tx, round }: RoundChange, judgement: Judgement): Promise<GrantRecord | undefined> {
  const { call, rules, assessment } = judgement;
  const { verdict, fingerprint } = assessment;
  if (verdict.level !== "ask" || verdict.ungrantable) return undefined;
  const covers = ({ scope, threadId, pattern, redirects }: GrantRecord): boolean =>
    (scope === "owner" || threadId === round.threadId) &&
    (pattern
      ? patternCovers(pattern, call, verdict)
      : redirectsOf(assessment).every((each) => redirects.includes(each)));

  for (const match of call.footprint ? (["exact", "pattern"] as const) : (["exact"] as const)) {
    const lookup = lookupFor(match, rules, round.run, call.tool, fingerprint);
    const grant = (await findGrants(tx, { owner: round.run.owner, lookup })).find(covers);
    if (grant) return grant;
  }
  return undefined;
}

/** The same, kept from being revoked until this transaction ends: once a revocation is acknowledged, nothing starts on it. */
export async function heldGrantFor(change: RoundChange, judgement: Judgement): Promise<GrantRecord | undefined> {
  for (;;) {
    const grant = await grantFor(change, judgement);
    if (!grant || (await holdGrant(change.tx, grant.id))) return grant;
  }
}

/** Stores what a vote asked to have remembered, for the call as it was approved. */
export async function makeGrant(change: RoundChange, rules: Rules, call: CallRecord, vote: Vote): Promise<void> {
  const { round, now } = change;
  const { assessment, tool } = call;
  if (!vote.remember || !assessment) return;
  const { pattern, scope, expiresInMs } = vote.remember;
  const match = pattern ? "pattern" : "exact";
  const label = pattern?.label ?? clip(JSON.stringify(maskSecrets(call.args, tool.secrets)), 1000);
  const grant: GrantRecord = {
    id: newId(),
    owner: round.run.owner,
    thread: round.run.thread,
    threadId: round.threadId,
    scope,
    match,
    pattern,
    label,
    tool: tool.name,
    by: vote.actor.label,
    lookup: lookupFor(match, rules, round.run, tool, assessment.fingerprint),
    redirects: redirectsOf(assessment),
    createdAt: now,
    expiresAt: expiresInMs === undefined ? undefined : now + expiresInMs,
  };
  await insertGrant(change.tx, grant);
  call.grantsMade = [...(call.grantsMade ?? []), grant.id];
  change.record({
    type: "grant.created",
    round: round.id,
    grant: grant.id,
    by: grant.by,
    tool: tool.name,
    label,
    scope,
  });
}

export async function revokeGrants(tx: Transaction, filter: GrantFilter, by?: string): Promise<GrantRecord[]> {
  const revoked: GrantRecord[] = [];
  for (const grant of await findGrants(tx, filter)) {
    if (!(await deleteGrant(tx, grant.id))) continue;
    await appendEvents(tx, grant, [
      { type: "grant.revoked", grant: grant.id, by, tool: grant.tool, label: grant.label },
    ]);
    revoked.push(grant);
  }
  return revoked;
}

export function grantView(grant: GrantRecord): Grant {
  const { id, owner, thread, scope, match, tool, label, by } = grant;
  const times = { createdAt: isoTime(grant.createdAt), expiresAt: isoTime(grant.expiresAt) };
  return { id, owner, thread, scope, match, tool, label, by, ...times };
}
