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
  /** @internal No rule met the call, so the mode judged it. */
  byMode?: true;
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

const ORIGINS = ["mode", "built-in"] as const;
type RuleOrigin = (typeof ORIGINS)[number];

/** The name of a rule that no policy wrote. Grants and requirements are stored under it, so it never changes. */
export function ruleName(origin: RuleOrigin, name: string): string {
  return `${origin}: ${name}`;
}

/** Reverses `ruleName`, for readers of a card, which may come from any release and has only the name. */
export function originOf(rule: string): RuleOrigin | undefined {
  return ORIGINS.find((origin) => rule.startsWith(ruleName(origin, "")));
}
