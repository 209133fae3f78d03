import { extend } from "../../core/extend.js";
import { fingerprintCall } from "../../core/fingerprint.js";
import type { Footprint } from "../../core/footprint.js";
import type { JsonObject } from "../../core/json.js";
import type { RunContext } from "../../core/ledger.js";
import { holdsSecret } from "../../core/secrets.js";
import type { ToolDefinition } from "../../core/tool.js";
import { bindingFor, boundArguments } from "../../footprint/read-footprint.js";
import { type JudgedCall, judge } from "../../policy/judge.js";
import { agentOf } from "../../policy/layers.js";
import { offerPatterns } from "../../policy/patterns.js";
import { listedKeys } from "../../schema/listed-keys.js";
import type { Assessment } from "../../store/records.js";
import type { Store } from "../../store/store.js";
import type { Rules } from "./rules.js";

interface Subject {
  tool: ToolDefinition;
  args: JsonObject;
  footprint?: Footprint;
}

/** A call with the policy's word on it. */
export interface Judgement {
  call: JudgedCall;
  rules: Rules;
  assessment: Assessment;
}

export function assess(store: Store, rules: Rules, run: RunContext, { tool, args, footprint }: Subject): Judgement {
  const { owner, thread, cwd, home, permissions } = run;
  const call: JudgedCall = {
    tool,
    args,
    footprint,
    run: { owner, thread, agent: agentOf(run.lineage), cwd, home, permissions },
    storePaths: store.paths,
  };
  const fingerprint = fingerprintCall(tool, args, run, store.key);
  return { call, rules, assessment: { fingerprint, verdict: judge(rules.layers, call), footprint } };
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
  return extend(assessment, {
    card: { editable, commandArgument: binding?.shell, patterns: offer.patterns, whyNoPattern: offer.whyNone },
  });
}
