import type { Bindings } from "../core/footprint.js";
import type { JsonObject } from "../core/json.js";
import type { Level, Mode, PolicySource } from "../core/policy.js";
import type { Effect, Risk } from "../core/tool.js";

export const POLICY_FILE_NAMES = ["holdpoint.yaml", "holdpoint.yml", "holdpoint.json"];

type OneOrMany<T> = T | readonly T[] | null;

export interface RuleDocument {
  rule?: string;
  tool?: string;
  effect?: Effect;
  risk?: Risk;
  when?: string;
  reason?: string;
  expiresIn?: string;
  approvers?: OneOrMany<string>;
  quorum?: number;
  notOwner?: boolean;
}

/** A policy file's content, as an object. */
export interface PolicyDocument extends Partial<Record<Level, OneOrMany<string | RuleDocument>>> {
  mode?: Mode;
  modes?: OneOrMany<Mode>;
  tools?: Record<
    string,
    { shell?: string; read?: OneOrMany<string>; write?: OneOrMany<string>; fetch?: OneOrMany<string> }
  >;
  tests?: OneOrMany<{ tool: string; args?: JsonObject; expect: Level }>;
}

export interface Policy {
  source: PolicySource;
  bindings: Bindings;
  mode: Mode;
  modes: Mode[];
  rules: (RuleDocument & { level: Level })[];
}
