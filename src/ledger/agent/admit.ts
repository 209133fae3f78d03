// The first move of each call of a new round.
import type { Ending } from "../../core/ending.js";
import type { Grounds } from "../../core/events.js";
import { newCallId } from "../../core/ids.js";
import type { SubmittedCall } from "../../core/ledger.js";
import type { Verdict } from "../../core/policy.js";
import { maskSecrets, scrubText } from "../../core/secrets.js";
import type { CallRecord } from "../../store/records.js";
import type { LedgerContext } from "../context.js";
import { assess, withCard } from "../round/assess.js";
import { originOf } from "../round/card.js";
import { grantFor } from "../round/grants.js";
import { addRequest, announce } from "../round/requests.js";
import type { RoundChange } from "../round/round-change.js";
import { keepPolicy, type Rules } from "../round/rules.js";
import { scrubReason, secretsOf } from "../round/scrub.js";

type Admission = { call: CallRecord } & (
  | { kind: "block"; ending: Ending }
  | { kind: "pass" | "ask"; grounds: Grounds }
);

export function policyBlock({ findings: [strictest] }: Verdict): Ending {
  return { cause: "policy", rule: strictest?.rule, reason: strictest?.reason };
}

function recordSubmission(change: RoundChange, call: CallRecord): void {
  const strictest = call.assessment?.verdict.findings[0];
  change.round.calls.push(call);
  change.record({
    type: "call.submitted",
    ...change.about(call),
    callId: call.callId,
    agents: originOf(change.round).agents,
    args: call.parsed ? maskSecrets(call.args, call.tool.secrets) : undefined,
    verdict: strictest && { level: strictest.level, rule: strictest.rule, file: strictest.file, line: strictest.line },
  });
}

async function admitOne(
  { store }: LedgerContext,
  change: RoundChange,
  rules: Rules,
  submitted: SubmittedCall,
  sharesId: boolean,
): Promise<Admission> {
  const { callId, tool, parsed, args, raw, problem, preview } = submitted;
  const call: CallRecord = {
    id: newCallId(change.round.id, change.round.calls.length),
    status: "submitted",
    callId,
    tool,
    parsed,
    args,
    raw,
    requirements: [],
    votes: [],
    tokens: [],
  };
  const judgement = parsed ? assess(store, rules, change.round.run, submitted) : undefined;
  call.assessment = judgement?.assessment;
  call.preview = preview && scrubText(preview, secretsOf(call));
  recordSubmission(change, call);

  const block = (ending: Ending): Admission => ({ call, kind: "block", ending });
  if (sharesId) return block({ cause: "duplicate_id" });
  if (call.assessment?.verdict.level === "deny") return block(policyBlock(call.assessment.verdict));
  if (problem) return block({ cause: problem.cause, reason: scrubReason(problem.reason, call) });
  if (!judgement) return block({ cause: "invalid_arguments" });

  const { verdict } = judgement.assessment;
  const rule = verdict.findings[0]?.rule;
  if (verdict.level === "allow") return { call, kind: "pass", grounds: { rule } };
  const grant = await grantFor(change, judgement);
  if (grant) return { call, kind: "pass", grounds: { rule, grant: grant.id } };
  if (change.round.run.unattended) return block({ cause: "unattended", rule });
  call.assessment = withCard(judgement);
  call.requirements = verdict.requirements;
  return { call, kind: "ask", grounds: { rule } };
}

/** Blocks, passes or asks for each call. While any is asked, those that passed are held with it. */
export async function admit(
  context: LedgerContext,
  change: RoundChange,
  rules: Rules,
  submitted: SubmittedCall[],
): Promise<void> {
  const admissions: Admission[] = [];
  for (const call of submitted) {
    const sharesId = call.callId !== "" && submitted.some((other) => other !== call && other.callId === call.callId);
    admissions.push(await admitOne(context, change, rules, call, sharesId));
  }

  const asked = admissions.filter(({ kind }) => kind === "ask").map(({ call }) => call);
  const request = asked.length > 0 ? addRequest(change, asked) : undefined;
  if (request && context.reviews?.wanted(rules.policy) && asked.every((call) => call.requirements.length === 0)) {
    request.status = "reviewing";
    request.reviewUntil = change.now + context.reviews.leaseMs;
  }
  const inReview = request?.status === "reviewing";

  for (const admission of admissions) {
    if (admission.kind === "block") change.end(admission.call, admission.ending);
    else if (admission.kind === "pass") change.move(admission.call, request ? "held" : "ready", admission.grounds);
    else change.move(admission.call, inReview ? "reviewing" : "waiting", admission.grounds);
  }

  if (!request) return;
  await keepPolicy(change, rules.policy);
  if (inReview) change.record({ type: "request.reviewing", round: change.round.id, request: request.id });
  else announce(change, request);
}
