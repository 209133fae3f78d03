import type { JsonObject } from "./json.js";

export const MODES = ["manual", "plan", "standard", "edit", "sandbox", "open"] as const;
export type Mode = (typeof MODES)[number];

/** Loosest first. */
export const LEVELS = ["allow", "ask", "require", "deny"] as const;
export type Level = (typeof LEVELS)[number];

export const POLICY_FILE_NAMES = ["holdpoint.yaml", "holdpoint.yml", "holdpoint.json"];

/** A policy as it is stored with a round and sent to a server. */
export interface PolicySource {
  /** YAML or JSON. */
  text: string;
  /** Absolute. Its folder is real, and is the workspace. Absent for a policy given as an object. */
  file?: string;
  /** Where `file` leads, if it is a symlink. */
  target?: string;
}

/** What a `require` rule demands of the people who approve. */
export interface Requirement {
  rule: string;
  /** People or groups. Absent: the owner or an admin. */
  approvers?: string[];
  quorum: number;
  notOwner: boolean;
  /** Who else may decide once the request has waited this long. */
  escalate?: { afterMs: number; to: string[] };
  /** Those people or groups, once that time has come. */
  escalatedTo?: string[];
}

/** One rule's, or the mode's, judgement of a call or of one part of it. */
export interface Finding {
  level: Level;
  /** Such as `ask: refund`, `mode: standard` or `built-in: …`. Never quotes the call, which may hold secrets. */
  rule: string;
  file?: string;
  line?: number;
  /** The policy author's words, or the cause of a built-in judgement. */
  reason?: string;
  /** Index into the footprint's parts. Absent when the whole call is meant. */
  part?: number;
}

export interface Verdict {
  /** The strictest of the findings. */
  level: Level;
  /** At least one; strictest first. */
  findings: Finding[];
  /** Every one that matched; at least one when the level is `require`. */
  requirements: Requirement[];
  /** The shortest among the rules that asked. */
  expiresInMs?: number;
  remindMs?: number;
  /** Why no grant may be made for this call, or satisfy it. */
  ungrantable?: string;
}

/** A family of calls that an approver may always allow. Data, never rule text. */
export interface GrantPattern {
  /** What the approver sees, such as `git commit *`. */
  label: string;
  data: JsonObject;
}

export type OnAsk = "parent" | "deny" | "allow";

/** Where a finding came from. Findings are stored with only their `rule`, so this is the one place that parses it. */
export function originOf({ rule }: Pick<Finding, "rule">): "mode" | "built-in" | "rule" {
  if (rule.startsWith("mode: ")) return "mode";
  return rule.startsWith("built-in: ") ? "built-in" : "rule";
}
